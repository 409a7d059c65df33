package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The element-wise operations on tensors. */
public class cudnnOpTensorOp {
  public static final int CUDNN_OP_TENSOR_ADD = 0;
  public static final int CUDNN_OP_TENSOR_MUL = 1;
  public static final int CUDNN_OP_TENSOR_MIN = 2;
  public static final int CUDNN_OP_TENSOR_MAX = 3;
  public static final int CUDNN_OP_TENSOR_SQRT = 4;
  public static final int CUDNN_OP_TENSOR_NOT = 5;

  private cudnnOpTensorOp() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnOpTensorOp.class, value);
  }
}
