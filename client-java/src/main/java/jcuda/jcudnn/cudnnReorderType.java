package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** Whether cuDNN reorders an int8 filter and bias itself. */
public class cudnnReorderType {
  public static final int CUDNN_DEFAULT_REORDER = 0;
  public static final int CUDNN_NO_REORDER = 1;

  private cudnnReorderType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnReorderType.class, value);
  }
}
