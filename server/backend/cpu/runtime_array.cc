// The runtime's functions that allocate, describe and free arrays.

#include <bit>
#include <optional>
#include <utility>

#include "server/backend/cpu/array.h"
#include "server/backend/cpu/registry.h"

namespace gpuwire::cpu {
namespace {

using Arrays = Registry<Array>;

constexpr size_t kTileBytes = size_t{64} << 10;

[[maybe_unused]] const bool kHooked = OnReset([] { Arrays::Get().Clear(); });

template <typename Handle>
cudaError_t Find(Handle handle, bool mipmapped, Array& array) {
  std::optional<Array> found = Arrays::Get().Find(std::bit_cast<uint64_t>(handle));
  if (!found || found->level_handles.empty() == mipmapped) {
    return Fail(cudaErrorInvalidResourceHandle, "the array is not live");
  }
  array = *std::move(found);
  return cudaSuccess;
}

// With `levels`, it is mipmapped.
template <typename Handle>
cudaError_t Create(Handle* handle, const cudaChannelFormatDesc* format, cudaExtent extent,
                   unsigned flags, std::optional<unsigned> levels) {
  return Guarded([&] {
    GPUWIRE_CPU_TRY(Answer<cudaError_t>(handle, nullptr));
    if (format == nullptr) return InvalidValue("the format is null");
    const ArrayLayout layout = {*format, extent, flags};
    GPUWIRE_CPU_TRY(CheckLayout(layout));
    if (levels && layout.planar()) return InvalidValue("an NV12 array has no levels");
    Array array = {.layout = layout, .levels = layout.Levels(levels.value_or(1))};
    void* memory = nullptr;
    if ((flags & ArrayLayout::kUnmapped) == 0) {
      GPUWIRE_CPU_TRY(Allocate(MemoryPool::Device(), &memory, layout.BytesOfLevels(array.levels)));
    }
    std::byte* next = array.data = static_cast<std::byte*>(memory);
    const auto add_piece = [&](const ArrayLayout& own) {
      const Array piece = {.layout = own, .data = next, .is_piece = true};
      if (next != nullptr) next += own.bytes();
      return std::bit_cast<cudaArray_t>(Arrays::Get().Add(piece));
    };
    for (unsigned i = 0; levels && i < array.levels; ++i)
      array.level_handles.push_back(add_piece(layout.Level(i)));
    if (layout.planar()) array.planes = {add_piece(layout.Plane(0)), add_piece(layout.Plane(1))};
    *handle = std::bit_cast<Handle>(Arrays::Get().Add(std::move(array)));
    return cudaSuccess;
  });
}

cudaError_t Destroy(void* handle, bool mipmapped) {
  return Guarded([&] {
    if (handle == nullptr) return cudaSuccess;
    Array array;
    GPUWIRE_CPU_TRY(Find(handle, mipmapped, array));
    if (array.is_piece) return cudaSuccess;
    for (cudaArray_t piece : mipmapped ? array.level_handles : array.planes) {
      Arrays::Get().Remove(std::bit_cast<uint64_t>(piece));
    }
    Arrays::Get().Remove(std::bit_cast<uint64_t>(handle));
    return Free(MemoryPool::Device(), array.data);
  });
}

size_t InTiles(size_t bytes) { return (bytes + kTileBytes - 1) / kTileBytes * kTileBytes; }

cudaError_t GetRequirements(cudaArrayMemoryRequirements* requirements, void* handle,
                            bool mipmapped) {
  return Guarded([&] {
    Array array;
    if (Find(handle, mipmapped, array) != cudaSuccess ||
        (array.layout.flags & cudaArrayDeferredMapping) == 0) {
      return InvalidValue("the array lacks cudaArrayDeferredMapping");
    }
    return Answer<cudaError_t>(requirements,
                               {InTiles(array.layout.BytesOfLevels(array.levels)), kTileBytes, {}});
  });
}

// A tile is as near to a square or a cube as it can be. The tail starts with the first level that
// is smaller than a tile.
cudaArraySparseProperties Tiles(const Array& array) {
  const ArrayLayout& layout = array.layout;
  const auto [bytes, side] = layout.element();
  const bool volume = layout.extent.depth != 0 && !layout.layered();
  const int bits = std::countr_zero(kTileBytes / bytes);
  const int x_bits = volume ? (bits + 2) / 3 : (bits + 1) / 2;
  const int z_bits = volume ? (bits - x_bits) / 2 : 0;
  cudaArraySparseProperties tiles = {};
  tiles.tileExtent = {static_cast<unsigned>(side << x_bits),
                      static_cast<unsigned>(side << (bits - x_bits - z_bits)), 1U << z_bits};
  for (unsigned& level = tiles.miptailFirstLevel; level < array.levels; ++level) {
    const cudaExtent extent = layout.Level(level).extent;
    if (extent.width < tiles.tileExtent.width || extent.height < tiles.tileExtent.height ||
        (volume && extent.depth < tiles.tileExtent.depth)) {
      break;
    }
  }
  tiles.miptailSize = InTiles(layout.BytesOfLevels(array.levels, tiles.miptailFirstLevel));
  tiles.flags = cudaArraySparsePropertiesSingleMipTail;
  return tiles;
}

cudaError_t GetTiles(cudaArraySparseProperties* properties, void* handle, bool mipmapped) {
  return Guarded([&] {
    Array array;
    if (Find(handle, mipmapped, array) != cudaSuccess ||
        (array.layout.flags & cudaArraySparse) == 0) {
      return InvalidValue("the array lacks cudaArraySparse");
    }
    return Answer<cudaError_t>(properties, Tiles(array));
  });
}

}  // namespace

cudaError_t FindArray(cudaArray_const_t handle, Array& array) { return Find(handle, false, array); }

cudaError_t FindMipmap(cudaMipmappedArray_const_t handle, Array& array) {
  return Find(handle, true, array);
}

extern "C" {

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                              cudaExtent extent, unsigned flags) {
  return Create(array, format, extent, flags, std::nullopt);
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* mipmap,
                                     const cudaChannelFormatDesc* format, cudaExtent extent,
                                     unsigned levels, unsigned flags) {
  return Create(mipmap, format, extent, flags, levels);
}

cudaError_t cudaFreeArray(cudaArray_t array) { return Destroy(array, false); }

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap) { return Destroy(mipmap, true); }

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* result, cudaMipmappedArray_const_t handle,
                                       unsigned level) {
  return Guarded([&] {
    Array mipmap;
    GPUWIRE_CPU_TRY(FindMipmap(handle, mipmap));
    if (level >= mipmap.levels) return InvalidValue("the array has no such level");
    return Answer<cudaError_t>(result, mipmap.level_handles[level]);
  });
}

cudaError_t cudaArrayGetPlane(cudaArray_t* plane, cudaArray_t handle, unsigned index) {
  return Guarded([&] {
    Array array;
    GPUWIRE_CPU_TRY(FindArray(handle, array));
    if (index >= array.planes.size()) return InvalidValue("the array has no such plane");
    return Answer<cudaError_t>(plane, array.planes[index]);
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                             cudaArray_t handle) {
  return Guarded([&] {
    Array array;
    GPUWIRE_CPU_TRY(FindArray(handle, array));
    if (format != nullptr) *format = array.layout.format;
    if (extent != nullptr) *extent = array.layout.extent;
    if (flags != nullptr) *flags = array.layout.flags;
    return cudaSuccess;
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t handle) {
  return Guarded([&] {
    Array array;
    GPUWIRE_CPU_TRY(FindArray(handle, array));
    return Answer<cudaError_t>(format, array.layout.format);
  });
}

// Like CUDA, these two ignore the device.
cudaError_t cudaArrayGetMemoryRequirements(cudaArrayMemoryRequirements* requirements,
                                           cudaArray_t array, int /*device*/) {
  return GetRequirements(requirements, array, false);
}

cudaError_t cudaMipmappedArrayGetMemoryRequirements(cudaArrayMemoryRequirements* requirements,
                                                    cudaMipmappedArray_t mipmap, int /*device*/) {
  return GetRequirements(requirements, mipmap, true);
}

cudaError_t cudaArrayGetSparseProperties(cudaArraySparseProperties* properties, cudaArray_t array) {
  return GetTiles(properties, array, false);
}

cudaError_t cudaMipmappedArrayGetSparseProperties(cudaArraySparseProperties* properties,
                                                  cudaMipmappedArray_t mipmap) {
  return GetTiles(properties, mipmap, true);
}

}  // extern "C"

}  // namespace gpuwire::cpu
