package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The groups of weights in multi-head attention. */
public class cudnnMultiHeadAttnWeightKind {
  public static final int CUDNN_MH_ATTN_Q_WEIGHTS = 0;
  public static final int CUDNN_MH_ATTN_K_WEIGHTS = 1;
  public static final int CUDNN_MH_ATTN_V_WEIGHTS = 2;
  public static final int CUDNN_MH_ATTN_O_WEIGHTS = 3;
  public static final int CUDNN_MH_ATTN_Q_BIASES = 4;
  public static final int CUDNN_MH_ATTN_K_BIASES = 5;
  public static final int CUDNN_MH_ATTN_V_BIASES = 6;
  public static final int CUDNN_MH_ATTN_O_BIASES = 7;

  private cudnnMultiHeadAttnWeightKind() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnMultiHeadAttnWeightKind.class, value);
  }
}
