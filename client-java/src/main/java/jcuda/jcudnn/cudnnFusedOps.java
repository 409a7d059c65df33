package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The sequences of operations that a fused plan can run. */
public class cudnnFusedOps {
  public static final int CUDNN_FUSED_SCALE_BIAS_ACTIVATION_CONV_BNSTATS = 0;
  public static final int CUDNN_FUSED_SCALE_BIAS_ACTIVATION_WGRAD = 1;
  public static final int CUDNN_FUSED_BN_FINALIZE_STATISTICS_TRAINING = 2;
  public static final int CUDNN_FUSED_BN_FINALIZE_STATISTICS_INFERENCE = 3;
  public static final int CUDNN_FUSED_CONV_SCALE_BIAS_ADD_ACTIVATION = 4;
  public static final int CUDNN_FUSED_SCALE_BIAS_ADD_ACTIVATION_GEN_BITMASK = 5;
  public static final int CUDNN_FUSED_DACTIVATION_FORK_DBATCHNORM = 6;

  private cudnnFusedOps() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnFusedOps.class, value);
  }
}
