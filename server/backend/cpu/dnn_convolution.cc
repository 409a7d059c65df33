// cuDNN's convolutions and their queries. Every algorithm that cuDNN implements is accepted, and
// all are computed the same way: deterministically, and without the caller's workspace.

#include "server/backend/cpu/dnn_convolution.h"

#include <algorithm>
#include <climits>

namespace gpuwire::cpu::dnn {
namespace {

cudnnStatus_t CheckShapes(const Convolution& convolution, const cudnnFilterStruct& filter) {
  Dims expected{};
  GPUWIRE_CPU_TRY(
      ConvolvedDims(convolution.settings, convolution.x, filter, filter.rank, expected));
  if (convolution.y.dims != expected) {
    return BadParam(
        "y's dimensions are not those that cudnnGetConvolutionNdForwardOutputDim gives");
  }
  if (filter.dims[0] % convolution.settings.groups != 0) {
    return BadParam("the filters do not divide into the groups");
  }
  for (const Tensor& tensor : {convolution.x, convolution.y}) {
    if (std::ranges::min(tensor.strides) < 0) return BadParam("a stride is negative");
    if (Count(tensor.rank, tensor.dims) > tensor.span) return BadParam("a tensor overlaps itself");
  }
  return CUDNN_STATUS_SUCCESS;
}

// Completes a convolution of sound shapes with its filter, if the backend can compute it.
cudnnStatus_t AddFilter(const cudnnFilterStruct& filter, Convolution& convolution) {
  const cudnnDataType_t type = convolution.settings.compute_type;
  if (convolution.x.type != type || filter.type != type || convolution.y.type != type) {
    return NotSupported("the tensors, the filter and the compute type are not all float or double");
  }
  if (filter.rank != 4 && filter.rank != 5) return NotSupported("convolution is 2-D or 3-D only");
  GPUWIRE_CPU_TRY(CheckComputable({convolution.x, convolution.y}));
  if (Count(filter.rank, filter.dims) > INT_MAX) {
    return NotSupported("the filter has 2^31 elements or more");
  }
  return AsTensor(filter, convolution.w);
}

// Runs body(convolution, whether it can be computed) if the descriptors go together.
template <typename Body>
cudnnStatus_t WithShapes(cudnnHandle_t handle, const Descriptors& given, const Body& body) {
  return Given({handle, given.settings, given.x, given.w, given.y}, [&] {
    Convolution convolution{*given.settings, {*given.x}, {}, {*given.y}};
    const cudnnFilterStruct filter = *given.w;
    GPUWIRE_CPU_TRY(CheckShapes(convolution, filter));
    return body(convolution, AddFilter(filter, convolution));
  });
}

cudnnStatus_t MaxCount(cudnnHandle_t handle, Direction direction, int* count) {
  return Given({handle}, [&] { return Answer<cudnnStatus_t>(count, AlgorithmCount(direction)); });
}

cudnnStatus_t WorkspaceSize(cudnnHandle_t handle, Direction direction, int algorithm,
                            const Descriptors& given, size_t* size) {
  Convolution convolution;
  GPUWIRE_CPU_TRY(Plan(handle, direction, algorithm, given, convolution));
  return Answer<cudnnStatus_t>(size, 0);
}

template <typename Perf>
cudnnStatus_t ListAlgorithms(cudnnHandle_t handle, Direction direction, const Descriptors& given,
                             int requested, int* returned, Perf* results) {
  return WithShapes(handle, given, [&](const Convolution&, cudnnStatus_t support) {
    if (requested < 0) return BadParam("the requested count is negative");
    if (results == nullptr && requested > 0) return BadParam("the array for the results is null");
    const int count = Offer(direction, support, kNotMeasured, requested, results);
    if (returned != nullptr) *returned = count;
    return CUDNN_STATUS_SUCCESS;
  });
}

}  // namespace

int AlgorithmCount(Direction direction) {
  if (direction == Direction::kForward) return CUDNN_CONVOLUTION_FWD_ALGO_COUNT;
  if (direction == Direction::kBackwardData) return CUDNN_CONVOLUTION_BWD_DATA_ALGO_COUNT;
  return CUDNN_CONVOLUTION_BWD_FILTER_ALGO_COUNT;
}

bool IsImplemented(Direction direction, int algorithm) {
  return algorithm >= 0 && algorithm < AlgorithmCount(direction) &&
         (direction != Direction::kForward || algorithm != CUDNN_CONVOLUTION_FWD_ALGO_DIRECT) &&
         (direction != Direction::kBackwardFilter ||
          algorithm != CUDNN_CONVOLUTION_BWD_FILTER_ALGO_WINOGRAD);
}

cudnnStatus_t Plan(cudnnHandle_t handle, Direction direction, int algorithm,
                   const Descriptors& given, Convolution& convolution) {
  return WithShapes(handle, given, [&](const Convolution& checked, cudnnStatus_t support) {
    GPUWIRE_CPU_TRY(support);
    if (!IsImplemented(direction, algorithm)) return NotSupported("cuDNN has no such algorithm");
    return Answer<cudnnStatus_t>(&convolution, checked);
  });
}

cudnnStatus_t Compute(cudnnHandle_t handle, Direction direction, int algorithm,
                      const Descriptors& given, const void* alpha, const void* beta, const void* x,
                      const void* w, const void* y) {
  return Given({alpha, beta}, [&] {
    Convolution convolution;
    GPUWIRE_CPU_TRY(Plan(handle, direction, algorithm, given, convolution));
    convolution.x.address = x;
    convolution.w.address = w;
    convolution.y.address = y;
    return Launch(*handle, alpha, beta, {convolution.x, convolution.w, convolution.y},
                  [=](auto blend) { Convolve(direction, convolution, blend); });
  });
}

extern "C" {

cudnnStatus_t cudnnGetConvolutionForwardAlgorithmMaxCount(cudnnHandle_t handle, int* count) {
  return MaxCount(handle, Direction::kForward, count);
}

cudnnStatus_t cudnnGetConvolutionBackwardDataAlgorithmMaxCount(cudnnHandle_t handle, int* count) {
  return MaxCount(handle, Direction::kBackwardData, count);
}

cudnnStatus_t cudnnGetConvolutionBackwardFilterAlgorithmMaxCount(cudnnHandle_t handle, int* count) {
  return MaxCount(handle, Direction::kBackwardFilter, count);
}

cudnnStatus_t cudnnGetConvolutionForwardAlgorithm_v7(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x, cudnnFilterDescriptor_t w,
    cudnnConvolutionDescriptor_t settings, cudnnTensorDescriptor_t y, int requested, int* returned,
    cudnnConvolutionFwdAlgoPerf_t* results) {
  return ListAlgorithms(handle, Direction::kForward, {settings, x, w, y}, requested, returned,
                        results);
}

cudnnStatus_t cudnnGetConvolutionBackwardDataAlgorithm_v7(
    cudnnHandle_t handle, cudnnFilterDescriptor_t w, cudnnTensorDescriptor_t dy,
    cudnnConvolutionDescriptor_t settings, cudnnTensorDescriptor_t dx, int requested, int* returned,
    cudnnConvolutionBwdDataAlgoPerf_t* results) {
  return ListAlgorithms(handle, Direction::kBackwardData, {settings, dx, w, dy}, requested,
                        returned, results);
}

cudnnStatus_t cudnnGetConvolutionBackwardFilterAlgorithm_v7(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x, cudnnTensorDescriptor_t dy,
    cudnnConvolutionDescriptor_t settings, cudnnFilterDescriptor_t dw, int requested, int* returned,
    cudnnConvolutionBwdFilterAlgoPerf_t* results) {
  return ListAlgorithms(handle, Direction::kBackwardFilter, {settings, x, dw, dy}, requested,
                        returned, results);
}

cudnnStatus_t cudnnGetConvolutionForwardWorkspaceSize(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x, cudnnFilterDescriptor_t w,
    cudnnConvolutionDescriptor_t settings, cudnnTensorDescriptor_t y,
    cudnnConvolutionFwdAlgo_t algorithm, size_t* size) {
  return WorkspaceSize(handle, Direction::kForward, algorithm, {settings, x, w, y}, size);
}

cudnnStatus_t cudnnGetConvolutionBackwardDataWorkspaceSize(
    cudnnHandle_t handle, cudnnFilterDescriptor_t w, cudnnTensorDescriptor_t dy,
    cudnnConvolutionDescriptor_t settings, cudnnTensorDescriptor_t dx,
    cudnnConvolutionBwdDataAlgo_t algorithm, size_t* size) {
  return WorkspaceSize(handle, Direction::kBackwardData, algorithm, {settings, dx, w, dy}, size);
}

cudnnStatus_t cudnnGetConvolutionBackwardFilterWorkspaceSize(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x, cudnnTensorDescriptor_t dy,
    cudnnConvolutionDescriptor_t settings, cudnnFilterDescriptor_t dw,
    cudnnConvolutionBwdFilterAlgo_t algorithm, size_t* size) {
  return WorkspaceSize(handle, Direction::kBackwardFilter, algorithm, {settings, x, dw, dy}, size);
}

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void* alpha,
                                      cudnnTensorDescriptor_t x_desc, const void* x,
                                      cudnnFilterDescriptor_t w_desc, const void* w,
                                      cudnnConvolutionDescriptor_t settings,
                                      cudnnConvolutionFwdAlgo_t algorithm, void* /*workspace*/,
                                      size_t /*workspace_size*/, const void* beta,
                                      cudnnTensorDescriptor_t y_desc, void* y) {
  return Compute(handle, Direction::kForward, algorithm, {settings, x_desc, w_desc, y_desc}, alpha,
                 beta, x, w, y);
}

cudnnStatus_t cudnnConvolutionBackwardData(
    cudnnHandle_t handle, const void* alpha, cudnnFilterDescriptor_t w_desc, const void* w,
    cudnnTensorDescriptor_t dy_desc, const void* dy, cudnnConvolutionDescriptor_t settings,
    cudnnConvolutionBwdDataAlgo_t algorithm, void* /*workspace*/, size_t /*workspace_size*/,
    const void* beta, cudnnTensorDescriptor_t dx_desc, void* dx) {
  return Compute(handle, Direction::kBackwardData, algorithm, {settings, dx_desc, w_desc, dy_desc},
                 alpha, beta, dx, w, dy);
}

cudnnStatus_t cudnnConvolutionBackwardFilter(
    cudnnHandle_t handle, const void* alpha, cudnnTensorDescriptor_t x_desc, const void* x,
    cudnnTensorDescriptor_t dy_desc, const void* dy, cudnnConvolutionDescriptor_t settings,
    cudnnConvolutionBwdFilterAlgo_t algorithm, void* /*workspace*/, size_t /*workspace_size*/,
    const void* beta, cudnnFilterDescriptor_t dw_desc, void* dw) {
  return Compute(handle, Direction::kBackwardFilter, algorithm,
                 {settings, x_desc, dw_desc, dy_desc}, alpha, beta, x, dw, dy);
}

}  // extern "C"

}  // namespace gpuwire::cpu::dnn
