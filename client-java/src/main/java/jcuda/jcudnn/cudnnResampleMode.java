package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The kinds of resampling in a graph. */
public class cudnnResampleMode {
  public static final int CUDNN_RESAMPLE_NEAREST = 0;
  public static final int CUDNN_RESAMPLE_BILINEAR = 1;
  public static final int CUDNN_RESAMPLE_AVGPOOL = 2;
  public static final int CUDNN_RESAMPLE_AVGPOOL_INCLUDE_PADDING = 2;
  public static final int CUDNN_RESAMPLE_AVGPOOL_EXCLUDE_PADDING = 4;
  public static final int CUDNN_RESAMPLE_MAXPOOL = 3;

  private cudnnResampleMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnResampleMode.class, value);
  }
}
