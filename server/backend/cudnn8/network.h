// A legacy call's RNN in cuDNN 9's terms.

#ifndef GPUWIRE_SERVER_BACKEND_CUDNN8_NETWORK_H_
#define GPUWIRE_SERVER_BACKEND_CUDNN8_NETWORK_H_

#include <initializer_list>

#include "server/backend/cudnn8/layouts.h"
#include "server/backend/cudnn8/settings.h"

namespace gpuwire::cudnn8 {

// A state that a call reads or writes. Without data, its descriptor does not count.
struct State {
  cudnnTensorDescriptor_t descriptor;
  const void* data;
};

// Lives for one call. The program's own descriptor stays as it is.
class Network {
 public:
  // Enough for the weights' sizes and places.
  cudnnStatus_t Open(cudnnRNNDescriptor_t rnn, cudnnDataType_t type, int input_size);
  // Enough for the passes too. cuDNN 8 takes a descriptor for each state, and cuDNN 9 one for all
  // hidden states and one for all cell states, so this checks them.
  cudnnStatus_t Open(cudnnHandle_t handle, cudnnRNNDescriptor_t rnn, cudnnRNNDataDescriptor_t x,
                     std::initializer_list<State> hidden = {},
                     std::initializer_list<State> cells = {});

  cudnnRNNDescriptor_t rnn() const { return rnn_.get(); }
  cudnnTensorDescriptor_t hidden() const { return hidden_.get(); }
  cudnnTensorDescriptor_t cells() const { return cells_.get(); }

 private:
  cudnnStatus_t Compile(cudnnHandle_t handle, int batch);

  Settings settings_;
  std::shared_ptr<cudnnRNNStruct> rnn_;
  std::shared_ptr<cudnnTensorStruct> hidden_;
  std::shared_ptr<cudnnTensorStruct> cells_;
};

cudnnStatus_t WeightBytes(cudnnFilterDescriptor_t weights, size_t& bytes);

}  // namespace gpuwire::cudnn8

#endif  // GPUWIRE_SERVER_BACKEND_CUDNN8_NETWORK_H_
