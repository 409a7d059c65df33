// cuDNN divides by some of a descriptor's settings without looking at them, which would end the
// worker. They are read back here, since a setter that fails may have stored them all the same.

#include <algorithm>
#include <array>
#include <climits>

#include "common/cuda_api.h"
#include "server/worker/invocation.h"

namespace gpuwire::worker {
namespace {

using Numbers = std::array<int, CUDNN_DIM_MAX>;

#define GPUWIRE_BACKEND(function) \
  reinterpret_cast<decltype(&(function))>(invocation.session().backend.Find(#function))

template <typename Descriptor>
Descriptor Native(const Invocation& invocation, std::string_view field) {
  return static_cast<Descriptor>(invocation.native(invocation.operation().Find(field)));
}

// A product that wraps around to zero becomes a divisor.
template <typename Array>
bool ProductFits(const Array& folds) {
  double product = 1;
  for (const auto fold : folds) product *= std::max<double>(fold, 1);
  return product <= INT_MAX;
}

// Runs a call that takes the first two strides of `conv_desc` for granted.
Outcome RunWithStrides(Invocation& invocation) {
  auto* const desc = Native<cudnnConvolutionDescriptor_t>(invocation, "conv_desc");
  int rank = 0;
  Numbers padding{}, strides{}, dilation{};
  cudnnConvolutionMode_t mode{};
  cudnnDataType_t type{};
  if (const auto get = GPUWIRE_BACKEND(cudnnGetConvolutionNdDescriptor)) {
    get(desc, 2, &rank, padding.data(), strides.data(), dilation.data(), &mode, &type);
  }
  if (strides[0] < 1 || strides[1] < 1) {
    return invocation.Refuse(
        wire::Failure::kInvalidValue,
        "the convolution's descriptor is null, unset or not of two dimensions");
  }
  if (!ProductFits(strides)) {
    return invocation.Refuse(wire::Failure::kNotSupported,
                             "the product of the strides is 2^31 or more");
  }
  return RunFunction(invocation);
}

}  // namespace

Outcome HandleGetFoldedConvBackwardDataDescriptors(Invocation& invocation) {
  return RunWithStrides(invocation);
}

Outcome HandleIm2Col(Invocation& invocation) {
  cudnnDataType_t type{};
  cudnnTensorFormat_t format{};
  int k = 0, c = 0, h = 0, w = 0;
  if (const auto get = GPUWIRE_BACKEND(cudnnGetFilter4dDescriptor)) {
    get(Native<cudnnFilterDescriptor_t>(invocation, "w_desc"), &type, &format, &k, &c, &h, &w);
  }
  if (std::min({k, c, h, w}) < 1) {
    return invocation.Refuse(wire::Failure::kInvalidValue,
                             "the filter's descriptor is unset or not of four dimensions");
  }
  if (!ProductFits(std::array{c, h, w})) {
    return invocation.Refuse(wire::Failure::kNotSupported, "a filter has 2^31 weights or more");
  }
  return RunWithStrides(invocation);
}

// Folds from earlier calls count too, so the check comes afterwards.
Outcome HandleSetTensorTransformDescriptor(Invocation& invocation) {
  Outcome outcome = RunFunction(invocation);
  const auto get = GPUWIRE_BACKEND(cudnnGetTensorTransformDescriptor);
  if (!outcome.ok() || get == nullptr) return outcome;
  auto* const desc = Native<cudnnTensorTransformDescriptor_t>(invocation, "transform_desc");
  cudnnTensorFormat_t format{};
  Numbers before{}, after{};
  std::array<uint32_t, CUDNN_DIM_MAX> folds{};
  cudnnFoldingDirection_t direction{};
  get(desc, CUDNN_DIM_MAX, &format, before.data(), after.data(), folds.data(), &direction);
  if (ProductFits(folds)) return outcome;
  folds = {};
  GPUWIRE_BACKEND(cudnnSetTensorTransformDescriptor)(desc, CUDNN_DIM_MAX, format, nullptr, nullptr,
                                                     folds.data(), direction);
  return invocation.Refuse(wire::Failure::kNotSupported,
                           "the product of the folds is 2^31 or more");
}

}  // namespace gpuwire::worker
