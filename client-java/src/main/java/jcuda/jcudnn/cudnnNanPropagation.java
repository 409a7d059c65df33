package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** Whether a comparison passes NaN on. */
public class cudnnNanPropagation {
  public static final int CUDNN_NOT_PROPAGATE_NAN = 0;
  public static final int CUDNN_PROPAGATE_NAN = 1;

  private cudnnNanPropagation() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnNanPropagation.class, value);
  }
}
