package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The kinds of recurrent cell. */
public class cudnnRNNMode {
  public static final int CUDNN_RNN_RELU = 0;
  public static final int CUDNN_RNN_TANH = 1;
  public static final int CUDNN_LSTM = 2;
  public static final int CUDNN_GRU = 3;

  private cudnnRNNMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnRNNMode.class, value);
  }
}
