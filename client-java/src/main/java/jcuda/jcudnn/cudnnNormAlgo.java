package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The algorithms for normalisation. */
public class cudnnNormAlgo {
  public static final int CUDNN_NORM_ALGO_STANDARD = 0;
  public static final int CUDNN_NORM_ALGO_PERSIST = 1;

  private cudnnNormAlgo() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnNormAlgo.class, value);
  }
}
