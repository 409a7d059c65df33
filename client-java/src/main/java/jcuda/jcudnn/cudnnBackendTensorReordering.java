package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The special orders that a tensor's elements may be in. */
public class cudnnBackendTensorReordering {
  public static final int CUDNN_TENSOR_REORDERING_NONE = 0;
  public static final int CUDNN_TENSOR_REORDERING_INT8x32 = 1;
  public static final int CUDNN_TENSOR_REORDERING_F16x16 = 2;

  private cudnnBackendTensorReordering() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnBackendTensorReordering.class, value);
  }
}
