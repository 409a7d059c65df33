package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** Whether cuDNN may use tensor cores. */
public class cudnnMathType {
  public static final int CUDNN_DEFAULT_MATH = 0;
  public static final int CUDNN_TENSOR_OP_MATH = 1;
  public static final int CUDNN_TENSOR_OP_MATH_ALLOW_CONVERSION = 2;
  public static final int CUDNN_FMA_MATH = 3;

  private cudnnMathType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnMathType.class, value);
  }
}
