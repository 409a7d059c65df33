// Arrays and mipmapped arrays: packed rows in device memory. Thread-safe.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_ARRAY_H_
#define GPUWIRE_SERVER_BACKEND_CPU_ARRAY_H_

#include <cstddef>
#include <vector>

#include "server/backend/array_layout.h"
#include "server/backend/cpu/runtime.h"

namespace gpuwire::cpu {

// What a handle stands for. A plain array is like a mipmapped one with a single level.
struct Array {
  ArrayLayout layout;
  std::byte* data = nullptr;  // Null if it is unmapped.
  unsigned levels = 1;
  bool is_piece = false;                        // A level or a plane.
  std::vector<cudaArray_t> level_handles = {};  // Empty unless it is mipmapped.
  std::vector<cudaArray_t> planes = {};
};

// These refuse a handle that is not live.
cudaError_t FindArray(cudaArray_const_t handle, Array& array);
cudaError_t FindMipmap(cudaMipmappedArray_const_t handle, Array& array);

cudaError_t CheckFormat(const cudaChannelFormatDesc* format);
cudaError_t CheckLayout(const ArrayLayout& layout);

}  // namespace gpuwire::cpu

#endif  // GPUWIRE_SERVER_BACKEND_CPU_ARRAY_H_
