package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** Whether a recurrent network's forward pass keeps what training needs. */
public class cudnnForwardMode {
  public static final int CUDNN_FWD_MODE_INFERENCE = 0;
  public static final int CUDNN_FWD_MODE_TRAINING = 1;

  private cudnnForwardMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnForwardMode.class, value);
  }
}
