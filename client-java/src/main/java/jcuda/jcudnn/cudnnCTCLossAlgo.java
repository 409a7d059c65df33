package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The algorithms for CTC loss. */
public class cudnnCTCLossAlgo {
  public static final int CUDNN_CTC_LOSS_ALGO_DETERMINISTIC = 0;
  public static final int CUDNN_CTC_LOSS_ALGO_NON_DETERMINISTIC = 1;

  private cudnnCTCLossAlgo() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnCTCLossAlgo.class, value);
  }
}
