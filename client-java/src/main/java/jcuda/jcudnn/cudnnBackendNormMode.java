package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** Which normalisation a graph's operation does. */
public class cudnnBackendNormMode {
  public static final int CUDNN_LAYER_NORM = 0;
  public static final int CUDNN_INSTANCE_NORM = 1;
  public static final int CUDNN_BATCH_NORM = 2;
  public static final int CUDNN_GROUP_NORM = 3;
  public static final int CUDNN_RMS_NORM = 4;

  private cudnnBackendNormMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnBackendNormMode.class, value);
  }
}
