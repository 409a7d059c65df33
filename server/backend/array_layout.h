// The sizes of arrays, as their rows would be without padding. They saturate.

#ifndef GPUWIRE_SERVER_BACKEND_ARRAY_LAYOUT_H_
#define GPUWIRE_SERVER_BACKEND_ARRAY_LAYOUT_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "driver_types.h"

namespace gpuwire {

struct ArrayLayout {
  // An element, or in a compressed format a square block of them.
  struct Element {
    size_t bytes;
    size_t side;
  };

  // They have no memory until the driver API maps some.
  static constexpr unsigned kUnmapped = cudaArraySparse | cudaArrayDeferredMapping;

  // NV12 is a plane of single bytes, and then one of pairs that is half as wide and half as high.
  [[nodiscard]] bool planar() const {
    return std::bit_cast<int>(format.f) == cudaChannelFormatKindNV12;
  }

  [[nodiscard]] ArrayLayout Plane(unsigned plane) const {
    return {
        {8, plane == 0 ? 0 : 8, 0, 0, cudaChannelFormatKindUnsigned}, Level(plane).extent, flags};
  }

  [[nodiscard]] Element element() const {
    if (planar()) return {1, 1};
    const int kind = std::bit_cast<int>(format.f);
    if (kind < cudaChannelFormatKindUnsignedBlockCompressed1 ||
        kind > cudaChannelFormatKindUnsignedBlockCompressed7SRGB) {
      const int64_t bits = int64_t{format.x} + format.y + format.z + format.w;
      return {static_cast<size_t>(std::clamp<int64_t>(bits / 8, 1, 16)), 1};
    }
    const bool small = kind <= cudaChannelFormatKindUnsignedBlockCompressed1SRGB ||
                       kind == cudaChannelFormatKindUnsignedBlockCompressed4 ||
                       kind == cudaChannelFormatKindSignedBlockCompressed4;
    return {small ? size_t{8} : size_t{16}, 4};
  }

  [[nodiscard]] size_t row_bytes() const { return Times(Blocks(extent.width), element().bytes); }
  [[nodiscard]] size_t rows() const { return Blocks(extent.height); }
  [[nodiscard]] size_t slices() const { return std::max<size_t>(extent.depth, 1); }
  [[nodiscard]] size_t bytes() const {
    return planar() ? Plane(0).bytes() + Plane(1).bytes()
                    : Times(Times(row_bytes(), rows()), slices());
  }

  // Whether its slices are layers or faces, which every level has all of.
  [[nodiscard]] bool layered() const {
    return (flags & (cudaArrayLayered | cudaArrayCubemap)) != 0;
  }

  // The levels that a mipmapped array gets if it asks for so many.
  [[nodiscard]] unsigned Levels(unsigned wanted) const {
    const size_t longest = std::max({extent.width, extent.height, layered() ? 1 : extent.depth});
    return std::max(std::min<unsigned>(wanted, std::bit_width(longest)), 1U);
  }

  [[nodiscard]] ArrayLayout Level(unsigned level) const {
    const auto halved = [&](size_t n) { return n == 0 ? 0 : std::max<size_t>(n >> level, 1); };
    return {format,
            {halved(extent.width), halved(extent.height),
             layered() ? extent.depth : halved(extent.depth)},
            flags};
  }

  // Of the levels from `first` on.
  [[nodiscard]] size_t BytesOfLevels(unsigned wanted, unsigned first = 0) const {
    size_t sum = 0;
    for (unsigned level = first; level < Levels(wanted); ++level) sum += Level(level).bytes();
    return sum;
  }

  cudaChannelFormatDesc format = {};
  cudaExtent extent = {};
  unsigned flags = 0;

 private:
  static size_t Times(size_t a, size_t b) {
    constexpr size_t kHuge = size_t{1} << 56;  // A sum of levels cannot overflow.
    return b != 0 && a > kHuge / b ? kHuge : a * b;
  }

  [[nodiscard]] size_t Blocks(size_t n) const {
    return n == 0 ? 1 : ((n - 1) / element().side) + 1;
  }
};

}  // namespace gpuwire

#endif  // GPUWIRE_SERVER_BACKEND_ARRAY_LAYOUT_H_
