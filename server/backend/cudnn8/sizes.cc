// An RNN's sizes, and the places of its weights.

#include <algorithm>

#include "server/backend/cudnn8/network.h"

namespace gpuwire::cudnn8 {

namespace {

struct Spaces {
  size_t work = 0;
  size_t reserve = 0;
};

// One workspace serves both inference and training.
cudnnStatus_t Measure(cudnnHandle_t handle, cudnnRNNDescriptor_t rnn, int steps,
                      const cudnnTensorDescriptor_t* tensors, size_t Spaces::* which,
                      size_t* size) {
  RETURN_IF_FAILED(Require(size));
  DataDescriptor x;
  RETURN_IF_FAILED(Pack(steps, tensors, x));
  Network network;
  RETURN_IF_FAILED(network.Open(handle, rnn, x.get()));
  *size = 0;
  for (const cudnnForwardMode_t mode : {CUDNN_FWD_MODE_INFERENCE, CUDNN_FWD_MODE_TRAINING}) {
    Spaces spaces;
    RETURN_IF_FAILED(NATIVE(cudnnGetRNNTempSpaceSizes)(handle, network.rnn(), mode, x.get(),
                                                       &spaces.work, &spaces.reserve));
    *size = std::max(*size, spaces.*which);
  }
  return kOk;
}

struct Place {
  int layer;
  int id;
  bool bias;
};

cudnnStatus_t Locate(cudnnHandle_t handle, cudnnRNNDescriptor_t rnn, cudnnTensorDescriptor_t x,
                     cudnnFilterDescriptor_t all, const void* start, Place place,
                     cudnnFilterDescriptor_t filter, void** address) {
  RETURN_IF_FAILED(Require(filter, address));
  Box input;
  RETURN_IF_FAILED(input.ReadFrom(x));
  Network network;
  RETURN_IF_FAILED(network.Open(rnn, input.type, input.dims[1]));
  size_t bytes = 0;
  RETURN_IF_FAILED(WeightBytes(all, bytes));
  // No filter can be empty, so this is also what describes a part that is not there.
  Box part = {input.type, {1, 1, 1}};
  std::shared_ptr<cudnnTensorStruct> tensor;
  RETURN_IF_FAILED(part.Describe(tensor));
  const auto get = [&](auto... results) {
    return NATIVE(cudnnGetRNNWeightParams)(handle, network.rnn(), place.layer, bytes, start,
                                           place.id, results...);
  };
  RETURN_IF_FAILED(place.bias ? get(nullptr, nullptr, tensor.get(), address)
                              : get(tensor.get(), address, nullptr, nullptr));
  cudnnDataType_t type = input.type;
  int rank = 0;
  int strides[3];
  RETURN_IF_FAILED(
      NATIVE(cudnnGetTensorNdDescriptor)(tensor.get(), 3, &type, &rank, part.dims.data(), strides));
  if (rank == 0) part.dims = {1, 1, 1};
  return NATIVE(cudnnSetFilterNdDescriptor)(filter, part.type, CUDNN_TENSOR_NCHW, 3,
                                            part.dims.data());
}

}  // namespace

extern "C" cudnnStatus_t cudnnGetRNNWorkspaceSize(cudnnHandle_t handle,
                                                  cudnnRNNDescriptor_t rnnDesc, int seqLength,
                                                  const cudnnTensorDescriptor_t* xDesc,
                                                  size_t* sizeInBytes) {
  return Measure(handle, rnnDesc, seqLength, xDesc, &Spaces::work, sizeInBytes);
}

extern "C" cudnnStatus_t cudnnGetRNNTrainingReserveSize(cudnnHandle_t handle,
                                                        cudnnRNNDescriptor_t rnnDesc, int seqLength,
                                                        const cudnnTensorDescriptor_t* xDesc,
                                                        size_t* sizeInBytes) {
  return Measure(handle, rnnDesc, seqLength, xDesc, &Spaces::reserve, sizeInBytes);
}

extern "C" cudnnStatus_t cudnnGetRNNParamsSize(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                                               cudnnTensorDescriptor_t xDesc, size_t* sizeInBytes,
                                               cudnnDataType_t dataType) {
  RETURN_IF_FAILED(Require(sizeInBytes));
  Box input;
  RETURN_IF_FAILED(input.ReadFrom(xDesc));
  Network network;
  RETURN_IF_FAILED(network.Open(rnnDesc, dataType, input.dims[1]));
  return NATIVE(cudnnGetRNNWeightSpaceSize)(handle, network.rnn(), sizeInBytes);
}

extern "C" cudnnStatus_t cudnnGetRNNLinLayerMatrixParams(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, int pseudoLayer,
    cudnnTensorDescriptor_t xDesc, cudnnFilterDescriptor_t wDesc, const void* w, int linLayerID,
    cudnnFilterDescriptor_t linLayerMatDesc, void** linLayerMat) {
  return Locate(handle, rnnDesc, xDesc, wDesc, w, {pseudoLayer, linLayerID, /*bias=*/false},
                linLayerMatDesc, linLayerMat);
}

extern "C" cudnnStatus_t cudnnGetRNNLinLayerBiasParams(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, int pseudoLayer,
    cudnnTensorDescriptor_t xDesc, cudnnFilterDescriptor_t wDesc, const void* w, int linLayerID,
    cudnnFilterDescriptor_t linLayerBiasDesc, void** linLayerBias) {
  return Locate(handle, rnnDesc, xDesc, wDesc, w, {pseudoLayer, linLayerID, /*bias=*/true},
                linLayerBiasDesc, linLayerBias);
}

}  // namespace gpuwire::cudnn8
