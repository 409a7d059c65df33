package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The orders of a packed tensor's dimensions. */
public class cudnnTensorFormat {
  public static final int CUDNN_TENSOR_NCHW = 0;
  public static final int CUDNN_TENSOR_NHWC = 1;
  public static final int CUDNN_TENSOR_NCHW_VECT_C = 2;

  private cudnnTensorFormat() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnTensorFormat.class, value);
  }
}
