// What the calls that convolve share: their checks, and the list of algorithms.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_DNN_CONVOLUTION_H_
#define GPUWIRE_SERVER_BACKEND_CPU_DNN_CONVOLUTION_H_

#include <algorithm>
#include <vector>

#include "server/backend/cpu/convolution.h"

namespace gpuwire::cpu::dnn {

// A call's descriptors, in the same order for all directions.
struct Descriptors {
  cudnnConvolutionDescriptor_t settings;
  cudnnTensorDescriptor_t x;
  cudnnFilterDescriptor_t w;
  cudnnTensorDescriptor_t y;
};

inline constexpr float kNotMeasured = -1;

int AlgorithmCount(Direction direction);
bool IsImplemented(Direction direction, int algorithm);

// Fills in all of `convolution` but its addresses, if the algorithm can compute it.
cudnnStatus_t Plan(cudnnHandle_t handle, Direction direction, int algorithm,
                   const Descriptors& given, Convolution& convolution);

// Checks a call, and queues it.
cudnnStatus_t Compute(cudnnHandle_t handle, Direction direction, int algorithm,
                      const Descriptors& given, const void* alpha, const void* beta, const void* x,
                      const void* w, const void* y);

// Lists up to `requested` algorithms, those that work first, and gives their count. `support` is
// the status of those that cuDNN implements.
template <typename Perf>
int Offer(Direction direction, cudnnStatus_t support, float milliseconds, int requested,
          Perf* results) {
  std::vector<Perf> all(AlgorithmCount(direction));
  for (int algorithm = 0; Perf& perf : all) {
    perf.status = IsImplemented(direction, algorithm) ? support : CUDNN_STATUS_NOT_SUPPORTED;
    perf.algo = static_cast<decltype(perf.algo)>(algorithm++);
    perf.time = perf.status == CUDNN_STATUS_SUCCESS ? milliseconds : kNotMeasured;
    perf.determinism = CUDNN_DETERMINISTIC;
  }
  std::ranges::stable_sort(all, {}, &Perf::status);
  const int count = std::min(requested, AlgorithmCount(direction));
  std::copy_n(all.begin(), count, results);
  return count;
}

}  // namespace gpuwire::cpu::dnn

#endif  // GPUWIRE_SERVER_BACKEND_CPU_DNN_CONVOLUTION_H_
