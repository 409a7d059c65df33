#include "tests/conformance/dnn_norm.h"

#include <algorithm>

namespace gpuwire::conformance {
namespace {

cudnnNormMode_t Mode(cudnnBatchNormMode_t mode) {
  return static_cast<cudnnNormMode_t>(
      mode == CUDNN_BATCHNORM_SPATIAL_PERSISTENT ? CUDNN_BATCHNORM_SPATIAL : mode);
}

cudnnNormOps_t Ops(cudnnBatchNormOps_t ops) { return static_cast<cudnnNormOps_t>(ops); }

cudnnNormAlgo_t Algorithm(cudnnBatchNormMode_t mode) {
  return mode == CUDNN_BATCHNORM_SPATIAL_PERSISTENT ? CUDNN_NORM_ALGO_PERSIST
                                                    : CUDNN_NORM_ALGO_STANDARD;
}

}  // namespace

cudnnStatus_t NormCall::Derive() const {
  if (form != NormForm::kGeneral) return cudnnDeriveBNTensorDescriptor(features, x_desc, mode);
  return cudnnDeriveNormTensorDescriptor(features, statistics, x_desc, Mode(mode), groups);
}

Dims NormCall::Measure() {
  size_t forward = 0;
  size_t backward = 0;
  Dims statuses;
  if (form == NormForm::kGeneral) {
    statuses = {
        cudnnGetNormalizationForwardTrainingWorkspaceSize(
            handle, Mode(mode), Ops(ops), Algorithm(mode), x_desc, y_desc, y_desc, features,
            activation, statistics, &forward, groups),
        cudnnGetNormalizationBackwardWorkspaceSize(handle, Mode(mode), Ops(ops), Algorithm(mode),
                                                   x_desc, y_desc, y_desc, y_desc, y_desc, features,
                                                   activation, statistics, &backward, groups),
        cudnnGetNormalizationTrainingReserveSpaceSize(handle, Mode(mode), Ops(ops), Algorithm(mode),
                                                      activation, x_desc, &reserve_size, groups)};
  } else {
    statuses = {cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize(
                    handle, mode, ops, x_desc, y_desc, y_desc, features, activation, &forward),
                cudnnGetBatchNormalizationBackwardExWorkspaceSize(handle, mode, ops, x_desc, y_desc,
                                                                  y_desc, y_desc, y_desc, features,
                                                                  activation, &backward),
                cudnnGetBatchNormalizationTrainingExReserveSpaceSize(handle, mode, ops, activation,
                                                                     x_desc, &reserve_size)};
  }
  workspace_size = std::max(forward, backward);
  return statuses;
}

cudnnStatus_t NormCall::Infer() const {
  if (form != NormForm::kGeneral) {
    return cudnnBatchNormalizationForwardInference(handle, mode, alpha, beta, x_desc, x, y_desc, y,
                                                   features, scale, bias, mean, variance, epsilon);
  }
  return cudnnNormalizationForwardInference(
      handle, Mode(mode), Ops(ops), Algorithm(mode), alpha, beta, x_desc, x, features, scale, bias,
      statistics, mean, variance, nullptr, nullptr, nullptr, y_desc, y, epsilon, groups);
}

cudnnStatus_t NormCall::Train() const {
  if (form == NormForm::kPlain) {
    return cudnnBatchNormalizationForwardTraining(handle, mode, alpha, beta, x_desc, x, y_desc, y,
                                                  features, scale, bias, weight, mean, variance,
                                                  epsilon, saved_mean, saved_inverse);
  }
  if (form == NormForm::kEx) {
    return cudnnBatchNormalizationForwardTrainingEx(
        handle, mode, ops, alpha, beta, x_desc, x, y_desc, z, y_desc, y, features, scale, bias,
        weight, mean, variance, epsilon, saved_mean, saved_inverse, activation, workspace,
        workspace_size, reserve, reserve_size);
  }
  return cudnnNormalizationForwardTraining(
      handle, Mode(mode), Ops(ops), Algorithm(mode), alpha, beta, x_desc, x, features, scale, bias,
      weight, statistics, mean, variance, epsilon, saved_mean, saved_inverse, activation, y_desc, z,
      y_desc, y, workspace, workspace_size, reserve, reserve_size, groups);
}

cudnnStatus_t NormCall::Backward() const {
  if (form == NormForm::kPlain) {
    return cudnnBatchNormalizationBackward(
        handle, mode, alpha, beta, parameter_alpha, parameter_beta, x_desc, x, y_desc, dy, y_desc,
        dx, features, scale, d_scale, d_bias, epsilon, saved_mean, saved_inverse);
  }
  if (form == NormForm::kEx) {
    return cudnnBatchNormalizationBackwardEx(
        handle, mode, ops, alpha, beta, parameter_alpha, parameter_beta, x_desc, x, y_desc, y,
        y_desc, dy, y_desc, dz, y_desc, dx, features, scale, bias, d_scale, d_bias, epsilon,
        saved_mean, saved_inverse, activation, workspace, workspace_size, reserve, reserve_size);
  }
  return cudnnNormalizationBackward(
      handle, Mode(mode), Ops(ops), Algorithm(mode), alpha, beta, parameter_alpha, parameter_beta,
      x_desc, x, y_desc, y, y_desc, dy, y_desc, dz, y_desc, dx, features, scale, bias, d_scale,
      d_bias, epsilon, statistics, saved_mean, saved_inverse, activation, workspace, workspace_size,
      reserve, reserve_size, groups);
}

}  // namespace gpuwire::conformance
