package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** Which dimensions batch normalisation takes its statistics over. */
public class cudnnBatchNormMode {
  public static final int CUDNN_BATCHNORM_PER_ACTIVATION = 0;
  public static final int CUDNN_BATCHNORM_SPATIAL = 1;
  public static final int CUDNN_BATCHNORM_SPATIAL_PERSISTENT = 2;

  private cudnnBatchNormMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnBatchNormMode.class, value);
  }
}
