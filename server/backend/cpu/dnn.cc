#include "server/backend/cpu/dnn.h"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <utility>

namespace gpuwire::cpu::dnn {

double ReadScalar(const cudnnTensorStruct& like, const void* scalar) {
  const auto read = [&](auto value) -> double {
    std::memcpy(&value, scalar, sizeof value);
    return value;
  };
  return like.type == CUDNN_DATA_DOUBLE ? read(0.0) : read(0.0F);
}

Blend<double> ReadBlend(const cudnnTensorStruct& like, const void* alpha, const void* beta) {
  return {ReadScalar(like, alpha), ReadScalar(like, beta)};
}

cudnnStatus_t Broadcast(const Layout& large, Layout& small) {
  if (large.rank == 0 || small.rank != large.rank) {
    return BadParam("a descriptor is unset, or the tensors differ in rank");
  }
  for (int i = 0; i < large.rank; ++i) {
    if (small.dims[i] == 1) {
      small.strides[i] = 0;
    } else if (small.dims[i] != large.dims[i]) {
      return BadParam("a dimension of the smaller tensor is neither 1 nor that of the other");
    }
  }
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t CheckAlike(std::initializer_list<Tensor> tensors, cudnnStatus_t difference) {
  const Tensor& first = *tensors.begin();
  for (const Tensor& tensor : tensors) {
    if (tensor.rank == 0) return BadParam("a tensor descriptor is unset");
    if (tensor.rank != first.rank) return BadParam("the tensors differ in rank");
    if (tensor.dims != first.dims) return Fail(difference, "the tensors differ in dimensions");
    if (tensor.type != first.type) return Fail(difference, "the tensors differ in data type");
  }
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t CheckComputable(std::initializer_list<Tensor> tensors) {
  for (const Tensor& tensor : tensors) {
    if (tensor.type != tensors.begin()->type) return BadParam("the tensors differ in data type");
    if (!IsUpTo(tensor.type, CUDNN_DATA_DOUBLE)) {
      return NotSupported("the CPU backend computes cuDNN in float and double only");
    }
    // These would reach below the address, where no size can account for them.
    if (std::ranges::min(tensor.strides) < 0) return NotSupported("a stride is negative");
    if (Count(tensor.rank, tensor.dims) > INT_MAX) {
      return NotSupported("a tensor has 2^31 elements or more");
    }
  }
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t CheckOperands(std::initializer_list<Tensor> tensors) {
  GPUWIRE_CPU_TRY(CheckComputable(tensors));
  for (const Tensor& tensor : tensors) {
    if (tensor.address == nullptr) return BadParam("a tensor's data pointer is null");
    const size_t element = tensor.type == CUDNN_DATA_DOUBLE ? sizeof(double) : sizeof(float);
    if (reinterpret_cast<uintptr_t>(tensor.address) % element != 0) {
      return Fail(CUDNN_STATUS_BAD_PARAM_MISALIGNED_POINTER,
                  "a tensor is not aligned to its elements");
    }
  }
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t Launch(const cudnnContext& context, std::initializer_list<Tensor> operands,
                     std::function<void()> kernel) {
  GPUWIRE_CPU_TRY(CheckOperands(operands));
  return LaunchKernel(context.stream, std::move(kernel)) ? CUDNN_STATUS_SUCCESS
                                                         : CUDNN_STATUS_EXECUTION_FAILED;
}

extern "C" {

size_t cudnnGetVersion() { return CUDNN_VERSION; }

size_t cudnnGetCudartVersion() { return CUDART_VERSION; }

cudnnStatus_t cudnnGetProperty(libraryPropertyType type, int* value) {
  return Guarded([&] {
    return AnswerVersionPart<cudnnStatus_t>(type, value, CUDNN_MAJOR, CUDNN_MINOR,
                                            CUDNN_PATCHLEVEL);
  });
}

cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) { return Create(handle); }

cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) { return Destroy(handle); }

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  return Given({handle}, [&] {
    handle->stream = stream;
    return CUDNN_STATUS_SUCCESS;
  });
}

cudnnStatus_t cudnnGetStream(cudnnHandle_t handle, cudaStream_t* stream) {
  return Given({handle}, [&] { return Answer<cudnnStatus_t>(stream, handle->stream.load()); });
}

}  // extern "C"

}  // namespace gpuwire::cpu::dnn
