package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The algorithms for a convolution's input gradient. */
public class cudnnConvolutionBwdDataAlgo {
  public static final int CUDNN_CONVOLUTION_BWD_DATA_ALGO_0 = 0;
  public static final int CUDNN_CONVOLUTION_BWD_DATA_ALGO_1 = 1;
  public static final int CUDNN_CONVOLUTION_BWD_DATA_ALGO_FFT = 2;
  public static final int CUDNN_CONVOLUTION_BWD_DATA_ALGO_FFT_TILING = 3;
  public static final int CUDNN_CONVOLUTION_BWD_DATA_ALGO_WINOGRAD = 4;
  public static final int CUDNN_CONVOLUTION_BWD_DATA_ALGO_WINOGRAD_NONFUSED = 5;
  public static final int CUDNN_CONVOLUTION_BWD_DATA_ALGO_COUNT = 6;

  private cudnnConvolutionBwdDataAlgo() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnConvolutionBwdDataAlgo.class, value);
  }
}
