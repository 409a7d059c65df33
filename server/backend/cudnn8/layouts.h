// What descriptors say about the data of an RNN.

#ifndef GPUWIRE_SERVER_BACKEND_CUDNN8_LAYOUTS_H_
#define GPUWIRE_SERVER_BACKEND_CUDNN8_LAYOUTS_H_

#include <array>
#include <cstddef>
#include <vector>

#include "server/backend/cudnn8/native.h"

namespace gpuwire::cudnn8 {

// Of the types that RNNs and attention have.
inline size_t ElementBytes(cudnnDataType_t type) {
  return type == CUDNN_DATA_DOUBLE ? 8 : type == CUDNN_DATA_FLOAT ? 4 : 2;
}

// A packed tensor whose dimensions past the third are 1.
struct Box {
  cudnnStatus_t ReadFrom(cudnnTensorDescriptor_t tensor);
  cudnnStatus_t Describe(std::shared_ptr<cudnnTensorStruct>& tensor) const;
  bool operator==(const Box&) const = default;

  cudnnDataType_t type = CUDNN_DATA_FLOAT;
  std::array<int, 3> dims = {};
};

// A batch of sequences.
struct Sequences {
  cudnnStatus_t ReadFrom(cudnnRNNDataDescriptor_t data);
  int batch() const { return static_cast<int>(lengths.size()); }
  bool operator==(const Sequences&) const = default;

  cudnnDataType_t type = CUDNN_DATA_FLOAT;
  cudnnRNNDataLayout_t layout = CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED;
  int steps = 0;
  int width = 0;
  std::vector<int> lengths;
};

using DataDescriptor = std::shared_ptr<cudnnRNNDataStruct>;

// Describes the sequences of which each tensor holds one time step.
cudnnStatus_t Pack(int steps, const cudnnTensorDescriptor_t* tensors, DataDescriptor& data);

}  // namespace gpuwire::cudnn8

#endif  // GPUWIRE_SERVER_BACKEND_CUDNN8_LAYOUTS_H_
