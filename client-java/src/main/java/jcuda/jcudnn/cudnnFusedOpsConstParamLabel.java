package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The settings from which a fused plan is made. */
public class cudnnFusedOpsConstParamLabel {
  public static final int CUDNN_PARAM_XDESC = 0;
  public static final int CUDNN_PARAM_XDATA_PLACEHOLDER = 1;
  public static final int CUDNN_PARAM_BN_MODE = 2;
  public static final int CUDNN_PARAM_BN_EQSCALEBIAS_DESC = 3;
  public static final int CUDNN_PARAM_BN_EQSCALE_PLACEHOLDER = 4;
  public static final int CUDNN_PARAM_BN_EQBIAS_PLACEHOLDER = 5;
  public static final int CUDNN_PARAM_ACTIVATION_DESC = 6;
  public static final int CUDNN_PARAM_CONV_DESC = 7;
  public static final int CUDNN_PARAM_WDESC = 8;
  public static final int CUDNN_PARAM_WDATA_PLACEHOLDER = 9;
  public static final int CUDNN_PARAM_DWDESC = 10;
  public static final int CUDNN_PARAM_DWDATA_PLACEHOLDER = 11;
  public static final int CUDNN_PARAM_YDESC = 12;
  public static final int CUDNN_PARAM_YDATA_PLACEHOLDER = 13;
  public static final int CUDNN_PARAM_DYDESC = 14;
  public static final int CUDNN_PARAM_DYDATA_PLACEHOLDER = 15;
  public static final int CUDNN_PARAM_YSTATS_DESC = 16;
  public static final int CUDNN_PARAM_YSUM_PLACEHOLDER = 17;
  public static final int CUDNN_PARAM_YSQSUM_PLACEHOLDER = 18;
  public static final int CUDNN_PARAM_BN_SCALEBIAS_MEANVAR_DESC = 19;
  public static final int CUDNN_PARAM_BN_SCALE_PLACEHOLDER = 20;
  public static final int CUDNN_PARAM_BN_BIAS_PLACEHOLDER = 21;
  public static final int CUDNN_PARAM_BN_SAVED_MEAN_PLACEHOLDER = 22;
  public static final int CUDNN_PARAM_BN_SAVED_INVSTD_PLACEHOLDER = 23;
  public static final int CUDNN_PARAM_BN_RUNNING_MEAN_PLACEHOLDER = 24;
  public static final int CUDNN_PARAM_BN_RUNNING_VAR_PLACEHOLDER = 25;
  public static final int CUDNN_PARAM_ZDESC = 26;
  public static final int CUDNN_PARAM_ZDATA_PLACEHOLDER = 27;
  public static final int CUDNN_PARAM_BN_Z_EQSCALEBIAS_DESC = 28;
  public static final int CUDNN_PARAM_BN_Z_EQSCALE_PLACEHOLDER = 29;
  public static final int CUDNN_PARAM_BN_Z_EQBIAS_PLACEHOLDER = 30;
  public static final int CUDNN_PARAM_ACTIVATION_BITMASK_DESC = 31;
  public static final int CUDNN_PARAM_ACTIVATION_BITMASK_PLACEHOLDER = 32;
  public static final int CUDNN_PARAM_DXDESC = 33;
  public static final int CUDNN_PARAM_DXDATA_PLACEHOLDER = 34;
  public static final int CUDNN_PARAM_DZDESC = 35;
  public static final int CUDNN_PARAM_DZDATA_PLACEHOLDER = 36;
  public static final int CUDNN_PARAM_BN_DSCALE_PLACEHOLDER = 37;
  public static final int CUDNN_PARAM_BN_DBIAS_PLACEHOLDER = 38;

  private cudnnFusedOpsConstParamLabel() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnFusedOpsConstParamLabel.class, value);
  }
}
