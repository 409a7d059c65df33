package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** How a batch of sequences lies in memory. */
public class cudnnRNNDataLayout {
  public static final int CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_UNPACKED = 0;
  public static final int CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED = 1;
  public static final int CUDNN_RNN_DATA_LAYOUT_BATCH_MAJOR_UNPACKED = 2;

  private cudnnRNNDataLayout() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnRNNDataLayout.class, value);
  }
}
