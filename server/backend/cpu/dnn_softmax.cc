// cuDNN's softmax. The fast algorithm is computed as the accurate one.

#include <algorithm>
#include <cmath>
#include <limits>

#include "server/backend/cpu/dnn.h"

namespace gpuwire::cpu::dnn {
namespace {

// Splits a tensor into groups of elements that are normalised together.
struct Groups {
  cudnnSoftmaxMode_t mode;

  // The first element of each group.
  [[nodiscard]] Layout Starts(Layout tensor) const {
    if (mode == CUDNN_SOFTMAX_MODE_CHANNEL) {
      tensor.dims[1] = 1;
      return tensor;
    }
    return {1, {tensor.dims[0]}, {tensor.strides[0]}};
  }

  // The elements of one group, relative to its first.
  [[nodiscard]] Layout Members(Layout tensor) const {
    if (mode == CUDNN_SOFTMAX_MODE_CHANNEL) return {1, {tensor.dims[1]}, {tensor.strides[1]}};
    tensor.dims[0] = 1;
    return tensor;
  }
};

template <typename T>
void Forward(Blend<T> blend, bool logarithmic, Groups groups, const Tensor& x, const Tensor& y) {
  const auto normalise = [&](int64_t x_start, int64_t y_start) {
    const T* const in = x.data<T>() + x_start;
    T* const out = y.data<T>() + y_start;
    T peak = std::numeric_limits<T>::lowest();
    ForEachElement([&](int64_t at) { peak = std::max(peak, in[at]); }, groups.Members(x));
    double sum = 0;
    ForEachElement([&](int64_t at) { sum += std::exp(in[at] - peak); }, groups.Members(x));
    const auto total = static_cast<T>(logarithmic ? std::log(sum) : sum);
    const auto store = [&](int64_t at, int64_t y_at) {
      const T shifted = in[at] - peak;
      blend.Store(logarithmic ? shifted - total : std::exp(shifted) / total, out[y_at]);
    };
    ForEachElement(store, groups.Members(x), groups.Members(y));
  };
  ForEachElement(normalise, groups.Starts(x), y);
}

template <typename T>
void Backward(Blend<T> blend, bool logarithmic, Groups groups, const Tensor& y, const Tensor& dy,
              const Tensor& dx) {
  const auto differentiate = [&](int64_t y_start, int64_t dy_start, int64_t dx_start) {
    const T* const values = y.data<T>() + y_start;
    const T* const in = dy.data<T>() + dy_start;
    T* const out = dx.data<T>() + dx_start;
    double sum = 0;
    const auto add = [&](int64_t at, int64_t dy_at) {
      sum += logarithmic ? in[dy_at] : in[dy_at] * values[at];
    };
    ForEachElement(add, groups.Members(y), groups.Members(dy));
    const auto total = static_cast<T>(sum);
    const auto store = [&](int64_t at, int64_t dy_at, int64_t dx_at) {
      blend.Store(
          logarithmic ? in[dy_at] - std::exp(values[at]) * total : values[at] * (in[dy_at] - total),
          out[dx_at]);
    };
    ForEachElement(store, groups.Members(y), groups.Members(dy), groups.Members(dx));
  };
  ForEachElement(differentiate, groups.Starts(y), dy, dx);
}

cudnnStatus_t CheckOptions(cudnnSoftmaxAlgorithm_t algorithm, cudnnSoftmaxMode_t mode) {
  if (!IsUpTo(algorithm, CUDNN_SOFTMAX_LOG)) return BadParam("unknown softmax algorithm");
  if (!IsUpTo(mode, CUDNN_SOFTMAX_MODE_CHANNEL)) return BadParam("unknown softmax mode");
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace

extern "C" {

cudnnStatus_t cudnnSoftmaxForward(cudnnHandle_t handle, cudnnSoftmaxAlgorithm_t algorithm,
                                  cudnnSoftmaxMode_t mode, const void* alpha,
                                  cudnnTensorDescriptor_t x_desc, const void* x_data,
                                  const void* beta, cudnnTensorDescriptor_t y_desc, void* y_data) {
  return Given({handle, alpha, x_desc, beta, y_desc}, [&] {
    const Tensor x{*x_desc, x_data};
    const Tensor y{*y_desc, y_data};
    GPUWIRE_CPU_TRY(CheckOptions(algorithm, mode));
    GPUWIRE_CPU_TRY(CheckAlike({x, y}));
    return Launch(*handle, alpha, beta, {x, y}, [=](auto blend) {
      Forward(blend, algorithm == CUDNN_SOFTMAX_LOG, Groups{mode}, x, y);
    });
  });
}

cudnnStatus_t cudnnSoftmaxBackward(cudnnHandle_t handle, cudnnSoftmaxAlgorithm_t algorithm,
                                   cudnnSoftmaxMode_t mode, const void* alpha,
                                   cudnnTensorDescriptor_t y_desc, const void* y_data,
                                   cudnnTensorDescriptor_t dy_desc, const void* dy_data,
                                   const void* beta, cudnnTensorDescriptor_t dx_desc,
                                   void* dx_data) {
  return Given({handle, alpha, y_desc, dy_desc, beta, dx_desc}, [&] {
    const Tensor y{*y_desc, y_data};
    const Tensor dy{*dy_desc, dy_data};
    const Tensor dx{*dx_desc, dx_data};
    GPUWIRE_CPU_TRY(CheckOptions(algorithm, mode));
    GPUWIRE_CPU_TRY(CheckAlike({y, dy, dx}));
    return Launch(*handle, alpha, beta, {y, dy, dx}, [=](auto blend) {
      Backward(blend, algorithm == CUDNN_SOFTMAX_LOG, Groups{mode}, y, dy, dx);
    });
  });
}

}  // extern "C"

}  // namespace gpuwire::cpu::dnn
