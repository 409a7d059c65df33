// The copies of the runtime and the driver. Each becomes the operation for its direction.

#ifndef GPUWIRE_CLIENT_CPP_COPIES_H_
#define GPUWIRE_CLIENT_CPP_COPIES_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "common/cuda_api.h"
#include "proto/wire/c_function.h"
#include "proto/wire/saturating.h"

namespace gpuwire::client {

inline constexpr size_t kAddressSpace = size_t{1} << 56;

// The function that the program called, and its stream.
struct Origin {
  const char* name;
  bool asynchronous = false;
  cudaStream_t stream = nullptr;
};

// One side of a 2D or 3D copy: an array or pitched memory, and the box's corner in it.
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

  // CUDA takes a pitch or rows of zero for as many as are needed.
  void Complete(const cudaExtent& box) {
    if (pitch == 0) pitch = corner.x + box.width;
    if (rows == 0) rows = corner.y + box.height;
  }

  // Whether the box fits at its corner.
  bool Fit(const cudaExtent& box) {
    if (is_array) return true;
    if (std::max({corner.x, corner.y, box.width, box.height}) >= kAddressSpace || Overlaps(box))
      return false;
    Complete(box);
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

// As in CUDA, a side that `kind` puts on the device must be there, and any other goes by its
// address.
int CopyLinear(const Origin& origin, void* to, const void* from, size_t count, cudaMemcpyKind kind);

// A box of runtime_copy.proto. Its width and its corners' x are in bytes.
struct BoxCopy {
  bool IsEmpty() const { return box.width == 0 || box.height == 0 || box.depth == 0; }
  // `kind` counts as in CopyLinear. Only a copy between peers may be empty.
  int Send();

  const Origin origin;
  Side to;
  Side from;
  cudaExtent box;
  const uint64_t kind;
  bool wraps = false;
  bool peer = false;
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_COPIES_H_
