// What cuDNN's computations share: the handle, operands, and the choice of element type.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_DNN_H_
#define GPUWIRE_SERVER_BACKEND_CPU_DNN_H_

#include <atomic>
#include <cstring>
#include <functional>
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

  // For kernels that compute in double whatever the type, and so round once.
  [[nodiscard]] double Get(int64_t at) const {
    return type == CUDNN_DATA_DOUBLE ? data<double>()[at] : data<float>()[at];
  }
  void Set(int64_t at, double value) const {
    if (type == CUDNN_DATA_DOUBLE) {
      data<double>()[at] = value;
    } else {
      data<float>()[at] = static_cast<float>(value);
    }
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

  void Store(T result, const Tensor& output, int64_t at) const {
    output.Set(at, beta == 0 ? alpha * result : alpha * result + beta * output.Get(at));
  }

  // Readies an output for a kernel that adds its results up in place.
  void ApplyBeta(const Tensor& output) const {
    if (beta == 1) return;
    T* const data = output.data<T>();
    ForEachElement([&](int64_t at) { data[at] = beta == 0 ? 0 : beta * data[at]; }, output);
  }
};

// Reads scalars that have the precision of `like`.
double ReadScalar(const cudnnTensorStruct& like, const void* scalar);
Blend<double> ReadBlend(const cudnnTensorStruct& like, const void* alpha, const void* beta);

// Gives `small` a stride of 0 wherever it has one element, so that it repeats over `large`.
cudnnStatus_t Broadcast(const Layout& large, Layout& small);

// Refuses tensors that are unset, or differ in rank, dimensions or type. `difference` is the status
// for the last two, which is not the same in all of cuDNN's functions.
cudnnStatus_t CheckAlike(std::initializer_list<Tensor> tensors,
                         cudnnStatus_t difference = CUDNN_STATUS_BAD_PARAM);

// Refuses tensors that the kernels cannot compute on, whatever their address.
cudnnStatus_t CheckComputable(std::initializer_list<Tensor> tensors);

// The same, and refuses null and misaligned addresses.
cudnnStatus_t CheckOperands(std::initializer_list<Tensor> tensors);

// Checks `operands`, which have one type, and queues a kernel that touches no unchecked tensor.
cudnnStatus_t Launch(const cudnnContext& context, std::initializer_list<Tensor> operands,
                     std::function<void()> kernel);

// The same for kernel(Blend<T>), where T is that type, with alpha and beta as they are now.
template <typename Kernel>
cudnnStatus_t Launch(const cudnnContext& context, const void* alpha, const void* beta,
                     std::initializer_list<Tensor> operands, const Kernel& kernel) {
  const auto launch = [&](auto blend) {
    std::memcpy(&blend.alpha, alpha, sizeof blend.alpha);
    std::memcpy(&blend.beta, beta, sizeof blend.beta);
    return Launch(context, operands, [kernel, blend] { kernel(blend); });
  };
  return operands.begin()->type == CUDNN_DATA_DOUBLE ? launch(Blend<double>{})
                                                     : launch(Blend<float>{});
}

}  // namespace gpuwire::cpu::dnn

#endif  // GPUWIRE_SERVER_BACKEND_CPU_DNN_H_
