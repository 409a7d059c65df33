// Texture and surface objects. No kernel runs here, so they are checked and kept as plain data.

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "server/backend/cpu/array.h"
#include "server/backend/cpu/device.h"
#include "server/backend/cpu/registry.h"

namespace gpuwire::cpu {
namespace {

struct Texture {
  bool is_surface;
  cudaResourceDesc resource;
  cudaTextureDesc sampling = {};
  cudaResourceViewDesc view = {};
};

using Textures = Registry<Texture>;

constexpr size_t kMostLinearElements = size_t{1} << 30;
constexpr size_t kMostLinearBytes = size_t{1} << 32;

[[maybe_unused]] const bool kHooked = OnReset([] { Textures::Get().Clear(); });

// Programs pass numbers that are in no enum.
template <typename Enum>
unsigned Number(const Enum& value) {
  return std::bit_cast<unsigned>(value);
}

size_t Limit(cudaDeviceAttr attribute) { return DeviceAttribute(attribute); }

size_t MostLinearWidth(const ArrayLayout& layout) {
  return std::min(kMostLinearElements, kMostLinearBytes / layout.element().bytes);
}

// Linear and pitched memory are given as an array with nothing but a format.
cudaError_t FindResource(const cudaResourceDesc& resource, Array& array) {
  switch (Number(resource.resType)) {
    case cudaResourceTypeArray:
      return FindArray(resource.res.array.array, array);
    case cudaResourceTypeMipmappedArray:
      return FindMipmap(resource.res.mipmap.mipmap, array);
    case cudaResourceTypeLinear:
      array.layout.format = resource.res.linear.desc;
      return CheckFormat(&array.layout.format);
    case cudaResourceTypePitch2D:
      array.layout.format = resource.res.pitch2D.desc;
      return CheckFormat(&array.layout.format);
    default:
      return InvalidValue("resType is no cudaResourceType");
  }
}

cudaError_t CheckSampling(const cudaTextureDesc& sampling, const ArrayLayout& layout) {
  const cudaChannelFormatDesc& format = layout.format;
  const bool integers = format.f <= cudaChannelFormatKindUnsigned;
  const bool normalizes = Number(sampling.readMode) == cudaReadModeNormalizedFloat;
  const bool can_normalize = integers && format.x <= 16;
  if (integers && Number(sampling.filterMode) == cudaFilterModeLinear &&
      (!can_normalize || Number(sampling.readMode) == cudaReadModeElementType)) {
    return Fail(cudaErrorInvalidFilterSetting, "integers cannot be filtered linearly");
  }
  const bool holds_floats = format.f == cudaChannelFormatKindFloat ||
                            format.f == cudaChannelFormatKindUnsignedBlockCompressed6H ||
                            format.f == cudaChannelFormatKindSignedBlockCompressed6H;
  if (integers ? normalizes && !can_normalize : normalizes == holds_floats) {
    return Fail(cudaErrorInvalidNormSetting, "the read mode does not suit the format");
  }
  if (Number(sampling.filterMode) > cudaFilterModeLinear ||
      Number(sampling.mipmapFilterMode) > cudaFilterModeLinear) {
    return InvalidValue("a filter mode is no cudaTextureFilterMode");
  }
  if (sampling.seamlessCubemap != 0 && (layout.flags & cudaArrayCubemap) == 0) {
    return InvalidValue("only a cubemap can be seamless");
  }
  return cudaSuccess;
}

cudaError_t CheckMemory(const cudaResourceDesc& resource, const ArrayLayout& layout) {
  const bool linear = resource.resType == cudaResourceTypeLinear;
  const auto& rows = resource.res.pitch2D;
  const void* start = linear ? resource.res.linear.devPtr : rows.devPtr;
  if (layout.format.f > cudaChannelFormatKindFloat)
    return InvalidValue("only an array can have that format");
  const size_t room = DeviceRoomAt(start);
  if (room == 0 || std::bit_cast<size_t>(start) % Limit(cudaDevAttrTextureAlignment) != 0) {
    return InvalidValue("devPtr lies in no allocation, or is not aligned to textureAlignment");
  }
  size_t bytes = resource.res.linear.sizeInBytes;
  if (linear ? bytes / layout.element().bytes > MostLinearWidth(layout)
             : rows.width > Limit(cudaDevAttrMaxTexture2DLinearWidth) ||
                   rows.height > Limit(cudaDevAttrMaxTexture2DLinearHeight) ||
                   rows.pitchInBytes > Limit(cudaDevAttrMaxTexture2DLinearPitch)) {
    return InvalidValue("a dimension exceeds the device's limit");
  }
  if (!linear) {
    if (rows.pitchInBytes % Limit(cudaDevAttrTexturePitchAlignment) != 0) {
      return InvalidValue("the pitch is no multiple of texturePitchAlignment");
    }
    const ArrayLayout image = {layout.format, {rows.width, rows.height, 0}};
    bytes = ((image.rows() - 1) * rows.pitchInBytes) + image.row_bytes();
  }
  return bytes <= room ? cudaSuccess : InvalidValue("the texture leaves its allocation");
}

cudaError_t CheckView(const cudaResourceViewDesc& view, const Array& array) {
  // The bytes of an element in each cudaResourceViewFormat.
  constexpr auto kBytes =
      std::to_array<size_t>({0,  1, 2, 4, 1, 2, 4,  2, 4,  8,  2, 4, 8,  4,  8,  16, 4, 8,
                             16, 2, 4, 8, 4, 8, 16, 8, 16, 16, 8, 8, 16, 16, 16, 16, 16});
  const ArrayLayout& layout = array.layout;
  const unsigned format = Number(view.format);
  if (format >= kBytes.size() || kBytes[format] != layout.element().bytes) {
    return InvalidValue("the view's elements are not as large as the array's");
  }
  const size_t side =
      format >= cudaResViewFormatUnsignedBlockCompressed1 ? 4 / layout.element().side : 1;
  if (view.width != side * layout.extent.width || view.height != side * layout.extent.height ||
      view.depth != layout.extent.depth) {
    return InvalidValue("the view is not as large as the array");
  }
  // CUDA clamps the last level and the last layer, where there are several.
  const bool has_levels = array.is_piece || !array.level_handles.empty();
  if (view.firstMipmapLevel > view.lastMipmapLevel || (view.lastMipmapLevel != 0 && !has_levels) ||
      view.firstLayer > view.lastLayer ||
      (view.lastLayer != 0 && (layout.flags & cudaArrayLayered) == 0)) {
    return InvalidValue("the array lacks the view's levels or layers");
  }
  return cudaSuccess;
}

cudaError_t Keep(unsigned long long* object, const Texture& texture) {
  if (object == nullptr) return InvalidValue("the pointer for the new object is null");
  *object = Textures::Get().Add(texture);
  return cudaSuccess;
}

template <typename Description>
cudaError_t Describe(Description* result, uint64_t object, bool surface,
                     Description Texture::* member) {
  return Guarded([&] {
    const std::optional<Texture> texture = Textures::Get().Find(object);
    if (!texture || texture->is_surface != surface) return InvalidValue("the object is not live");
    return Answer<cudaError_t>(result, (*texture).*member);
  });
}

cudaError_t Destroy(uint64_t object) {
  return Guarded([&] {
    Textures::Get().Remove(object);
    return cudaSuccess;
  });
}

}  // namespace

extern "C" {

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* width, const cudaChannelFormatDesc* format,
                                                 int device) {
  return Guarded([&] {
    GPUWIRE_CPU_TRY(CheckDevice(device));
    GPUWIRE_CPU_TRY(CheckFormat(format));
    return Answer<cudaError_t>(width, MostLinearWidth({*format}));
  });
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* object, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling,
                                    const cudaResourceViewDesc* view) {
  return Guarded([&] {
    if (resource == nullptr || sampling == nullptr) return InvalidValue("a description is null");
    Array array;
    GPUWIRE_CPU_TRY(FindResource(*resource, array));
    GPUWIRE_CPU_TRY(CheckSampling(*sampling, array.layout));
    const bool in_memory = resource->resType >= cudaResourceTypeLinear;
    const cudaExtent& extent = array.layout.extent;
    const int dimensions = resource->resType == cudaResourceTypePitch2D   ? 2
                           : extent.depth != 0 && !array.layout.layered() ? 3
                           : extent.height != 0                           ? 2
                                                                          : 1;
    for (int i = 0; i < dimensions; ++i) {
      if (Number(sampling->addressMode[i]) > cudaAddressModeBorder)
        return InvalidValue("an address mode is no cudaTextureAddressMode");
    }
    if (in_memory) {
      GPUWIRE_CPU_TRY(CheckMemory(*resource, array.layout));
    } else if (view != nullptr) {
      GPUWIRE_CPU_TRY(CheckView(*view, array));
    }
    Texture texture = {false, *resource, *sampling};
    for (int* flag :
         {&texture.sampling.sRGB, &texture.sampling.normalizedCoords,
          &texture.sampling.disableTrilinearOptimization, &texture.sampling.seamlessCubemap}) {
      *flag = *flag != 0 ? 1 : 0;
    }
    if (view != nullptr && !in_memory) texture.view = *view;
    return Keep(object, texture);
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* object, const cudaResourceDesc* resource) {
  return Guarded([&] {
    if (resource == nullptr || Number(resource->resType) != cudaResourceTypeArray) {
      return InvalidValue("a surface needs an array");
    }
    Array array;
    GPUWIRE_CPU_TRY(FindResource(*resource, array));
    return Keep(object, {true, *resource});
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) { return Destroy(object); }

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object) { return Destroy(object); }

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaTextureObject_t object) {
  return Describe(resource, object, false, &Texture::resource);
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling, cudaTextureObject_t object) {
  return Describe(sampling, object, false, &Texture::sampling);
}

cudaError_t cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc* view,
                                                 cudaTextureObject_t object) {
  return Describe(view, object, false, &Texture::view);
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource,
                                             cudaSurfaceObject_t object) {
  return Describe(resource, object, true, &Texture::resource);
}

}  // extern "C"

}  // namespace gpuwire::cpu
