// What cuDNN 8's algorithm descriptors and performance objects hold here.

#ifndef GPUWIRE_SERVER_BACKEND_CUDNN8_ALGORITHM_H_
#define GPUWIRE_SERVER_BACKEND_CUDNN8_ALGORITHM_H_

#include <atomic>
#include <cstddef>

#include "server/backend/cudnn8/native.h"

// NOLINTBEGIN(readability-identifier-naming): cuDNN's names.
// The members are atomic because a search writes them while other calls may read.
struct cudnnAlgorithmStruct {
  std::atomic<int> number = 0;
  const bool in_performance = false;
};

struct cudnnAlgorithmPerformanceStruct {
  void Set(int number, cudnnStatus_t new_status, float new_time, size_t new_memory) {
    algorithm.number = number;
    status = new_status;
    time = new_time;
    memory = new_memory;
  }

  cudnnAlgorithmStruct algorithm = {.in_performance = true};
  std::atomic<cudnnStatus_t> status = CUDNN_STATUS_NOT_INITIALIZED;
  std::atomic<float> time = 0;
  std::atomic<size_t> memory = 0;
};
// NOLINTEND(readability-identifier-naming)

#endif  // GPUWIRE_SERVER_BACKEND_CUDNN8_ALGORITHM_H_
