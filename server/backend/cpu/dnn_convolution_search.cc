// cuDNN's searches for the fastest algorithm. All are the same here, so one run times them all.

#include <chrono>
#include <memory>
#include <optional>

#include "server/backend/cpu/dnn_convolution.h"

namespace gpuwire::cpu::dnn {
namespace {

using Operands = std::array<const void*, 3>;  // x, w and y.

cudnnStatus_t Finish(const cudnnContext& context) {
  if (cudaStreamSynchronize(context.stream) == cudaSuccess) return CUDNN_STATUS_SUCCESS;
  return Fail(CUDNN_STATUS_EXECUTION_FAILED, "the handle's stream has failed");
}

cudnnStatus_t Time(cudnnHandle_t handle, Direction direction, const Descriptors& given,
                   const Operands& data, float& milliseconds) {
  const double one = 1;
  const float single_one = 1;
  const double zero = 0;  // As a float too.
  const void* const alpha =
      given.x->type == CUDNN_DATA_DOUBLE ? static_cast<const void*>(&one) : &single_one;
  GPUWIRE_CPU_TRY(Finish(*handle));
  const auto start = std::chrono::steady_clock::now();
  GPUWIRE_CPU_TRY(Compute(handle, direction, 0, given, alpha, &zero, data[0], data[1], data[2]));
  GPUWIRE_CPU_TRY(Finish(*handle));
  milliseconds =
      std::chrono::duration<float, std::milli>(std::chrono::steady_clock::now() - start).count();
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t TimeInOwnMemory(cudnnHandle_t handle, Direction direction, const Descriptors& given,
                              float& milliseconds) {
  const size_t x_size = given.x->bytes;
  const size_t w_size = given.w->bytes;
  void* memory = nullptr;
  if (cudaMalloc(&memory, x_size + w_size + given.y->bytes) != cudaSuccess) {
    return Fail(CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED,
                "there is no memory for the search's tensors");
  }
  const std::unique_ptr<char, decltype(&cudaFree)> x(static_cast<char*>(memory), cudaFree);
  return Time(handle, direction, given, {x.get(), x.get() + x_size, x.get() + x_size + w_size},
              milliseconds);
}

// As in cuDNN, descriptors that do not go together fail each algorithm and not the search.
template <typename Perf>
cudnnStatus_t Search(cudnnHandle_t handle, Direction direction, const Descriptors& given,
                     const std::optional<Operands>& data, int requested, int* returned,
                     Perf* results) {
  return Given({handle, given.settings, given.x, given.w, given.y, returned, results}, [&] {
    if (given.x->rank == 0 || given.w->rank == 0 || given.y->rank == 0)
      return BadParam("a descriptor is unset");
    if (requested < 1) return BadParam("the requested count is not positive");
    Convolution convolution;
    const cudnnStatus_t support = Plan(handle, direction, 0, given, convolution);
    float milliseconds = kNotMeasured;
    if (support == CUDNN_STATUS_SUCCESS) {
      GPUWIRE_CPU_TRY(data ? Time(handle, direction, given, *data, milliseconds)
                           : TimeInOwnMemory(handle, direction, given, milliseconds));
    }
    *returned = Offer(direction, support, milliseconds, requested, results);
    return CUDNN_STATUS_SUCCESS;
  });
}

}  // namespace

extern "C" {

cudnnStatus_t cudnnFindConvolutionForwardAlgorithm(cudnnHandle_t handle, cudnnTensorDescriptor_t x,
                                                   cudnnFilterDescriptor_t w,
                                                   cudnnConvolutionDescriptor_t settings,
                                                   cudnnTensorDescriptor_t y, int requested,
                                                   int* returned,
                                                   cudnnConvolutionFwdAlgoPerf_t* results) {
  return Search(handle, Direction::kForward, {settings, x, w, y}, {}, requested, returned, results);
}

cudnnStatus_t cudnnFindConvolutionForwardAlgorithmEx(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x_desc, const void* x,
    cudnnFilterDescriptor_t w_desc, const void* w, cudnnConvolutionDescriptor_t settings,
    cudnnTensorDescriptor_t y_desc, void* y, int requested, int* returned,
    cudnnConvolutionFwdAlgoPerf_t* results, void* /*workspace*/, size_t /*workspace_size*/) {
  return Search(handle, Direction::kForward, {settings, x_desc, w_desc, y_desc}, Operands{x, w, y},
                requested, returned, results);
}

cudnnStatus_t cudnnFindConvolutionBackwardDataAlgorithm(
    cudnnHandle_t handle, cudnnFilterDescriptor_t w, cudnnTensorDescriptor_t dy,
    cudnnConvolutionDescriptor_t settings, cudnnTensorDescriptor_t dx, int requested, int* returned,
    cudnnConvolutionBwdDataAlgoPerf_t* results) {
  return Search(handle, Direction::kBackwardData, {settings, dx, w, dy}, {}, requested, returned,
                results);
}

cudnnStatus_t cudnnFindConvolutionBackwardDataAlgorithmEx(
    cudnnHandle_t handle, cudnnFilterDescriptor_t w_desc, const void* w,
    cudnnTensorDescriptor_t dy_desc, const void* dy, cudnnConvolutionDescriptor_t settings,
    cudnnTensorDescriptor_t dx_desc, void* dx, int requested, int* returned,
    cudnnConvolutionBwdDataAlgoPerf_t* results, void* /*workspace*/, size_t /*workspace_size*/) {
  return Search(handle, Direction::kBackwardData, {settings, dx_desc, w_desc, dy_desc},
                Operands{dx, w, dy}, requested, returned, results);
}

cudnnStatus_t cudnnFindConvolutionBackwardFilterAlgorithm(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x, cudnnTensorDescriptor_t dy,
    cudnnConvolutionDescriptor_t settings, cudnnFilterDescriptor_t dw, int requested, int* returned,
    cudnnConvolutionBwdFilterAlgoPerf_t* results) {
  return Search(handle, Direction::kBackwardFilter, {settings, x, dw, dy}, {}, requested, returned,
                results);
}

cudnnStatus_t cudnnFindConvolutionBackwardFilterAlgorithmEx(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x_desc, const void* x,
    cudnnTensorDescriptor_t dy_desc, const void* dy, cudnnConvolutionDescriptor_t settings,
    cudnnFilterDescriptor_t dw_desc, void* dw, int requested, int* returned,
    cudnnConvolutionBwdFilterAlgoPerf_t* results, void* /*workspace*/, size_t /*workspace_size*/) {
  return Search(handle, Direction::kBackwardFilter, {settings, x_desc, dw_desc, dy_desc},
                Operands{x, dw, dy}, requested, returned, results);
}

}  // extern "C"

}  // namespace gpuwire::cpu::dnn
