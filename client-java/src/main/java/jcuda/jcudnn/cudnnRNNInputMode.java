package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** Whether a recurrent network's first layer multiplies its input by a matrix. */
public class cudnnRNNInputMode {
  public static final int CUDNN_LINEAR_INPUT = 0;
  public static final int CUDNN_SKIP_INPUT = 1;

  private cudnnRNNInputMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnRNNInputMode.class, value);
  }
}
