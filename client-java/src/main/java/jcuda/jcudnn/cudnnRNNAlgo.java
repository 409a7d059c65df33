package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The algorithms for a recurrent network. */
public class cudnnRNNAlgo {
  public static final int CUDNN_RNN_ALGO_STANDARD = 0;
  public static final int CUDNN_RNN_ALGO_PERSIST_STATIC = 1;
  public static final int CUDNN_RNN_ALGO_PERSIST_DYNAMIC = 2;
  public static final int CUDNN_RNN_ALGO_PERSIST_STATIC_SMALL_H = 3;
  public static final int CUDNN_RNN_ALGO_COUNT = 4;

  private cudnnRNNAlgo() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnRNNAlgo.class, value);
  }
}
