package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** What is fused with a batch normalisation. */
public class cudnnBatchNormOps {
  public static final int CUDNN_BATCHNORM_OPS_BN = 0;
  public static final int CUDNN_BATCHNORM_OPS_BN_ACTIVATION = 1;
  public static final int CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION = 2;

  private cudnnBatchNormOps() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnBatchNormOps.class, value);
  }
}
