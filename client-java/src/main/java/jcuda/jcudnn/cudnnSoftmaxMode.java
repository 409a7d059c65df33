package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** Which dimensions softmax sums over. */
public class cudnnSoftmaxMode {
  public static final int CUDNN_SOFTMAX_MODE_INSTANCE = 0;
  public static final int CUDNN_SOFTMAX_MODE_CHANNEL = 1;

  private cudnnSoftmaxMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnSoftmaxMode.class, value);
  }
}
