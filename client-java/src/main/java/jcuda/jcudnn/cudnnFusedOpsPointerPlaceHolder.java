package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** What a fused plan may assume about a pointer. */
public class cudnnFusedOpsPointerPlaceHolder {
  public static final int CUDNN_PTR_NULL = 0;
  public static final int CUDNN_PTR_ELEM_ALIGNED = 1;
  public static final int CUDNN_PTR_16B_ALIGNED = 2;

  private cudnnFusedOpsPointerPlaceHolder() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnFusedOpsPointerPlaceHolder.class, value);
  }
}
