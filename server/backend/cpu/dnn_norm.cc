// cuDNN's general normalisation, which is batch normalisation under other names.

#include "server/backend/cpu/dnn.h"

namespace gpuwire::cpu::dnn {
namespace {

// Runs body(batch normalisation's mode, its operations) if the call has such a form. `features` and
// `statistics` describe the scale and the mean.
template <typename Body>
cudnnStatus_t AsBatchNorm(cudnnNormMode_t mode, cudnnNormOps_t ops, cudnnNormAlgo_t algorithm,
                          int groups, cudnnTensorDescriptor_t features,
                          cudnnTensorDescriptor_t statistics, const Body& body) {
  return Given({features, statistics}, [&] {
    if (!IsUpTo(mode, CUDNN_NORM_PER_CHANNEL)) return NotSupported("unknown mode");
    if (!IsUpTo(algorithm, CUDNN_NORM_ALGO_PERSIST)) return NotSupported("unknown algorithm");
    if (groups != 1) return NotSupported("the group count is not 1");
    if (features->type != statistics->type || features->dims != statistics->dims ||
        features->strides != statistics->strides) {
      return BadParam("the descriptors of the scale and the mean differ");
    }
    const cudnnBatchNormMode_t spatial = algorithm == CUDNN_NORM_ALGO_PERSIST
                                             ? CUDNN_BATCHNORM_SPATIAL_PERSISTENT
                                             : CUDNN_BATCHNORM_SPATIAL;
    return body(mode == CUDNN_NORM_PER_CHANNEL ? spatial : CUDNN_BATCHNORM_PER_ACTIVATION,
                static_cast<cudnnBatchNormOps_t>(ops));
  });
}

}  // namespace

extern "C" {

cudnnStatus_t cudnnDeriveNormTensorDescriptor(cudnnTensorDescriptor_t features,
                                              cudnnTensorDescriptor_t statistics,
                                              cudnnTensorDescriptor_t x, cudnnNormMode_t mode,
                                              int groups) {
  return Given({features, statistics}, [&] {
    if (groups != 1) return NotSupported("the group count is not 1");
    if (!IsUpTo(mode, CUDNN_NORM_PER_CHANNEL)) return BadParam("unknown mode");
    GPUWIRE_CPU_TRY(
        cudnnDeriveBNTensorDescriptor(features, x, static_cast<cudnnBatchNormMode_t>(mode)));
    return Answer<cudnnStatus_t>(statistics, *features);
  });
}

cudnnStatus_t cudnnGetNormalizationForwardTrainingWorkspaceSize(
    cudnnHandle_t handle, cudnnNormMode_t mode, cudnnNormOps_t ops, cudnnNormAlgo_t algorithm,
    cudnnTensorDescriptor_t x, cudnnTensorDescriptor_t z, cudnnTensorDescriptor_t y,
    cudnnTensorDescriptor_t features, cudnnActivationDescriptor_t activation,
    cudnnTensorDescriptor_t statistics, size_t* size, int groups) {
  return AsBatchNorm(mode, ops, algorithm, groups, features, statistics, [&](auto... modes) {
    return cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize(handle, modes..., x, z, y,
                                                                    features, activation, size);
  });
}

cudnnStatus_t cudnnGetNormalizationBackwardWorkspaceSize(
    cudnnHandle_t handle, cudnnNormMode_t mode, cudnnNormOps_t ops, cudnnNormAlgo_t algorithm,
    cudnnTensorDescriptor_t x, cudnnTensorDescriptor_t y, cudnnTensorDescriptor_t dy,
    cudnnTensorDescriptor_t dz, cudnnTensorDescriptor_t dx, cudnnTensorDescriptor_t features,
    cudnnActivationDescriptor_t activation, cudnnTensorDescriptor_t statistics, size_t* size,
    int groups) {
  return AsBatchNorm(mode, ops, algorithm, groups, features, statistics, [&](auto... modes) {
    return cudnnGetBatchNormalizationBackwardExWorkspaceSize(handle, modes..., x, y, dy, dz, dx,
                                                             features, activation, size);
  });
}

cudnnStatus_t cudnnGetNormalizationTrainingReserveSpaceSize(
    cudnnHandle_t handle, cudnnNormMode_t mode, cudnnNormOps_t ops, cudnnNormAlgo_t algorithm,
    cudnnActivationDescriptor_t activation, cudnnTensorDescriptor_t x, size_t* size, int groups) {
  return AsBatchNorm(mode, ops, algorithm, groups, x, x, [&](auto... modes) {
    return cudnnGetBatchNormalizationTrainingExReserveSpaceSize(handle, modes..., activation, x,
                                                                size);
  });
}

cudnnStatus_t cudnnNormalizationForwardInference(
    cudnnHandle_t handle, cudnnNormMode_t mode, cudnnNormOps_t ops, cudnnNormAlgo_t algorithm,
    const void* alpha, const void* beta, cudnnTensorDescriptor_t x_desc, const void* x,
    cudnnTensorDescriptor_t features, const void* scale, const void* bias,
    cudnnTensorDescriptor_t statistics, const void* mean, const void* variance,
    cudnnTensorDescriptor_t /*z_desc*/, const void* /*z*/,
    cudnnActivationDescriptor_t /*activation*/, cudnnTensorDescriptor_t y_desc, void* y,
    double epsilon, int groups) {
  return AsBatchNorm(
      mode, ops, algorithm, groups, features, statistics, [&](auto batch_mode, auto batch_ops) {
        if (batch_ops != CUDNN_BATCHNORM_OPS_BN)
          return NotSupported("inference takes no activation");
        return cudnnBatchNormalizationForwardInference(handle, batch_mode, alpha, beta, x_desc, x,
                                                       y_desc, y, features, scale, bias, mean,
                                                       variance, epsilon);
      });
}

cudnnStatus_t cudnnNormalizationForwardTraining(
    cudnnHandle_t handle, cudnnNormMode_t mode, cudnnNormOps_t ops, cudnnNormAlgo_t algorithm,
    const void* alpha, const void* beta, cudnnTensorDescriptor_t x_desc, const void* x,
    cudnnTensorDescriptor_t features, const void* scale, const void* bias, double weight,
    cudnnTensorDescriptor_t statistics, void* running_mean, void* running_variance, double epsilon,
    void* saved_mean, void* saved_inverse, cudnnActivationDescriptor_t activation,
    cudnnTensorDescriptor_t z_desc, const void* z, cudnnTensorDescriptor_t y_desc, void* y,
    void* workspace, size_t workspace_size, void* reserve, size_t reserve_size, int groups) {
  return AsBatchNorm(mode, ops, algorithm, groups, features, statistics, [&](auto... modes) {
    return cudnnBatchNormalizationForwardTrainingEx(
        handle, modes..., alpha, beta, x_desc, x, z_desc, z, y_desc, y, features, scale, bias,
        weight, running_mean, running_variance, epsilon, saved_mean, saved_inverse, activation,
        workspace, workspace_size, reserve, reserve_size);
  });
}

cudnnStatus_t cudnnNormalizationBackward(
    cudnnHandle_t handle, cudnnNormMode_t mode, cudnnNormOps_t ops, cudnnNormAlgo_t algorithm,
    const void* data_alpha, const void* data_beta, const void* parameter_alpha,
    const void* parameter_beta, cudnnTensorDescriptor_t x_desc, const void* x,
    cudnnTensorDescriptor_t y_desc, const void* y, cudnnTensorDescriptor_t dy_desc, const void* dy,
    cudnnTensorDescriptor_t dz_desc, void* dz, cudnnTensorDescriptor_t dx_desc, void* dx,
    cudnnTensorDescriptor_t features, const void* scale, const void* bias, void* d_scale,
    void* d_bias, double epsilon, cudnnTensorDescriptor_t statistics, const void* saved_mean,
    const void* saved_inverse, cudnnActivationDescriptor_t activation, void* workspace,
    size_t workspace_size, void* reserve, size_t reserve_size, int groups) {
  return AsBatchNorm(mode, ops, algorithm, groups, features, statistics, [&](auto... modes) {
    return cudnnBatchNormalizationBackwardEx(
        handle, modes..., data_alpha, data_beta, parameter_alpha, parameter_beta, x_desc, x, y_desc,
        y, dy_desc, dy, dz_desc, dz, dx_desc, dx, features, scale, bias, d_scale, d_bias, epsilon,
        saved_mean, saved_inverse, activation, workspace, workspace_size, reserve, reserve_size);
  });
}

}  // extern "C"

}  // namespace gpuwire::cpu::dnn
