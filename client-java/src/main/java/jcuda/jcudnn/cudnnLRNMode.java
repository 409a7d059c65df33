package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The kinds of local response normalisation. */
public class cudnnLRNMode {
  public static final int CUDNN_LRN_CROSS_CHANNEL_DIM1 = 0;

  private cudnnLRNMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnLRNMode.class, value);
  }
}
