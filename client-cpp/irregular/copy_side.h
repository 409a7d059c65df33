// One side of a 2D or 3D copy: an array or pitched memory, and the box's corner in it.

#ifndef GPUWIRE_CLIENT_CPP_IRREGULAR_COPY_SIDE_H_
#define GPUWIRE_CLIENT_CPP_IRREGULAR_COPY_SIDE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "common/cuda_api.h"
#include "proto/wire/c_function.h"
#include "proto/wire/saturating.h"

namespace gpuwire::client {

inline constexpr size_t kAddressSpace = size_t{1} << 56;

struct Side {
  // Whether the rows, or the slices, of a box would overlap.
  bool Overlaps(const cudaExtent& box) const {
    return !is_array && (((box.height > 1 || box.depth > 1) && box.width > pitch) ||
                         (box.depth > 1 && box.height > rows));
  }

  int64_t Offset(size_t x, size_t y, size_t z) const {
    const auto n = [](size_t size) { return static_cast<int64_t>(std::min(size, kAddressSpace)); };
    return wire::add(wire::multiply(wire::add(wire::multiply(n(z), n(rows)), n(y)), n(pitch)),
                     n(x));
  }

  size_t Extent(const cudaExtent& box) const {
    return Offset(box.width, box.height - 1, box.depth - 1);
  }

  // Whether the box fits at its corner. CUDA takes a pitch or rows of zero for as many as are
  // needed.
  bool Fit(const cudaExtent& box) {
    if (is_array) return true;
    if (std::max({corner.x, corner.y, box.width, box.height}) >= kAddressSpace || Overlaps(box))
      return false;
    if (pitch == 0) pitch = corner.x + box.width;
    if (rows == 0) rows = corner.y + box.height;
    return corner.x + box.width <= pitch && corner.y + box.height <= rows &&
           Start() < kAddressSpace && Extent(box) < kAddressSpace;
  }

  // The box's first byte on the host. On the device the worker finds it, within the allocation that
  // the address itself lies in.
  char* First() const { return wire::FromSlot<char*>(address + Start()); }
  size_t Start() const { return Offset(corner.x, corner.y, corner.z); }

  bool is_array;
  uint64_t address = 0;
  size_t pitch = 0;
  size_t rows = 0;
  cudaArray_const_t array = nullptr;
  cudaPos corner = {};
  int device = 0;
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_IRREGULAR_COPY_SIDE_H_
