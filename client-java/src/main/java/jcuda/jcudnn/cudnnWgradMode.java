package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** Whether a weight gradient is added to its buffer or replaces it. */
public class cudnnWgradMode {
  public static final int CUDNN_WGRAD_MODE_ADD = 0;
  public static final int CUDNN_WGRAD_MODE_SET = 1;

  private cudnnWgradMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnWgradMode.class, value);
  }
}
