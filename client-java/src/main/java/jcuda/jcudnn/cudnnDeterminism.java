package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** Whether an algorithm gives the same bits in every run. */
public class cudnnDeterminism {
  public static final int CUDNN_NON_DETERMINISTIC = 0;
  public static final int CUDNN_DETERMINISTIC = 1;

  private cudnnDeterminism() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnDeterminism.class, value);
  }
}
