package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** What is fused with a normalisation. */
public class cudnnNormOps {
  public static final int CUDNN_NORM_OPS_NORM = 0;
  public static final int CUDNN_NORM_OPS_NORM_ACTIVATION = 1;
  public static final int CUDNN_NORM_OPS_NORM_ADD_ACTIVATION = 2;

  private cudnnNormOps() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnNormOps.class, value);
  }
}
