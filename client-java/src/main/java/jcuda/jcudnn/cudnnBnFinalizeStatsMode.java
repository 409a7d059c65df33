package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** Whether a graph finishes batch statistics for training or for inference. */
public class cudnnBnFinalizeStatsMode {
  public static final int CUDNN_BN_FINALIZE_STATISTICS_TRAINING = 0;
  public static final int CUDNN_BN_FINALIZE_STATISTICS_INFERENCE = 1;

  private cudnnBnFinalizeStatsMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnBnFinalizeStatsMode.class, value);
  }
}
