// Convolution with a residual, a bias and an activation in one call.

#include <cmath>

#include "server/backend/cpu/dnn_convolution.h"

namespace gpuwire::cpu::dnn {
namespace {

// Makes `bias` repeat over y.
cudnnStatus_t CheckAddends(const Tensor& y, const Tensor& z, Tensor& bias) {
  if (z.rank != y.rank || bias.rank != y.rank)
    return BadParam("a descriptor is unset, or the tensors differ in rank");
  if (z.type != y.type || z.dims != y.dims || !StepAlike(y, z))
    return Fail(CUDNN_STATUS_NOT_SUPPORTED_SHAPE, "the descriptors of z and y differ");
  if (bias.dims[1] != y.dims[1] || Count(bias.rank, bias.dims) != y.dims[1]) {
    return Fail(CUDNN_STATUS_NOT_SUPPORTED_SHAPE,
                "the bias does not have exactly one element for each channel of y");
  }
  if (bias.type != y.type)
    return Fail(CUDNN_STATUS_NOT_SUPPORTED_DATA_TYPE, "the bias and y differ in data type");
  return Broadcast(y, bias);
}

}  // namespace

extern "C" cudnnStatus_t cudnnConvolutionBiasActivationForward(
    cudnnHandle_t handle, const void* alpha1, cudnnTensorDescriptor_t x_desc, const void* x,
    cudnnFilterDescriptor_t w_desc, const void* w, cudnnConvolutionDescriptor_t settings,
    cudnnConvolutionFwdAlgo_t algorithm, void* /*workspace*/, size_t /*workspace_size*/,
    const void* alpha2, cudnnTensorDescriptor_t z_desc, const void* z_data,
    cudnnTensorDescriptor_t bias_desc, const void* bias_data,
    cudnnActivationDescriptor_t activation_desc, cudnnTensorDescriptor_t y_desc, void* y_data) {
  return Given({alpha1, alpha2, z_desc, bias_desc, activation_desc}, [&] {
    Convolution convolution;
    GPUWIRE_CPU_TRY(Plan(handle, Direction::kForward, algorithm, {settings, x_desc, w_desc, y_desc},
                         convolution));
    convolution.x.address = x;
    convolution.w.address = w;
    convolution.y.address = y_data;
    const Tensor y = convolution.y;
    const Tensor z{*z_desc, z_data};
    Tensor bias{*bias_desc, bias_data};
    GPUWIRE_CPU_TRY(CheckAddends(y, z, bias));
    const bool rectifies = activation_desc->mode == CUDNN_ACTIVATION_RELU;
    const bool keeps_nan = activation_desc->nan == CUDNN_PROPAGATE_NAN;
    if (!rectifies && activation_desc->mode != CUDNN_ACTIVATION_IDENTITY) {
      return NotSupported("the activation is neither ReLU nor the identity");
    }
    const auto kernel = [=]<typename T>(Blend<T> factors) {
      T* const result = y.data<T>();
      const auto start = [&](int64_t at, int64_t bias_at) {
        result[at] =
            bias.data<T>()[bias_at] + (factors.beta == 0 ? 0 : factors.beta * z.data<T>()[at]);
      };
      const auto rectify = [&](int64_t at) {
        if (result[at] < 0 || (!keeps_nan && std::isnan(result[at]))) result[at] = 0;
      };
      ForEachElement(start, y, bias);
      Convolve(Direction::kForward, convolution, Blend<T>{factors.alpha, 1});
      if (rectifies) ForEachElement(rectify, y);
    };
    return Launch(*handle, alpha1, alpha2, {y, convolution.x, convolution.w, z, bias}, kernel);
  });
}

}  // namespace gpuwire::cpu::dnn
