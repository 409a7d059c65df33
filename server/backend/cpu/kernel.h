// Queues the arithmetic of cuBLAS and cuDNN. Thread-safe.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_KERNEL_H_
#define GPUWIRE_SERVER_BACKEND_CPU_KERNEL_H_

#include <functional>

#include "common/cuda_api.h"

namespace gpuwire::cpu {

// Queues `kernel`, which must not block. Each runs on one core, and no more run at once than there
// are cores, which bounds their scratch memory however many streams there are.
// False, with the reason set, if the stream is not live.
bool LaunchKernel(cudaStream_t stream, std::function<void()> kernel);

}  // namespace gpuwire::cpu

#endif  // GPUWIRE_SERVER_BACKEND_CPU_KERNEL_H_
