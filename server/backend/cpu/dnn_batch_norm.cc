// cuDNN's batch normalisation: its checks and queries. None needs a workspace.

#include <algorithm>

#include "server/backend/cpu/batch_norm.h"
#include "server/backend/cpu/bit_mask.h"

namespace gpuwire::cpu::dnn {
namespace {

cudnnStatus_t CheckModes(cudnnBatchNormMode_t mode, cudnnBatchNormOps_t ops) {
  if (!IsUpTo(mode, CUDNN_BATCHNORM_SPATIAL_PERSISTENT)) return BadParam("unknown mode");
  if (!IsUpTo(ops, CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION)) return BadParam("unknown operations");
  return CUDNN_STATUS_SUCCESS;
}

// `data` begins with x.
cudnnStatus_t CheckShapes(cudnnBatchNormMode_t mode, cudnnBatchNormOps_t ops,
                          std::initializer_list<Tensor> data, const cudnnTensorStruct& features) {
  GPUWIRE_CPU_TRY(CheckModes(mode, ops));
  GPUWIRE_CPU_TRY(CheckAlike(data));
  cudnnTensorStruct x = *data.begin();
  if (x.rank != 4 && x.rank != 5) return BadParam("the tensors' rank is neither 4 nor 5");
  cudnnTensorStruct derived;
  GPUWIRE_CPU_TRY(cudnnDeriveBNTensorDescriptor(&derived, &x, mode));
  if (features.dims != derived.dims || features.type != derived.type ||
      features.span != derived.span) {
    return BadParam("the scale's descriptor is not what cudnnDeriveBNTensorDescriptor gives");
  }
  return CheckComputable(data);
}

// Takes an activation where cuDNN does. `z` is the descriptor of z or its gradient.
cudnnStatus_t CheckFusion(cudnnBatchNormMode_t mode, cudnnBatchNormOps_t ops,
                          cudnnActivationDescriptor_t activation, const cudnnTensorStruct& x,
                          cudnnTensorDescriptor_t z) {
  if (ops == CUDNN_BATCHNORM_OPS_BN) return CUDNN_STATUS_SUCCESS;
  if (mode != CUDNN_BATCHNORM_SPATIAL_PERSISTENT)
    return NotSupported("an activation needs the persistent mode");
  if (activation == nullptr) return BadParam("the activation's descriptor is null");
  if (ops == CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION) {
    if (z == nullptr) return BadParam("the descriptor of z or dz is null");
    GPUWIRE_CPU_TRY(CheckAlike({{x}, {*z}}));
  }
  if (activation->mode != CUDNN_ACTIVATION_RELU) return NotSupported("the activation is not ReLU");
  if (x.type != CUDNN_DATA_FLOAT || x.strides[1] != 1 || x.span != Count(x.rank, x.dims)) {
    return NotSupported("an activation needs floats in NHWC, without gaps");
  }
  if (x.dims[1] % 4 != 0) return NotSupported("an activation needs a multiple of 4 channels");
  return CUDNN_STATUS_SUCCESS;
}

// In the other modes, cuDNN's queries do not look at the activation.
cudnnStatus_t AnswerSize(cudnnBatchNormMode_t mode, cudnnBatchNormOps_t ops,
                         cudnnActivationDescriptor_t activation, const cudnnTensorStruct& x,
                         cudnnTensorDescriptor_t z, size_t answer, size_t* size) {
  if (mode != CUDNN_BATCHNORM_SPATIAL_PERSISTENT) return Answer<cudnnStatus_t>(size, 0);
  GPUWIRE_CPU_TRY(CheckFusion(mode, ops, activation, x, z));
  return Answer<cudnnStatus_t>(size, answer);
}

cudnnStatus_t CheckIfGiven(std::initializer_list<Tensor> tensors) {
  for (const Tensor& tensor : tensors) {
    if (tensor.address != nullptr) GPUWIRE_CPU_TRY(CheckOperands({tensor}));
  }
  return CUDNN_STATUS_SUCCESS;
}

// Checks what the forward and the backward call have in common, and gives `z` its descriptor if the
// call has a z or its gradient.
cudnnStatus_t CheckTraining(const BatchNorm& norm, cudnnBatchNormMode_t mode,
                            cudnnActivationDescriptor_t activation, size_t reserve_size,
                            cudnnTensorDescriptor_t z_desc, Tensor& z) {
  if (norm.epsilon < CUDNN_BN_MIN_EPSILON) return BadParam("epsilon is negative");
  if ((norm.saved_mean.address == nullptr) != (norm.saved_inverse.address == nullptr)) {
    return BadParam("only one of the saved mean and the saved inverse variance is null");
  }
  GPUWIRE_CPU_TRY(CheckIfGiven({norm.saved_mean, norm.saved_inverse}));
  GPUWIRE_CPU_TRY(CheckFusion(mode, norm.ops, activation, norm.x, z_desc));
  if (norm.ops != CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION) return CUDNN_STATUS_SUCCESS;
  z = {*z_desc, z.address};
  GPUWIRE_CPU_TRY(CheckOperands({z}));
  return BitMask::Check(norm.x, norm.reserve, reserve_size, CUDNN_STATUS_NOT_SUPPORTED);
}

}  // namespace

extern "C" {

cudnnStatus_t cudnnDeriveBNTensorDescriptor(cudnnTensorDescriptor_t derived,
                                            cudnnTensorDescriptor_t x, cudnnBatchNormMode_t mode) {
  return Given({derived, x}, [&] {
    GPUWIRE_CPU_TRY(CheckModes(mode, CUDNN_BATCHNORM_OPS_BN));
    Dims dims = x->dims;
    dims[0] = 1;
    if (mode != CUDNN_BATCHNORM_PER_ACTIVATION) std::fill(dims.begin() + 2, dims.end(), 1);
    const bool widens =
        x->type == CUDNN_DATA_HALF || x->type == CUDNN_DATA_INT8 || x->type == CUDNN_DATA_BFLOAT16;
    return cudnnSetTensorNdDescriptorEx(derived, CUDNN_TENSOR_NCHW,
                                        widens ? CUDNN_DATA_FLOAT : x->type, x->rank, dims.data());
  });
}

cudnnStatus_t cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, cudnnBatchNormOps_t ops,
    cudnnTensorDescriptor_t x, cudnnTensorDescriptor_t z, cudnnTensorDescriptor_t y,
    cudnnTensorDescriptor_t features, cudnnActivationDescriptor_t activation, size_t* size) {
  return Given({handle, x, y, features}, [&] {
    GPUWIRE_CPU_TRY(CheckShapes(mode, ops, {{*x}, {*y}}, *features));
    return AnswerSize(mode, ops, activation, *x, z, 0, size);
  });
}

cudnnStatus_t cudnnGetBatchNormalizationBackwardExWorkspaceSize(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, cudnnBatchNormOps_t ops,
    cudnnTensorDescriptor_t x, cudnnTensorDescriptor_t /*y*/, cudnnTensorDescriptor_t dy,
    cudnnTensorDescriptor_t dz, cudnnTensorDescriptor_t dx, cudnnTensorDescriptor_t features,
    cudnnActivationDescriptor_t activation, size_t* size) {
  return Given({handle, x, dy, dx, features}, [&] {
    GPUWIRE_CPU_TRY(CheckShapes(mode, ops, {{*x}, {*dy}, {*dx}}, *features));
    return AnswerSize(mode, ops, activation, *x, dz, 0, size);
  });
}

cudnnStatus_t cudnnGetBatchNormalizationTrainingExReserveSpaceSize(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, cudnnBatchNormOps_t ops,
    cudnnActivationDescriptor_t activation, cudnnTensorDescriptor_t x, size_t* size) {
  return Given({handle, x}, [&] {
    GPUWIRE_CPU_TRY(CheckModes(mode, ops));
    if (ops != CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION) return Answer<cudnnStatus_t>(size, 0);
    return AnswerSize(mode, ops, activation, *x, x, BitMask::SizeFor(*x), size);
  });
}

cudnnStatus_t cudnnBatchNormalizationForwardInference(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, const void* alpha, const void* beta,
    cudnnTensorDescriptor_t x_desc, const void* x, cudnnTensorDescriptor_t y_desc, void* y_data,
    cudnnTensorDescriptor_t features, const void* scale, const void* bias, const void* mean,
    const void* variance, double epsilon) {
  return Given({handle, alpha, beta, x_desc, y_desc, features}, [&] {
    const BatchNorm norm{
        CUDNN_BATCHNORM_OPS_BN, epsilon, {*x_desc, x}, {*features, scale}, {*features, bias}};
    const Running running{{*features, mean}, {*features, variance}};
    const Tensor y{*y_desc, y_data};
    GPUWIRE_CPU_TRY(CheckShapes(mode, norm.ops, {norm.x, y}, *features));
    if (epsilon < CUDNN_BN_MIN_EPSILON) return BadParam("epsilon is negative");
    const Blend<double> blend = ReadBlend(y, alpha, beta);
    return Launch(*handle, {norm.x, y, norm.scale, norm.bias, running.mean, running.variance},
                  [=] { Normalize(norm, /*trains=*/false, running, {}, blend, y); });
  });
}

cudnnStatus_t cudnnBatchNormalizationForwardTrainingEx(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, cudnnBatchNormOps_t ops, const void* alpha,
    const void* beta, cudnnTensorDescriptor_t x_desc, const void* x, cudnnTensorDescriptor_t z_desc,
    const void* z_data, cudnnTensorDescriptor_t y_desc, void* y_data,
    cudnnTensorDescriptor_t features, const void* scale, const void* bias, double weight,
    void* running_mean, void* running_variance, double epsilon, void* saved_mean,
    void* saved_inverse, cudnnActivationDescriptor_t activation, void* /*workspace*/,
    size_t /*workspace_size*/, void* reserve, size_t reserve_size) {
  return Given({handle, alpha, beta, x_desc, y_desc, features}, [&] {
    const BatchNorm norm{ops,
                         epsilon,
                         {*x_desc, x},
                         {*features, scale},
                         {*features, bias},
                         {*features, saved_mean},
                         {*features, saved_inverse},
                         reserve};
    const Running running{{*features, running_mean}, {*features, running_variance}, weight};
    const Tensor y{*y_desc, y_data};
    Tensor z{{}, z_data};
    GPUWIRE_CPU_TRY(CheckShapes(mode, ops, {norm.x, y}, *features));
    GPUWIRE_CPU_TRY(CheckTraining(norm, mode, activation, reserve_size, z_desc, z));
    GPUWIRE_CPU_TRY(CheckIfGiven({running.mean, running.variance}));
    const Blend<double> blend = ReadBlend(y, alpha, beta);
    return Launch(*handle, {norm.x, y, norm.scale, norm.bias},
                  [=] { Normalize(norm, /*trains=*/true, running, z, blend, y); });
  });
}

cudnnStatus_t cudnnBatchNormalizationBackwardEx(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, cudnnBatchNormOps_t ops,
    const void* data_alpha, const void* data_beta, const void* parameter_alpha,
    const void* parameter_beta, cudnnTensorDescriptor_t x_desc, const void* x,
    cudnnTensorDescriptor_t /*y_desc*/, const void* /*y*/, cudnnTensorDescriptor_t dy_desc,
    const void* dy, cudnnTensorDescriptor_t dz_desc, void* dz, cudnnTensorDescriptor_t dx_desc,
    void* dx, cudnnTensorDescriptor_t features, const void* scale, const void* bias, void* d_scale,
    void* d_bias, double epsilon, const void* saved_mean, const void* saved_inverse,
    cudnnActivationDescriptor_t activation, void* /*workspace*/, size_t /*workspace_size*/,
    void* reserve, size_t reserve_size) {
  return Given(
      {handle, data_alpha, data_beta, parameter_alpha, parameter_beta, x_desc, dy_desc, dx_desc,
       features},
      [&] {
        const BatchNorm norm{ops,
                             epsilon,
                             {*x_desc, x},
                             {*features, scale},
                             {*features, bias},
                             {*features, saved_mean},
                             {*features, saved_inverse},
                             reserve};
        NormGradients gradients{ReadBlend(*dx_desc, data_alpha, data_beta),
                                ReadBlend(*dx_desc, parameter_alpha, parameter_beta),
                                {*dy_desc, dy},
                                {{}, dz},
                                {*dx_desc, dx},
                                {*features, d_scale},
                                {*features, d_bias}};
        GPUWIRE_CPU_TRY(CheckShapes(mode, ops, {norm.x, gradients.dy, gradients.dx}, *features));
        GPUWIRE_CPU_TRY(CheckTraining(norm, mode, activation, reserve_size, dz_desc, gradients.dz));
        if (ops == CUDNN_BATCHNORM_OPS_BN_ACTIVATION) GPUWIRE_CPU_TRY(CheckOperands({norm.bias}));
        return Launch(
            *handle,
            {norm.x, norm.scale, gradients.dy, gradients.dx, gradients.d_scale, gradients.d_bias},
            [=] { Differentiate(norm, gradients); });
      });
}

cudnnStatus_t cudnnBatchNormalizationForwardTraining(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, const void* alpha, const void* beta,
    cudnnTensorDescriptor_t x_desc, const void* x, cudnnTensorDescriptor_t y_desc, void* y,
    cudnnTensorDescriptor_t features, const void* scale, const void* bias, double weight,
    void* running_mean, void* running_variance, double epsilon, void* saved_mean,
    void* saved_inverse) {
  return cudnnBatchNormalizationForwardTrainingEx(
      handle, mode, CUDNN_BATCHNORM_OPS_BN, alpha, beta, x_desc, x, nullptr, nullptr, y_desc, y,
      features, scale, bias, weight, running_mean, running_variance, epsilon, saved_mean,
      saved_inverse, nullptr, nullptr, 0, nullptr, 0);
}

cudnnStatus_t cudnnBatchNormalizationBackward(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, const void* data_alpha, const void* data_beta,
    const void* parameter_alpha, const void* parameter_beta, cudnnTensorDescriptor_t x_desc,
    const void* x, cudnnTensorDescriptor_t dy_desc, const void* dy, cudnnTensorDescriptor_t dx_desc,
    void* dx, cudnnTensorDescriptor_t features, const void* scale, void* d_scale, void* d_bias,
    double epsilon, const void* saved_mean, const void* saved_inverse) {
  return cudnnBatchNormalizationBackwardEx(
      handle, mode, CUDNN_BATCHNORM_OPS_BN, data_alpha, data_beta, parameter_alpha, parameter_beta,
      x_desc, x, nullptr, nullptr, dy_desc, dy, nullptr, nullptr, dx_desc, dx, features, scale,
      nullptr, d_scale, d_bias, epsilon, saved_mean, saved_inverse, nullptr, nullptr, 0, nullptr,
      0);
}

}  // extern "C"

}  // namespace gpuwire::cpu::dnn
