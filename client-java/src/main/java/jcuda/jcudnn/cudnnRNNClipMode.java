package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** Whether an LSTM clips its cell state. */
public class cudnnRNNClipMode {
  public static final int CUDNN_RNN_CLIP_NONE = 0;
  public static final int CUDNN_RNN_CLIP_MINMAX = 1;

  private cudnnRNNClipMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnRNNClipMode.class, value);
  }
}
