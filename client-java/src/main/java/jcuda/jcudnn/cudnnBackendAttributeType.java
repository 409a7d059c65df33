package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The types of an attribute's elements. */
public class cudnnBackendAttributeType {
  public static final int CUDNN_TYPE_HANDLE = 0;
  public static final int CUDNN_TYPE_DATA_TYPE = 1;
  public static final int CUDNN_TYPE_BOOLEAN = 2;
  public static final int CUDNN_TYPE_INT64 = 3;
  public static final int CUDNN_TYPE_FLOAT = 4;
  public static final int CUDNN_TYPE_DOUBLE = 5;
  public static final int CUDNN_TYPE_VOID_PTR = 6;
  public static final int CUDNN_TYPE_CONVOLUTION_MODE = 7;
  public static final int CUDNN_TYPE_HEUR_MODE = 8;
  public static final int CUDNN_TYPE_KNOB_TYPE = 9;
  public static final int CUDNN_TYPE_NAN_PROPOGATION = 10;
  public static final int CUDNN_TYPE_NUMERICAL_NOTE = 11;
  public static final int CUDNN_TYPE_LAYOUT_TYPE = 12;
  public static final int CUDNN_TYPE_ATTRIB_NAME = 13;
  public static final int CUDNN_TYPE_POINTWISE_MODE = 14;
  public static final int CUDNN_TYPE_BACKEND_DESCRIPTOR = 15;
  public static final int CUDNN_TYPE_GENSTATS_MODE = 16;
  public static final int CUDNN_TYPE_BN_FINALIZE_STATS_MODE = 17;
  public static final int CUDNN_TYPE_REDUCTION_OPERATOR_TYPE = 18;
  public static final int CUDNN_TYPE_BEHAVIOR_NOTE = 19;
  public static final int CUDNN_TYPE_TENSOR_REORDERING_MODE = 20;
  public static final int CUDNN_TYPE_RESAMPLE_MODE = 21;
  public static final int CUDNN_TYPE_PADDING_MODE = 22;
  public static final int CUDNN_TYPE_INT32 = 23;
  public static final int CUDNN_TYPE_CHAR = 24;
  public static final int CUDNN_TYPE_SIGNAL_MODE = 25;
  public static final int CUDNN_TYPE_FRACTION = 26;
  public static final int CUDNN_TYPE_NORM_MODE = 27;
  public static final int CUDNN_TYPE_NORM_FWD_PHASE = 28;
  public static final int CUDNN_TYPE_RNG_DISTRIBUTION = 29;

  private cudnnBackendAttributeType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnBackendAttributeType.class, value);
  }
}
