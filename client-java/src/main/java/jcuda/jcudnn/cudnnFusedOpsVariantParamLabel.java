package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The pointers and numbers with which a fused plan runs. */
public class cudnnFusedOpsVariantParamLabel {
  public static final int CUDNN_PTR_XDATA = 0;
  public static final int CUDNN_PTR_BN_EQSCALE = 1;
  public static final int CUDNN_PTR_BN_EQBIAS = 2;
  public static final int CUDNN_PTR_WDATA = 3;
  public static final int CUDNN_PTR_DWDATA = 4;
  public static final int CUDNN_PTR_YDATA = 5;
  public static final int CUDNN_PTR_DYDATA = 6;
  public static final int CUDNN_PTR_YSUM = 7;
  public static final int CUDNN_PTR_YSQSUM = 8;
  public static final int CUDNN_PTR_WORKSPACE = 9;
  public static final int CUDNN_PTR_BN_SCALE = 10;
  public static final int CUDNN_PTR_BN_BIAS = 11;
  public static final int CUDNN_PTR_BN_SAVED_MEAN = 12;
  public static final int CUDNN_PTR_BN_SAVED_INVSTD = 13;
  public static final int CUDNN_PTR_BN_RUNNING_MEAN = 14;
  public static final int CUDNN_PTR_BN_RUNNING_VAR = 15;
  public static final int CUDNN_PTR_ZDATA = 16;
  public static final int CUDNN_PTR_BN_Z_EQSCALE = 17;
  public static final int CUDNN_PTR_BN_Z_EQBIAS = 18;
  public static final int CUDNN_PTR_ACTIVATION_BITMASK = 19;
  public static final int CUDNN_PTR_DXDATA = 20;
  public static final int CUDNN_PTR_DZDATA = 21;
  public static final int CUDNN_PTR_BN_DSCALE = 22;
  public static final int CUDNN_PTR_BN_DBIAS = 23;
  public static final int CUDNN_SCALAR_SIZE_T_WORKSPACE_SIZE_IN_BYTES = 100;
  public static final int CUDNN_SCALAR_INT64_T_BN_ACCUMULATION_COUNT = 101;
  public static final int CUDNN_SCALAR_DOUBLE_BN_EXP_AVG_FACTOR = 102;
  public static final int CUDNN_SCALAR_DOUBLE_BN_EPSILON = 103;

  private cudnnFusedOpsVariantParamLabel() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnFusedOpsVariantParamLabel.class, value);
  }
}
