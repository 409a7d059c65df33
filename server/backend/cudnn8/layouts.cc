#include "server/backend/cudnn8/layouts.h"

#include <algorithm>
#include <cstdint>

namespace gpuwire::cudnn8 {

cudnnStatus_t Box::ReadFrom(cudnnTensorDescriptor_t tensor) {
  RETURN_IF_FAILED(Require(tensor));
  int rank = 0;
  std::array<int, CUDNN_DIM_MAX> sizes = {};
  std::array<int, CUDNN_DIM_MAX> strides = {};
  RETURN_IF_FAILED(NATIVE(cudnnGetTensorNdDescriptor)(tensor, CUDNN_DIM_MAX, &type, &rank,
                                                      sizes.data(), strides.data()));
  if (rank < 2 || rank > CUDNN_DIM_MAX) return Refuse("a tensor descriptor has not been set");
  dims = {sizes[0], sizes[1], rank > 2 ? sizes[2] : 1};
  int64_t inner = 1;
  for (int i = rank - 1; i >= 0; inner *= sizes[i--]) {
    if (sizes[i] != 1 && (i > 2 || strides[i] != inner)) {
      return Refuse("an RNN's tensors must be packed, and have three dimensions");
    }
  }
  return kOk;
}

cudnnStatus_t Box::Describe(std::shared_ptr<cudnnTensorStruct>& tensor) const {
  if (int64_t{dims[1]} * dims[2] > INT32_MAX)
    return Refuse("the states are too large", CUDNN_STATUS_NOT_SUPPORTED);
  RETURN_IF_FAILED(
      Create(NATIVE(cudnnCreateTensorDescriptor), NATIVE(cudnnDestroyTensorDescriptor), tensor));
  const int strides[] = {dims[1] * dims[2], dims[2], 1};
  return NATIVE(cudnnSetTensorNdDescriptor)(tensor.get(), type, 3, dims.data(), strides);
}

cudnnStatus_t Sequences::ReadFrom(cudnnRNNDataDescriptor_t data) {
  RETURN_IF_FAILED(Require(data));
  int count = 0;
  double fill = 0;
  const auto get = [&] {
    return NATIVE(cudnnGetRNNDataDescriptor)(data, &type, &layout, &steps, &count, &width, batch(),
                                             lengths.data(), &fill);
  };
  RETURN_IF_FAILED(get());
  if (count <= 0) return Refuse("an RNN data descriptor has not been set");
  lengths.resize(count);
  return get();
}

cudnnStatus_t Pack(int steps, const cudnnTensorDescriptor_t* tensors, DataDescriptor& data) {
  constexpr int kLargestBatch = 1 << 24;
  if (steps <= 0) return Refuse("seqLength must be positive");
  RETURN_IF_FAILED(Require(tensors));
  Box first;
  RETURN_IF_FAILED(first.ReadFrom(tensors[0]));
  if (first.dims[0] > kLargestBatch)
    return Refuse("the batch is too large", CUDNN_STATUS_NOT_SUPPORTED);
  std::vector<int> lengths(first.dims[0], steps);
  for (int step = 0, running = first.dims[0]; step < steps; ++step) {
    Box box;
    RETURN_IF_FAILED(box.ReadFrom(tensors[step]));
    if (box != Box{first.type, {box.dims[0], first.dims[1], 1}}) {
      return Refuse("each time step must be batch x width x 1, with one width and type");
    }
    if (box.dims[0] > running)
      return Refuse("the batch must not grow from one time step to the next");
    std::fill(lengths.begin() + box.dims[0], lengths.begin() + running, step);
    running = box.dims[0];
  }
  RETURN_IF_FAILED(
      Create(NATIVE(cudnnCreateRNNDataDescriptor), NATIVE(cudnnDestroyRNNDataDescriptor), data));
  return NATIVE(cudnnSetRNNDataDescriptor)(data.get(), first.type,
                                           CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED, steps,
                                           first.dims[0], first.dims[1], lengths.data(), nullptr);
}

}  // namespace gpuwire::cudnn8
