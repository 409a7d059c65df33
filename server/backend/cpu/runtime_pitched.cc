// The runtime's functions that allocate rows.

#include "server/backend/cpu/runtime.h"

namespace gpuwire::cpu {
namespace {

constexpr size_t kRowAlignment = 512;

cudaError_t AllocateRows(void** pointer, size_t* pitch, cudaExtent extent) {
  GPUWIRE_CPU_TRY(Answer<cudaError_t>(pointer, nullptr));
  GPUWIRE_CPU_TRY(Answer<cudaError_t>(pitch, 0));
  if (extent.width == 0 || extent.height == 0 || extent.depth == 0) return cudaSuccess;
  *pitch = (extent.width + kRowAlignment - 1) / kRowAlignment * kRowAlignment;
  size_t size = 0;
  if (*pitch < extent.width || __builtin_mul_overflow(*pitch, extent.height, &size) ||
      __builtin_mul_overflow(size, extent.depth, &size)) {
    return InvalidValue("the size does not fit the address space");
  }
  return Allocate(MemoryPool::Device(), pointer, size);
}

}  // namespace

extern "C" {

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return Guarded([&] { return AllocateRows(pointer, pitch, {width, height, 1}); });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* result, cudaExtent extent) {
  return Guarded([&] {
    GPUWIRE_CPU_TRY(Answer<cudaError_t>(result, {nullptr, 0, extent.width, extent.height}));
    return AllocateRows(&result->ptr, &result->pitch, extent);
  });
}

}  // extern "C"

}  // namespace gpuwire::cpu
