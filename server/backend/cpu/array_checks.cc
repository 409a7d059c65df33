// Which formats and shapes an array can have, as on a current GPU.

#include <array>
#include <bit>

#include "server/backend/cpu/array.h"
#include "server/backend/cpu/device.h"

namespace gpuwire::cpu {
namespace {

struct Channels {
  int count;
  int bits;
};

// Of each kind from cudaChannelFormatKindNV12 to cudaChannelFormatKindUnsignedBlockCompressed7SRGB.
constexpr auto kChannels = std::to_array<Channels>({
    {3, 8},                                             // NV12
    {1, 8}, {2, 8}, {4, 8}, {1, 16}, {2, 16}, {4, 16},  // Unsigned, normalized
    {1, 8}, {2, 8}, {4, 8}, {1, 16}, {2, 16}, {4, 16},  // Signed, normalized
    {4, 8}, {4, 8}, {4, 8}, {4, 8},  {4, 8},  {4, 8},   // BC1 to BC3
    {1, 8}, {1, 8}, {2, 8}, {2, 8},  {3, 16}, {3, 16},  // BC4 to BC6H
    {4, 8}, {4, 8},                                     // BC7
});

bool IsFormat(const cudaChannelFormatDesc& format) {
  const std::array bits = {format.x, format.y, format.z, format.w};
  const auto has = [&](Channels channels) {
    std::array<int, 4> expected = {};
    std::fill_n(expected.begin(), channels.count, channels.bits);
    return bits == expected;
  };
  const auto kind = std::bit_cast<unsigned>(format.f);
  if (kind <= cudaChannelFormatKindFloat) {
    return (format.x == 16 || format.x == 32 ||
            (format.x == 8 && kind != cudaChannelFormatKindFloat)) &&
           (has({1, format.x}) || has({2, format.x}) || has({4, format.x}));
  }
  if (kind == cudaChannelFormatKindUnsignedNormalized1010102)
    return bits == std::array{10, 10, 10, 2};
  const size_t index = kind - cudaChannelFormatKindNV12;
  return index < kChannels.size() && has(kChannels[index]);
}

bool FitsLimits(const ArrayLayout& layout) {
  const auto [width, height, depth] = layout.extent;
  const auto within = [&](cudaDeviceAttr x, cudaDeviceAttr y, cudaDeviceAttr z) {
    const auto most = [](cudaDeviceAttr limit) -> size_t { return DeviceAttribute(limit); };
    return width <= most(x) && height <= most(y) && depth <= most(z);
  };
  const bool surface = (layout.flags & cudaArraySurfaceLoadStore) != 0;
  if (layout.layered() || (layout.flags & cudaArrayTextureGather) != 0) {
    return within(cudaDevAttrMaxTexture2DLayeredWidth, cudaDevAttrMaxTexture2DLayeredHeight,
                  cudaDevAttrMaxTexture2DLayeredLayers);
  }
  if (depth != 0) {
    return within(cudaDevAttrMaxTexture3DWidth, cudaDevAttrMaxTexture3DHeight,
                  cudaDevAttrMaxTexture3DDepth) ||
           (!surface && within(cudaDevAttrMaxTexture3DWidthAlt, cudaDevAttrMaxTexture3DHeightAlt,
                               cudaDevAttrMaxTexture3DDepthAlt));
  }
  return within(
      surface && height == 0 ? cudaDevAttrMaxSurface1DWidth : cudaDevAttrMaxTexture2DWidth,
      cudaDevAttrMaxTexture2DHeight, cudaDevAttrMaxTexture3DDepth);
}

cudaError_t CheckExtent(const ArrayLayout& layout) {
  const auto [width, height, depth] = layout.extent;
  const bool layers = (layout.flags & cudaArrayLayered) != 0;
  if (width == 0 || (layers ? depth == 0 : height == 0 && depth != 0)) {
    return InvalidValue("a dimension that the array needs is zero");
  }
  if ((layout.flags & cudaArrayCubemap) != 0 &&
      (width != height || (layers ? depth % 6 != 0 : depth != 6))) {
    return InvalidValue("a cubemap has six square faces to a layer");
  }
  return cudaSuccess;
}

}  // namespace

cudaError_t CheckFormat(const cudaChannelFormatDesc* format) {
  if (format == nullptr) return InvalidValue("the format is null");
  if (IsFormat(*format)) return cudaSuccess;
  return Fail(cudaErrorInvalidChannelDescriptor, "no format of that kind has these channels");
}

cudaError_t CheckLayout(const ArrayLayout& layout) {
  constexpr unsigned kForVideo =
      0x100;  // The driver API's name is CUDA_ARRAY3D_VIDEO_ENCODE_DECODE.
  constexpr unsigned kKnown = cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayCubemap |
                              cudaArrayTextureGather | ArrayLayout::kUnmapped | kForVideo;
  const auto has = [&](unsigned flag) { return (layout.flags & flag) != 0; };
  GPUWIRE_CPU_TRY(CheckExtent(layout));
  GPUWIRE_CPU_TRY(CheckFormat(&layout.format));
  const bool compressed = layout.element().side > 1;
  if (has(~kKnown) ||
      (has(cudaArraySparse) && has(cudaArrayDeferredMapping | cudaArraySurfaceLoadStore))) {
    return InvalidValue("unknown flags, or ones that exclude each other");
  }
  const auto [width, height, depth] = layout.extent;
  if (layout.planar() && (!has(kForVideo) || height == 0 || (depth != 0 && !layout.layered()) ||
                          (width | height) % 2 != 0)) {
    return InvalidValue("an NV12 array needs the flag for video, and two even dimensions");
  }
  if (compressed && has(cudaArraySurfaceLoadStore)) {
    return Fail(cudaErrorNotSupported, "a compressed array cannot be a surface");
  }
  if (height == 0 && (compressed || has(cudaArraySparse | cudaArrayTextureGather))) {
    return InvalidValue("such an array needs a height");
  }
  if (has(cudaArrayTextureGather) && depth != 0) {
    return InvalidValue("only a 2D array can be gathered from");
  }
  return FitsLimits(layout) ? cudaSuccess : InvalidValue("a dimension exceeds the device's limit");
}

}  // namespace gpuwire::cpu
