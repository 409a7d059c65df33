// What cuDNN's computations share: the handle, operands, and the choice of element type.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_DNN_H_
#define GPUWIRE_SERVER_BACKEND_CPU_DNN_H_

#include <atomic>
#include <cstring>
#include <initializer_list>

#include "server/backend/cpu/dnn_descriptors.h"
#include "server/backend/cpu/kernel.h"

// Owned by the caller of cudnnCreate. Thread-safe. Queued work never refers to it.
struct cudnnContext {
  std::atomic<cudaStream_t> stream = nullptr;
};

namespace gpuwire::cpu::dnn {

// An operand: a copy of its descriptor, and its address in device memory.
struct Tensor : cudnnTensorStruct {
  const void* address = nullptr;

  template <typename T>
  [[nodiscard]] T* data() const {
    return static_cast<T*>(const_cast<void*>(address));
  }
};

// alpha and beta, which mix a result with what the output held.
template <typename T>
struct Blend {
  T alpha;
  T beta;

  // With beta = 0, `output` is not read.
  void Store(T result, T& output) const {
    output = beta == 0 ? alpha * result : alpha * result + beta * output;
  }

  // Readies an output for a kernel that adds its results up in place.
  void ApplyBeta(const Tensor& output) const {
    if (beta == 1) return;
    T* const data = output.data<T>();
    ForEachElement([&](int64_t at) { data[at] = beta == 0 ? 0 : beta * data[at]; }, output);
  }
};

// Refuses tensors that are unset, or differ in rank, dimensions or type. `difference` is the status
// for the last two, which is not the same in all of cuDNN's functions.
cudnnStatus_t CheckAlike(std::initializer_list<Tensor> tensors,
                         cudnnStatus_t difference = CUDNN_STATUS_BAD_PARAM);

// Refuses tensors that the kernels cannot compute on, whatever their address.
cudnnStatus_t CheckComputable(std::initializer_list<Tensor> tensors);

// The same, and refuses null and misaligned addresses.
cudnnStatus_t CheckOperands(std::initializer_list<Tensor> tensors);

// Checks `operands`, which are every tensor that the kernel touches and have one type T. Then
// queues kernel(Blend<T>), with alpha and beta as they are now.
template <typename Kernel>
cudnnStatus_t Launch(const cudnnContext& context, const void* alpha, const void* beta,
                     std::initializer_list<Tensor> operands, const Kernel& kernel) {
  GPUWIRE_CPU_TRY(CheckOperands(operands));
  const auto launch = [&](auto blend) {
    std::memcpy(&blend.alpha, alpha, sizeof blend.alpha);
    std::memcpy(&blend.beta, beta, sizeof blend.beta);
    return LaunchKernel(context.stream, [kernel, blend] { kernel(blend); });
  };
  const bool queued = operands.begin()->type == CUDNN_DATA_DOUBLE ? launch(Blend<double>{})
                                                                  : launch(Blend<float>{});
  return queued ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_EXECUTION_FAILED;
}

}  // namespace gpuwire::cpu::dnn

#endif  // GPUWIRE_SERVER_BACKEND_CPU_DNN_H_
