#include "server/backend/cudnn8/network.h"

#include <mutex>
#include <vector>

namespace gpuwire::cudnn8 {

namespace {

cudnnStatus_t DescribeStates(const Box& expected, std::initializer_list<State> states,
                             std::shared_ptr<cudnnTensorStruct>& descriptor) {
  for (const State& state : states) {
    if (state.data == nullptr) continue;
    Box box;
    RETURN_IF_FAILED(box.ReadFrom(state.descriptor));
    if (box != expected) {
      return Refuse(
          "a state must be (layers * directions) x batch x its size, in the input's type");
    }
  }
  return expected.Describe(descriptor);
}

}  // namespace

cudnnStatus_t Network::Open(cudnnRNNDescriptor_t rnn, cudnnDataType_t type, int input_size) {
  RETURN_IF_FAILED(settings_.ReadFrom(rnn));
  settings_.type = type;
  settings_.input_size = input_size;
  RETURN_IF_FAILED(
      Create(NATIVE(cudnnCreateRNNDescriptor), NATIVE(cudnnDestroyRNNDescriptor), rnn_));
  return settings_.WriteTo(rnn_.get());
}

cudnnStatus_t Network::Open(cudnnHandle_t handle, cudnnRNNDescriptor_t rnn,
                            cudnnRNNDataDescriptor_t x, std::initializer_list<State> hidden,
                            std::initializer_list<State> cells) {
  RETURN_IF_FAILED(Require(handle));
  Sequences input;
  RETURN_IF_FAILED(input.ReadFrom(x));
  RETURN_IF_FAILED(Open(rnn, input.type, input.width));
  if (settings_.layers > INT32_MAX / 2)
    return Refuse("there are too many layers", CUDNN_STATUS_NOT_SUPPORTED);
  const int layers = settings_.layers * (settings_.direction == CUDNN_BIDIRECTIONAL ? 2 : 1);
  RETURN_IF_FAILED(DescribeStates({input.type, {layers, input.batch(), settings_.projection_size}},
                                  hidden, hidden_));
  const std::initializer_list<State> none;
  RETURN_IF_FAILED(DescribeStates({input.type, {layers, input.batch(), settings_.hidden_size}},
                                  settings_.cell == CUDNN_LSTM ? cells : none, cells_));
  return settings_.algorithm == CUDNN_RNN_ALGO_PERSIST_DYNAMIC ? Compile(handle, input.batch())
                                                               : kOk;
}

// Compiling is slow, so the first networks are kept. None is dropped: a device reset may have taken
// its kernels away.
cudnnStatus_t Network::Compile(cudnnHandle_t handle, int batch) {
  constexpr size_t kMostKept = 256;
  struct Compiled {
    unsigned long long context;  // NOLINT(google-runtime-int): CUDA's type.
    int batch;
    Settings settings;
    std::shared_ptr<cudnnRNNStruct> rnn;
  };
  static auto& mutex = *new std::mutex;
  static auto& kept = *new std::vector<Compiled>;

  Compiled wanted = {0, batch, settings_, rnn_};
  if (NATIVE(cudaStreamGetId)(cudaStreamLegacy, &wanted.context) != cudaSuccess) {
    return CUDNN_STATUS_EXECUTION_FAILED_CUDART;
  }
  const std::scoped_lock lock(mutex);
  for (const Compiled& one : kept) {
    if (one.context != wanted.context || one.batch != batch || one.settings != settings_) continue;
    rnn_ = one.rnn;
    return kOk;
  }
  RETURN_IF_FAILED(NATIVE(cudnnBuildRNNDynamic)(handle, rnn(), batch));
  if (kept.size() < kMostKept) kept.push_back(wanted);
  return kOk;
}

cudnnStatus_t WeightBytes(cudnnFilterDescriptor_t weights, size_t& bytes) {
  RETURN_IF_FAILED(Require(weights));
  return NATIVE(cudnnGetFilterSizeInBytes)(weights, &bytes);
}

}  // namespace gpuwire::cudnn8
