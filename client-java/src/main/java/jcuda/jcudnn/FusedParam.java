package jcuda.jcudnn;

import static jcuda.jcudnn.cudnnFusedOpsConstParamLabel.CUDNN_PARAM_ACTIVATION_BITMASK_DESC;
import static jcuda.jcudnn.cudnnFusedOpsConstParamLabel.CUDNN_PARAM_ACTIVATION_DESC;
import static jcuda.jcudnn.cudnnFusedOpsConstParamLabel.CUDNN_PARAM_BN_DBIAS_PLACEHOLDER;
import static jcuda.jcudnn.cudnnFusedOpsConstParamLabel.CUDNN_PARAM_BN_EQSCALEBIAS_DESC;
import static jcuda.jcudnn.cudnnFusedOpsConstParamLabel.CUDNN_PARAM_BN_SCALEBIAS_MEANVAR_DESC;
import static jcuda.jcudnn.cudnnFusedOpsConstParamLabel.CUDNN_PARAM_BN_Z_EQSCALEBIAS_DESC;
import static jcuda.jcudnn.cudnnFusedOpsConstParamLabel.CUDNN_PARAM_CONV_DESC;
import static jcuda.jcudnn.cudnnFusedOpsConstParamLabel.CUDNN_PARAM_DWDESC;
import static jcuda.jcudnn.cudnnFusedOpsConstParamLabel.CUDNN_PARAM_DXDESC;
import static jcuda.jcudnn.cudnnFusedOpsConstParamLabel.CUDNN_PARAM_DYDESC;
import static jcuda.jcudnn.cudnnFusedOpsConstParamLabel.CUDNN_PARAM_DZDESC;
import static jcuda.jcudnn.cudnnFusedOpsConstParamLabel.CUDNN_PARAM_WDESC;
import static jcuda.jcudnn.cudnnFusedOpsConstParamLabel.CUDNN_PARAM_XDESC;
import static jcuda.jcudnn.cudnnFusedOpsConstParamLabel.CUDNN_PARAM_YDESC;
import static jcuda.jcudnn.cudnnFusedOpsConstParamLabel.CUDNN_PARAM_YSTATS_DESC;
import static jcuda.jcudnn.cudnnFusedOpsConstParamLabel.CUDNN_PARAM_ZDESC;

import io.gpuwire.internal.HostWords;
import io.gpuwire.internal.Refusal;
import jcuda.Pointer;
import jcuda.PointerAccess;

/** What the pointer for a label of a constant pack stands for. At most one member is set. */
record FusedParam(
    cudnnTensorDescriptor tensor,
    cudnnFilterDescriptor filter,
    cudnnConvolutionDescriptor convolution,
    cudnnActivationDescriptor activation,
    boolean isNumber) {
  static FusedParam of(int label, Pointer param) throws Refusal {
    return switch (label) {
      case CUDNN_PARAM_XDESC,
          CUDNN_PARAM_BN_EQSCALEBIAS_DESC,
          CUDNN_PARAM_YDESC,
          CUDNN_PARAM_DYDESC,
          CUDNN_PARAM_YSTATS_DESC,
          CUDNN_PARAM_BN_SCALEBIAS_MEANVAR_DESC,
          CUDNN_PARAM_ZDESC,
          CUDNN_PARAM_BN_Z_EQSCALEBIAS_DESC,
          CUDNN_PARAM_ACTIVATION_BITMASK_DESC,
          CUDNN_PARAM_DXDESC,
          CUDNN_PARAM_DZDESC ->
          new FusedParam(
              HostWords.with(new cudnnTensorDescriptor(), id(param)), null, null, null, false);
      case CUDNN_PARAM_WDESC, CUDNN_PARAM_DWDESC ->
          new FusedParam(
              null, HostWords.with(new cudnnFilterDescriptor(), id(param)), null, null, false);
      case CUDNN_PARAM_CONV_DESC ->
          new FusedParam(
              null, null, HostWords.with(new cudnnConvolutionDescriptor(), id(param)), null, false);
      case CUDNN_PARAM_ACTIVATION_DESC ->
          new FusedParam(
              null, null, null, HostWords.with(new cudnnActivationDescriptor(), id(param)), false);
      default ->
          new FusedParam(
              null, null, null, null, label >= 0 && label <= CUDNN_PARAM_BN_DBIAS_PLACEHOLDER);
    };
  }

  /** A descriptor is the one element of a table, or as in C the pointer itself. */
  private static long id(Pointer param) throws Refusal {
    return PointerAccess.isHost(param)
        ? HostWords.read(param, "param", Long.BYTES)[0]
        : PointerAccess.address(param);
  }
}
