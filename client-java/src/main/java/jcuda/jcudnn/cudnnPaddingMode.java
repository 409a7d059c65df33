package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** What a graph's resampling sees beyond a tensor's edge. */
public class cudnnPaddingMode {
  public static final int CUDNN_ZERO_PAD = 0;
  public static final int CUDNN_NEG_INF_PAD = 1;
  public static final int CUDNN_EDGE_VAL_PAD = 2;

  private cudnnPaddingMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnPaddingMode.class, value);
  }
}
