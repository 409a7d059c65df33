// cuDNN's activation descriptor and functions.

#include <algorithm>
#include <cmath>

#include "server/backend/cpu/dnn.h"

namespace gpuwire::cpu::dnn {
namespace {

template <typename T>
T Sigmoid(T x) {
  return 1 / (1 + std::exp(-x));
}

template <typename T>
T Activate(const cudnnActivationStruct& activation, T x) {
  const auto coefficient = static_cast<T>(activation.coefficient);
  const bool keeps_nan = activation.nan == CUDNN_PROPAGATE_NAN;
  const T rectified = x > 0 || (keeps_nan && std::isnan(x)) ? x : 0;
  switch (activation.mode) {
    case CUDNN_ACTIVATION_RELU:
      return rectified;
    case CUDNN_ACTIVATION_CLIPPED_RELU:
      return std::min(rectified, coefficient);
    case CUDNN_ACTIVATION_SIGMOID:
      return Sigmoid(x);
    case CUDNN_ACTIVATION_TANH:
      return std::tanh(x);
    case CUDNN_ACTIVATION_ELU:
      return x > 0 ? x : coefficient * std::expm1(x);
    default:
      return x * Sigmoid(static_cast<T>(activation.swish_beta) * x);
  }
}

// cuDNN finds these modes' slope from the output y, and the others' from the input x.
bool SlopeFollowsOutput(cudnnActivationMode_t mode) {
  return mode == CUDNN_ACTIVATION_SIGMOID || mode == CUDNN_ACTIVATION_TANH ||
         mode == CUDNN_ACTIVATION_ELU;
}

// dx, for a `value` of x or y as above.
template <typename T>
T Gradient(const cudnnActivationStruct& activation, T value, T dy) {
  const auto coefficient = static_cast<T>(activation.coefficient);
  switch (activation.mode) {
    case CUDNN_ACTIVATION_RELU:
      return value > 0 ? dy : 0;
    case CUDNN_ACTIVATION_CLIPPED_RELU:
      return value > 0 && value <= coefficient ? dy : 0;
    case CUDNN_ACTIVATION_SIGMOID:
      return dy * value * (1 - value);
    case CUDNN_ACTIVATION_TANH:
      return dy * (1 - value * value);
    case CUDNN_ACTIVATION_ELU:
      return value >= 0 ? dy : dy * (value + coefficient);
    default: {
      const T scaled = static_cast<T>(activation.swish_beta) * value;
      const T gate = Sigmoid(scaled);
      return dy * gate * (1 + scaled * (1 - gate));
    }
  }
}

cudnnStatus_t CheckCall(const cudnnActivationStruct& activation, const Tensor& input,
                        const Tensor& output) {
  if (activation.mode == CUDNN_ACTIVATION_IDENTITY) {
    return BadParam("the activation descriptor is unset, or its mode is the identity");
  }
  if (input.address == output.address && input.strides != output.strides) {
    return BadParam("an activation in place needs equal strides");
  }
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace

extern "C" {

cudnnStatus_t cudnnCreateActivationDescriptor(cudnnActivationDescriptor_t* desc) {
  return Create(desc);
}

cudnnStatus_t cudnnDestroyActivationDescriptor(cudnnActivationDescriptor_t desc) {
  return Destroy(desc);
}

cudnnStatus_t cudnnSetActivationDescriptor(cudnnActivationDescriptor_t desc,
                                           cudnnActivationMode_t mode, cudnnNanPropagation_t nan,
                                           double coefficient) {
  return Given({desc}, [&] {
    if (!IsUpTo(mode, CUDNN_ACTIVATION_SWISH)) return BadParam("unknown activation mode");
    if (!IsUpTo(nan, CUDNN_PROPAGATE_NAN)) return BadParam("unknown NaN propagation");
    return Answer<cudnnStatus_t>(desc, {mode, nan, coefficient, desc->swish_beta});
  });
}

cudnnStatus_t cudnnGetActivationDescriptor(cudnnActivationDescriptor_t desc,
                                           cudnnActivationMode_t* mode, cudnnNanPropagation_t* nan,
                                           double* coefficient) {
  return Given({desc, mode, nan, coefficient}, [&] {
    *mode = desc->mode;
    *nan = desc->nan;
    *coefficient = desc->coefficient;
    return CUDNN_STATUS_SUCCESS;
  });
}

cudnnStatus_t cudnnSetActivationDescriptorSwishBeta(cudnnActivationDescriptor_t desc, double beta) {
  return Given({desc}, [&] { return Answer<cudnnStatus_t>(&desc->swish_beta, beta); });
}

cudnnStatus_t cudnnGetActivationDescriptorSwishBeta(cudnnActivationDescriptor_t desc,
                                                    double* beta) {
  return GetMember(desc, &cudnnActivationStruct::swish_beta, beta);
}

cudnnStatus_t cudnnActivationForward(cudnnHandle_t handle, cudnnActivationDescriptor_t desc,
                                     const void* alpha, cudnnTensorDescriptor_t x_desc,
                                     const void* x_data, const void* beta,
                                     cudnnTensorDescriptor_t y_desc, void* y_data) {
  return Given({handle, desc, alpha, x_desc, beta, y_desc}, [&] {
    const cudnnActivationStruct activation = *desc;
    const Tensor x{*x_desc, x_data};
    const Tensor y{*y_desc, y_data};
    GPUWIRE_CPU_TRY(CheckCall(activation, x, y));
    GPUWIRE_CPU_TRY(CheckAlike({x, y}));
    return Launch(*handle, alpha, beta, {x, y}, [=]<typename T>(Blend<T> blend) {
      const auto activate = [&](int64_t x_at, int64_t y_at) {
        blend.Store(Activate(activation, x.data<T>()[x_at]), y.data<T>()[y_at]);
      };
      ForEachElement(activate, x, y);
    });
  });
}

cudnnStatus_t cudnnActivationBackward(cudnnHandle_t handle, cudnnActivationDescriptor_t desc,
                                      const void* alpha, cudnnTensorDescriptor_t y_desc,
                                      const void* y_data, cudnnTensorDescriptor_t dy_desc,
                                      const void* dy_data, cudnnTensorDescriptor_t x_desc,
                                      const void* x_data, const void* beta,
                                      cudnnTensorDescriptor_t dx_desc, void* dx_data) {
  return Given({handle, desc, alpha, dy_desc, beta, dx_desc}, [&] {
    const cudnnActivationStruct activation = *desc;
    const bool from_y = SlopeFollowsOutput(activation.mode);
    const cudnnTensorStruct* const source_desc = from_y ? y_desc : x_desc;
    if (source_desc == nullptr) return BadParam("the descriptor of x or y is null");
    const Tensor source{*source_desc, from_y ? y_data : x_data};
    const Tensor dy{*dy_desc, dy_data};
    const Tensor dx{*dx_desc, dx_data};
    GPUWIRE_CPU_TRY(CheckCall(activation, dy, dx));
    GPUWIRE_CPU_TRY(CheckAlike({source, dy, dx}, CUDNN_STATUS_NOT_SUPPORTED));
    return Launch(*handle, alpha, beta, {source, dy, dx}, [=]<typename T>(Blend<T> blend) {
      const auto differentiate = [&](int64_t at, int64_t dy_at, int64_t dx_at) {
        blend.Store(Gradient(activation, source.data<T>()[at], dy.data<T>()[dy_at]),
                    dx.data<T>()[dx_at]);
      };
      ForEachElement(differentiate, source, dy, dx);
    });
  });
}

}  // extern "C"

}  // namespace gpuwire::cpu::dnn
