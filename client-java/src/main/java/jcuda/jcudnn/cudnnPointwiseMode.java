package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The element-wise operations of a graph. */
public class cudnnPointwiseMode {
  public static final int CUDNN_POINTWISE_ADD = 0;
  public static final int CUDNN_POINTWISE_ADD_SQUARE = 5;
  public static final int CUDNN_POINTWISE_DIV = 6;
  public static final int CUDNN_POINTWISE_MAX = 3;
  public static final int CUDNN_POINTWISE_MIN = 2;
  public static final int CUDNN_POINTWISE_MOD = 7;
  public static final int CUDNN_POINTWISE_MUL = 1;
  public static final int CUDNN_POINTWISE_POW = 8;
  public static final int CUDNN_POINTWISE_SUB = 9;
  public static final int CUDNN_POINTWISE_ABS = 10;
  public static final int CUDNN_POINTWISE_CEIL = 11;
  public static final int CUDNN_POINTWISE_COS = 12;
  public static final int CUDNN_POINTWISE_EXP = 13;
  public static final int CUDNN_POINTWISE_FLOOR = 14;
  public static final int CUDNN_POINTWISE_LOG = 15;
  public static final int CUDNN_POINTWISE_NEG = 16;
  public static final int CUDNN_POINTWISE_RSQRT = 17;
  public static final int CUDNN_POINTWISE_SIN = 18;
  public static final int CUDNN_POINTWISE_SQRT = 4;
  public static final int CUDNN_POINTWISE_TAN = 19;
  public static final int CUDNN_POINTWISE_ERF = 20;
  public static final int CUDNN_POINTWISE_IDENTITY = 21;
  public static final int CUDNN_POINTWISE_RECIPROCAL = 22;
  public static final int CUDNN_POINTWISE_ATAN2 = 23;
  public static final int CUDNN_POINTWISE_RELU_FWD = 100;
  public static final int CUDNN_POINTWISE_TANH_FWD = 101;
  public static final int CUDNN_POINTWISE_SIGMOID_FWD = 102;
  public static final int CUDNN_POINTWISE_ELU_FWD = 103;
  public static final int CUDNN_POINTWISE_GELU_FWD = 104;
  public static final int CUDNN_POINTWISE_SOFTPLUS_FWD = 105;
  public static final int CUDNN_POINTWISE_SWISH_FWD = 106;
  public static final int CUDNN_POINTWISE_GELU_APPROX_TANH_FWD = 107;
  public static final int CUDNN_POINTWISE_RELU_BWD = 200;
  public static final int CUDNN_POINTWISE_TANH_BWD = 201;
  public static final int CUDNN_POINTWISE_SIGMOID_BWD = 202;
  public static final int CUDNN_POINTWISE_ELU_BWD = 203;
  public static final int CUDNN_POINTWISE_GELU_BWD = 204;
  public static final int CUDNN_POINTWISE_SOFTPLUS_BWD = 205;
  public static final int CUDNN_POINTWISE_SWISH_BWD = 206;
  public static final int CUDNN_POINTWISE_GELU_APPROX_TANH_BWD = 207;
  public static final int CUDNN_POINTWISE_CMP_EQ = 300;
  public static final int CUDNN_POINTWISE_CMP_NEQ = 301;
  public static final int CUDNN_POINTWISE_CMP_GT = 302;
  public static final int CUDNN_POINTWISE_CMP_GE = 303;
  public static final int CUDNN_POINTWISE_CMP_LT = 304;
  public static final int CUDNN_POINTWISE_CMP_LE = 305;
  public static final int CUDNN_POINTWISE_LOGICAL_AND = 400;
  public static final int CUDNN_POINTWISE_LOGICAL_OR = 401;
  public static final int CUDNN_POINTWISE_LOGICAL_NOT = 402;
  public static final int CUDNN_POINTWISE_GEN_INDEX = 501;
  public static final int CUDNN_POINTWISE_BINARY_SELECT = 601;

  private cudnnPointwiseMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnPointwiseMode.class, value);
  }
}
