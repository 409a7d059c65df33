package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** Which biases a recurrent cell has. */
public class cudnnRNNBiasMode {
  public static final int CUDNN_RNN_NO_BIAS = 0;
  public static final int CUDNN_RNN_SINGLE_INP_BIAS = 1;
  public static final int CUDNN_RNN_DOUBLE_BIAS = 2;
  public static final int CUDNN_RNN_SINGLE_REC_BIAS = 3;

  private cudnnRNNBiasMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnRNNBiasMode.class, value);
  }
}
