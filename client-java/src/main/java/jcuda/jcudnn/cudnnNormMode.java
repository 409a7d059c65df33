package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** Which dimensions normalisation takes its statistics over. */
public class cudnnNormMode {
  public static final int CUDNN_NORM_PER_ACTIVATION = 0;
  public static final int CUDNN_NORM_PER_CHANNEL = 1;

  private cudnnNormMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnNormMode.class, value);
  }
}
