package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** Whether a convolution flips its filters. */
public class cudnnConvolutionMode {
  public static final int CUDNN_CONVOLUTION = 0;
  public static final int CUDNN_CROSS_CORRELATION = 1;

  private cudnnConvolutionMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnConvolutionMode.class, value);
  }
}
