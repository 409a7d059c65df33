package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The dimensions of sequence data. */
public class cudnnSeqDataAxis {
  public static final int CUDNN_SEQDATA_TIME_DIM = 0;
  public static final int CUDNN_SEQDATA_BATCH_DIM = 1;
  public static final int CUDNN_SEQDATA_BEAM_DIM = 2;
  public static final int CUDNN_SEQDATA_VECT_DIM = 3;

  private cudnnSeqDataAxis() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnSeqDataAxis.class, value);
  }
}
