package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The element types of tensors and filters. */
public class cudnnDataType {
  public static final int CUDNN_DATA_FLOAT = 0;
  public static final int CUDNN_DATA_DOUBLE = 1;
  public static final int CUDNN_DATA_HALF = 2;
  public static final int CUDNN_DATA_INT8 = 3;
  public static final int CUDNN_DATA_INT32 = 4;
  public static final int CUDNN_DATA_INT8x4 = 5;
  public static final int CUDNN_DATA_UINT8 = 6;
  public static final int CUDNN_DATA_UINT8x4 = 7;
  public static final int CUDNN_DATA_INT8x32 = 8;
  public static final int CUDNN_DATA_BFLOAT16 = 9;
  public static final int CUDNN_DATA_INT64 = 10;
  public static final int CUDNN_DATA_BOOLEAN = 11;
  public static final int CUDNN_DATA_FP8_E4M3 = 12;
  public static final int CUDNN_DATA_FP8_E5M2 = 13;
  public static final int CUDNN_DATA_FAST_FLOAT_FOR_FP8 = 14;

  private cudnnDataType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnDataType.class, value);
  }
}
