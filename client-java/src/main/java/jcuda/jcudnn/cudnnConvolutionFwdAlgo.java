package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The algorithms for a convolution. */
public class cudnnConvolutionFwdAlgo {
  public static final int CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM = 0;
  public static final int CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM = 1;
  public static final int CUDNN_CONVOLUTION_FWD_ALGO_GEMM = 2;
  public static final int CUDNN_CONVOLUTION_FWD_ALGO_DIRECT = 3;
  public static final int CUDNN_CONVOLUTION_FWD_ALGO_FFT = 4;
  public static final int CUDNN_CONVOLUTION_FWD_ALGO_FFT_TILING = 5;
  public static final int CUDNN_CONVOLUTION_FWD_ALGO_WINOGRAD = 6;
  public static final int CUDNN_CONVOLUTION_FWD_ALGO_WINOGRAD_NONFUSED = 7;
  public static final int CUDNN_CONVOLUTION_FWD_ALGO_COUNT = 8;

  private cudnnConvolutionFwdAlgo() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnConvolutionFwdAlgo.class, value);
  }
}
