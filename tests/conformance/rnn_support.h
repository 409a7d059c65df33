// An RNN on the device, through cuDNN 9's calls or the removed ones. In a native run those come
// from server/backend/cudnn8, as they do in a worker, so what judges them is the host's reference.

#ifndef GPUWIRE_TESTS_CONFORMANCE_RNN_SUPPORT_H_
#define GPUWIRE_TESTS_CONFORMANCE_RNN_SUPPORT_H_

#include <deque>
#include <memory>

#include "client-cpp/include/gpuwire/cudnn_legacy.h"
#include "tests/conformance/rnn_reference.h"

namespace gpuwire::conformance {

using RnnDescriptor =
    Owned<cudnnRNNDescriptor_t, cudnnCreateRNNDescriptor, cudnnDestroyRNNDescriptor>;
using RnnDataDescriptor =
    Owned<cudnnRNNDataDescriptor_t, cudnnCreateRNNDataDescriptor, cudnnDestroyRNNDataDescriptor>;
using Dropout =
    Owned<cudnnDropoutDescriptor_t, cudnnCreateDropoutDescriptor, cudnnDestroyDropoutDescriptor>;

enum class RnnApi : uint8_t { kCurrent, kLegacy, kLegacyEx, kSearch };

// The arguments of the four passes. A test may change a copy.
struct RnnPasses {
  [[nodiscard]] cudnnStatus_t Forward(bool training) const;
  [[nodiscard]] cudnnStatus_t BackwardData() const;
  [[nodiscard]] cudnnStatus_t BackwardWeights() const;

  RnnApi api;
  cudnnHandle_t handle;
  cudnnRNNDescriptor_t rnn;
  int steps;
  std::vector<cudnnTensorDescriptor_t> xs, ys;
  cudnnRNNDataDescriptor_t x_desc, y_desc;
  cudnnTensorDescriptor_t h_desc, c_desc;
  cudnnFilterDescriptor_t w_desc;
  const int* lengths;
  void *x, *hx, *cx, *w, *y, *hy, *cy, *dx, *dhx, *dcx, *dw, *dy, *dhy, *dcy, *work, *reserve;
  size_t w_bytes, work_bytes, reserve_bytes;
  // Of a search.
  int requested;
  int* returned;
  cudnnAlgorithmPerformance_t* results;
};

class Rnn {
 public:
  struct Options {
    RnnApi api = RnnApi::kCurrent;
    bool doubles = false;
    cudnnRNNAlgo_t algorithm = CUDNN_RNN_ALGO_STANDARD;
    cudnnDropoutDescriptor_t dropout = nullptr;
  };

  Rnn(cudnnHandle_t handle, RnnModel model, Options options);

  // Inference and a training step, each against the reference.
  void ExpectCorrect() const;
  // y, hy and cy.
  [[nodiscard]] Values ReadOutputs() const;

  RnnPasses passes = {};

 private:
  [[nodiscard]] cudnnDataType_t type() const { return Storage{options_.doubles, {}}.type(); }
  [[nodiscard]] bool legacy() const { return options_.api != RnnApi::kCurrent; }
  cudnnTensorDescriptor_t NewTensor(int first, int second, int third);
  void* NewArray(Values values);
  [[nodiscard]] const DeviceArray& array(const void* address) const;
  void DescribeNetwork();
  void DescribeData();
  void MakeWeights();
  void Locate(int layer, int id);
  void MakeSpaces();

  RnnModel model_;
  Options options_;
  RnnDescriptor rnn_;
  RnnDataDescriptor x_desc_, y_desc_;
  FilterDescriptor w_desc_;
  std::deque<TensorDescriptor> tensors_;
  std::deque<DeviceArray> arrays_;
  std::deque<DeviceMemory> spaces_;
};

// Device memory with these numbers, which lives as long as `owner`.
const int* UploadInts(const Dims& values, std::deque<DeviceMemory>& owner);

}  // namespace gpuwire::conformance

#endif  // GPUWIRE_TESTS_CONFORMANCE_RNN_SUPPORT_H_
