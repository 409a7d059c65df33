package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** Whether a tensor transform folds or unfolds. */
public class cudnnFoldingDirection {
  public static final int CUDNN_TRANSFORM_FOLD = 0;
  public static final int CUDNN_TRANSFORM_UNFOLD = 1;

  private cudnnFoldingDirection() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnFoldingDirection.class, value);
  }
}
