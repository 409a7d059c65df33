package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The kinds of divisive normalisation. */
public class cudnnDivNormMode {
  public static final int CUDNN_DIVNORM_PRECOMPUTED_MEANS = 0;

  private cudnnDivNormMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnDivNormMode.class, value);
  }
}
