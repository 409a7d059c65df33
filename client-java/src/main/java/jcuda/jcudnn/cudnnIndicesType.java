package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The width of a reduction's indices. */
public class cudnnIndicesType {
  public static final int CUDNN_32BIT_INDICES = 0;
  public static final int CUDNN_64BIT_INDICES = 1;
  public static final int CUDNN_16BIT_INDICES = 2;
  public static final int CUDNN_8BIT_INDICES = 3;

  private cudnnIndicesType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnIndicesType.class, value);
  }
}
