package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** Whether a graph's normalisation trains or infers. */
public class cudnnBackendNormFwdPhase {
  public static final int CUDNN_NORM_FWD_INFERENCE = 0;
  public static final int CUDNN_NORM_FWD_TRAINING = 1;

  private cudnnBackendNormFwdPhase() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnBackendNormFwdPhase.class, value);
  }
}
