package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** Whether CTC loss applies softmax to its input. */
public class cudnnLossNormalizationMode {
  public static final int CUDNN_LOSS_NORMALIZATION_NONE = 0;
  public static final int CUDNN_LOSS_NORMALIZATION_SOFTMAX = 1;

  private cudnnLossNormalizationMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnLossNormalizationMode.class, value);
  }
}
