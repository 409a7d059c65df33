package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** What CTC loss does with the gradient of a sample whose labels do not fit. */
public class cudnnCTCGradMode {
  public static final int CUDNN_CTC_ZERO_OOB_GRADIENTS = 0;
  public static final int CUDNN_CTC_SKIP_OOB_GRADIENTS = 1;

  private cudnnCTCGradMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnCTCGradMode.class, value);
  }
}
