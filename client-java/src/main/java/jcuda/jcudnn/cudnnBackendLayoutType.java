package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The tensor layouts that an engine may prefer. */
public class cudnnBackendLayoutType {
  public static final int CUDNN_LAYOUT_TYPE_PREFERRED_NCHW = 0;
  public static final int CUDNN_LAYOUT_TYPE_PREFERRED_NHWC = 1;
  public static final int CUDNN_LAYOUT_TYPE_PREFERRED_PAD4CK = 2;
  public static final int CUDNN_LAYOUT_TYPE_PREFERRED_PAD8CK = 3;
  public static final int CUDNN_LAYOUT_TYPE_COUNT = 4;

  private cudnnBackendLayoutType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnBackendLayoutType.class, value);
  }
}
