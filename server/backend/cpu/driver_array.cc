// The driver's arrays, textures and surfaces, which are the runtime's.

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>
#include <tuple>

#include "server/backend/cpu/array.h"
#include "server/backend/cpu/driver_memory.h"
#include "server/backend/driver_formats.h"

namespace gpuwire::cpu {
namespace {

// The driver has no status of its own for a format or a sampling that is wrong.
CUresult Status(cudaError_t status) {
  const bool only_runtime = status == cudaErrorInvalidChannelDescriptor ||
                            status == cudaErrorInvalidFilterSetting ||
                            status == cudaErrorInvalidNormSetting;
  return only_runtime ? CUDA_ERROR_INVALID_VALUE : AsDriver(status);
}

cudaArray_t Own(CUarray array) { return reinterpret_cast<cudaArray_t>(array); }

cudaMipmappedArray_t Own(CUmipmappedArray array) {
  return reinterpret_cast<cudaMipmappedArray_t>(array);
}

// An unknown one has no channels, which the runtime refuses.
cudaChannelFormatDesc Own(const CUarray_format& format, unsigned channels) {
  return ChannelFormatOf(format, channels).value_or(cudaChannelFormatDesc{});
}

void Translate(const cudaChannelFormatDesc& own, CUarray_format& format, unsigned& channels) {
  channels = 4 - std::ranges::count(std::array{own.x, own.y, own.z, own.w}, 0);
  for (int number = 0; number <= CU_AD_FORMAT_SNORM_INT16X4; ++number) {
    const cudaChannelFormatDesc other = Own(static_cast<CUarray_format>(number), channels);
    if (other.x == own.x && other.f == own.f) format = static_cast<CUarray_format>(number);
  }
}

cudaResourceDesc Own(const CUDA_RESOURCE_DESC& resource) {
  cudaResourceDesc own = {};
  std::memcpy(&own.resType, &resource.resType, sizeof own.resType);
  const auto& [array, mipmap, linear, rows] =
      std::tie(resource.res.array, resource.res.mipmap, resource.res.linear, resource.res.pitch2D);
  switch (std::bit_cast<int>(resource.resType)) {
    case CU_RESOURCE_TYPE_ARRAY:
      own.res.array.array = Own(array.hArray);
      break;
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
      own.res.mipmap.mipmap = Own(mipmap.hMipmappedArray);
      break;
    case CU_RESOURCE_TYPE_LINEAR:
      own.res.linear = {Address(linear.devPtr), Own(linear.format, linear.numChannels),
                        linear.sizeInBytes};
      break;
    default:
      own.res.pitch2D = {Address(rows.devPtr), Own(rows.format, rows.numChannels), rows.width,
                         rows.height, rows.pitchInBytes};
  }
  return own;
}

CUresult DescribeResource(CUDA_RESOURCE_DESC* resource, uint64_t object,
                          decltype(&cudaGetTextureObjectResourceDesc) get) {
  cudaResourceDesc own = {};
  GPUWIRE_CPU_TRY(Status(get(&own, object)));
  resource->resType = static_cast<CUresourcetype>(own.resType);
  if (own.resType == cudaResourceTypeArray) {
    resource->res.array.hArray = reinterpret_cast<CUarray>(own.res.array.array);
  } else if (own.resType == cudaResourceTypeMipmappedArray) {
    resource->res.mipmap.hMipmappedArray =
        reinterpret_cast<CUmipmappedArray>(own.res.mipmap.mipmap);
  } else if (own.resType == cudaResourceTypeLinear) {
    auto& linear = resource->res.linear = {
        std::bit_cast<CUdeviceptr>(own.res.linear.devPtr), {}, 0, own.res.linear.sizeInBytes};
    Translate(own.res.linear.desc, linear.format, linear.numChannels);
  } else {
    const auto& [start, format, width, height, pitch] = own.res.pitch2D;
    auto& rows =
        resource->res.pitch2D = {std::bit_cast<CUdeviceptr>(start), {}, 0, width, height, pitch};
    Translate(format, rows.format, rows.numChannels);
  }
  return CUDA_SUCCESS;
}

// The two APIs give their modes the same numbers.
template <typename To, typename From>
void CopySampling(To& to, const From& from) {
  std::memcpy(to.addressMode, from.addressMode, sizeof to.addressMode);
  std::memcpy(&to.filterMode, &from.filterMode, sizeof to.filterMode);
  std::memcpy(&to.mipmapFilterMode, &from.mipmapFilterMode, sizeof to.mipmapFilterMode);
  std::ranges::copy(from.borderColor, to.borderColor);
  to.maxAnisotropy = from.maxAnisotropy;
  to.mipmapLevelBias = from.mipmapLevelBias;
  to.minMipmapLevelClamp = from.minMipmapLevelClamp;
  to.maxMipmapLevelClamp = from.maxMipmapLevelClamp;
}

constexpr std::pair<unsigned, int cudaTextureDesc::*> kSwitches[] = {
    {CU_TRSF_NORMALIZED_COORDINATES, &cudaTextureDesc::normalizedCoords},
    {CU_TRSF_SRGB, &cudaTextureDesc::sRGB},
    {CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION, &cudaTextureDesc::disableTrilinearOptimization},
    {CU_TRSF_SEAMLESS_CUBEMAP, &cudaTextureDesc::seamlessCubemap}};

cudaChannelFormatDesc FormatOf(const cudaResourceDesc& resource) {
  const int type = std::bit_cast<int>(resource.resType);
  if (type == cudaResourceTypeLinear) return resource.res.linear.desc;
  if (type == cudaResourceTypePitch2D) return resource.res.pitch2D.desc;
  Array array;
  const cudaError_t found = type == cudaResourceTypeArray
                                ? FindArray(resource.res.array.array, array)
                                : FindMipmap(resource.res.mipmap.mipmap, array);
  return found == cudaSuccess ? array.layout.format : cudaChannelFormatDesc{};
}

// The driver normalizes whatever it can, unless it is told to read integers.
cudaTextureReadMode ReadModeOf(const cudaChannelFormatDesc& format, unsigned flags) {
  const bool normalizes = format.f <= cudaChannelFormatKindUnsigned
                              ? format.x <= 16 && (flags & CU_TRSF_READ_AS_INTEGER) == 0
                              : format.f != cudaChannelFormatKindFloat &&
                                    format.f != cudaChannelFormatKindUnsignedBlockCompressed6H &&
                                    format.f != cudaChannelFormatKindSignedBlockCompressed6H;
  return normalizes ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
}

}  // namespace

extern "C" {

CUresult cuArray3DCreate_v2(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* d) {
  const cudaChannelFormatDesc format = Own(d->Format, d->NumChannels);
  return Status(cudaMalloc3DArray(reinterpret_cast<cudaArray_t*>(array), &format,
                                  {d->Width, d->Height, d->Depth}, d->Flags));
}

CUresult cuArrayCreate_v2(CUarray* array, const CUDA_ARRAY_DESCRIPTOR* d) {
  const CUDA_ARRAY3D_DESCRIPTOR flat = {d->Width, d->Height, 0, d->Format, d->NumChannels, 0};
  return cuArray3DCreate_v2(array, &flat);
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray* array, const CUDA_ARRAY3D_DESCRIPTOR* d,
                                unsigned levels) {
  const cudaChannelFormatDesc format = Own(d->Format, d->NumChannels);
  return Status(cudaMallocMipmappedArray(reinterpret_cast<cudaMipmappedArray_t*>(array), &format,
                                         {d->Width, d->Height, d->Depth}, levels, d->Flags));
}

CUresult cuArrayDestroy(CUarray array) {
  return array == nullptr ? Fail(CUDA_ERROR_INVALID_HANDLE, "the array is null")
                          : Status(cudaFreeArray(Own(array)));
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray array) {
  return array == nullptr ? Fail(CUDA_ERROR_INVALID_HANDLE, "the array is null")
                          : Status(cudaFreeMipmappedArray(Own(array)));
}

CUresult cuMipmappedArrayGetLevel(CUarray* result, CUmipmappedArray array, unsigned level) {
  return Status(
      cudaGetMipmappedArrayLevel(reinterpret_cast<cudaArray_t*>(result), Own(array), level));
}

CUresult cuArrayGetPlane(CUarray* result, CUarray array, unsigned plane) {
  return Status(cudaArrayGetPlane(reinterpret_cast<cudaArray_t*>(result), Own(array), plane));
}

CUresult cuArray3DGetDescriptor_v2(CUDA_ARRAY3D_DESCRIPTOR* d, CUarray array) {
  ArrayLayout own;
  GPUWIRE_CPU_TRY(Status(cudaArrayGetInfo(&own.format, &own.extent, &own.flags, Own(array))));
  *d = {own.extent.width, own.extent.height, own.extent.depth, {}, 0, own.flags};
  Translate(own.format, d->Format, d->NumChannels);
  return CUDA_SUCCESS;
}

CUresult cuArrayGetDescriptor_v2(CUDA_ARRAY_DESCRIPTOR* d, CUarray array) {
  CUDA_ARRAY3D_DESCRIPTOR whole = {};
  GPUWIRE_CPU_TRY(cuArray3DGetDescriptor_v2(&whole, array));
  *d = {whole.Width, whole.Height, whole.Format, whole.NumChannels};
  return CUDA_SUCCESS;
}

CUresult cuArrayGetMemoryRequirements(CUDA_ARRAY_MEMORY_REQUIREMENTS* result, CUarray array,
                                      CUdevice device) {
  cudaArrayMemoryRequirements own = {};
  GPUWIRE_CPU_TRY(Status(cudaArrayGetMemoryRequirements(&own, Own(array), device)));
  *result = std::bit_cast<CUDA_ARRAY_MEMORY_REQUIREMENTS>(own);
  return CUDA_SUCCESS;
}

CUresult cuMipmappedArrayGetMemoryRequirements(CUDA_ARRAY_MEMORY_REQUIREMENTS* result,
                                               CUmipmappedArray array, CUdevice device) {
  cudaArrayMemoryRequirements own = {};
  GPUWIRE_CPU_TRY(Status(cudaMipmappedArrayGetMemoryRequirements(&own, Own(array), device)));
  *result = std::bit_cast<CUDA_ARRAY_MEMORY_REQUIREMENTS>(own);
  return CUDA_SUCCESS;
}

CUresult cuArrayGetSparseProperties(CUDA_ARRAY_SPARSE_PROPERTIES* result, CUarray array) {
  cudaArraySparseProperties own = {};
  GPUWIRE_CPU_TRY(Status(cudaArrayGetSparseProperties(&own, Own(array))));
  *result = std::bit_cast<CUDA_ARRAY_SPARSE_PROPERTIES>(own);
  return CUDA_SUCCESS;
}

CUresult cuMipmappedArrayGetSparseProperties(CUDA_ARRAY_SPARSE_PROPERTIES* result,
                                             CUmipmappedArray array) {
  cudaArraySparseProperties own = {};
  GPUWIRE_CPU_TRY(Status(cudaMipmappedArrayGetSparseProperties(&own, Own(array))));
  *result = std::bit_cast<CUDA_ARRAY_SPARSE_PROPERTIES>(own);
  return CUDA_SUCCESS;
}

CUresult cuTexObjectCreate(CUtexObject* texture, const CUDA_RESOURCE_DESC* resource,
                           const CUDA_TEXTURE_DESC* sampling, const CUDA_RESOURCE_VIEW_DESC* view) {
  const cudaResourceDesc own = Own(*resource);
  cudaTextureDesc own_sampling = {};
  CopySampling(own_sampling, *sampling);
  for (const auto& [flag, member] : kSwitches)
    own_sampling.*member = static_cast<int>(sampling->flags & flag);
  const cudaChannelFormatDesc format = FormatOf(own);
  if (format.x == 0) return Refuse("the resource is no live array, or has no format");
  own_sampling.readMode = ReadModeOf(format, sampling->flags);
  cudaResourceViewDesc own_view = {};
  if (view != nullptr) own_view = std::bit_cast<cudaResourceViewDesc>(*view);
  return Status(
      cudaCreateTextureObject(texture, &own, &own_sampling, view == nullptr ? nullptr : &own_view));
}

CUresult cuTexObjectDestroy(CUtexObject texture) {
  return Status(cudaDestroyTextureObject(texture));
}

CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUtexObject texture) {
  return DescribeResource(resource, texture, cudaGetTextureObjectResourceDesc);
}

CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC* sampling, CUtexObject texture) {
  cudaResourceDesc resource = {};
  cudaTextureDesc own = {};
  GPUWIRE_CPU_TRY(Status(cudaGetTextureObjectResourceDesc(&resource, texture)));
  GPUWIRE_CPU_TRY(Status(cudaGetTextureObjectTextureDesc(&own, texture)));
  CopySampling(*sampling, own);
  sampling->flags = own.readMode == ReadModeOf(FormatOf(resource), 0) ? 0 : CU_TRSF_READ_AS_INTEGER;
  for (const auto& [flag, member] : kSwitches) sampling->flags |= own.*member != 0 ? flag : 0;
  return CUDA_SUCCESS;
}

CUresult cuTexObjectGetResourceViewDesc(CUDA_RESOURCE_VIEW_DESC* view, CUtexObject texture) {
  cudaResourceViewDesc own = {};
  GPUWIRE_CPU_TRY(Status(cudaGetTextureObjectResourceViewDesc(&own, texture)));
  *view = std::bit_cast<CUDA_RESOURCE_VIEW_DESC>(own);
  return CUDA_SUCCESS;
}

CUresult cuSurfObjectCreate(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource) {
  const cudaResourceDesc own = Own(*resource);
  if (FormatOf(own).x == 0) return Refuse("the resource is no live array");
  return Status(cudaCreateSurfaceObject(surface, &own));
}

CUresult cuSurfObjectDestroy(CUsurfObject surface) {
  return Status(cudaDestroySurfaceObject(surface));
}

CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUsurfObject surface) {
  return DescribeResource(resource, surface, cudaGetSurfaceObjectResourceDesc);
}

}  // extern "C"

}  // namespace gpuwire::cpu
