package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The variants of softmax. */
public class cudnnSoftmaxAlgorithm {
  public static final int CUDNN_SOFTMAX_FAST = 0;
  public static final int CUDNN_SOFTMAX_ACCURATE = 1;
  public static final int CUDNN_SOFTMAX_LOG = 2;

  private cudnnSoftmaxAlgorithm() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnSoftmaxAlgorithm.class, value);
  }
}
