// The runtime's device queries. There is one device. It runs no kernels, so its compute capability
// is 0.0, and every limit or feature that is not named here is 0.

#include <algorithm>
#include <climits>
#include <cstddef>
#include <cstring>
#include <string_view>

#include "server/backend/cpu/device.h"
#include "server/backend/cpu/driver.h"
#include "server/backend/cpu/host.h"

namespace gpuwire::cpu {
namespace {

constexpr std::string_view kName = "gpuwire CPU backend";
constexpr std::string_view kUuid = "gpuwire-cpu-0000";

struct Limit {
  cudaDeviceAttr attribute;
  size_t offset;  // In cudaDeviceProp.
  int value;
};

// Features, and the limits of arrays and textures, which are those of a current GPU.
#define LIMIT(attribute, member, value) \
  {cudaDevAttr##attribute, offsetof(cudaDeviceProp, member), value}
constexpr Limit kLimits[] = {
    LIMIT(MaxTexture1DWidth, maxTexture1D, 131072),
    LIMIT(MaxTexture1DMipmappedWidth, maxTexture1DMipmap, 32768),
    LIMIT(MaxTexture2DWidth, maxTexture2D[0], 131072),
    LIMIT(MaxTexture2DHeight, maxTexture2D[1], 65536),
    LIMIT(MaxTexture2DMipmappedWidth, maxTexture2DMipmap[0], 32768),
    LIMIT(MaxTexture2DMipmappedHeight, maxTexture2DMipmap[1], 32768),
    LIMIT(MaxTexture2DLinearWidth, maxTexture2DLinear[0], 131072),
    LIMIT(MaxTexture2DLinearHeight, maxTexture2DLinear[1], 65000),
    LIMIT(MaxTexture2DLinearPitch, maxTexture2DLinear[2], 2097120),
    LIMIT(MaxTexture2DGatherWidth, maxTexture2DGather[0], 32768),
    LIMIT(MaxTexture2DGatherHeight, maxTexture2DGather[1], 32768),
    LIMIT(MaxTexture3DWidth, maxTexture3D[0], 16384),
    LIMIT(MaxTexture3DHeight, maxTexture3D[1], 16384),
    LIMIT(MaxTexture3DDepth, maxTexture3D[2], 16384),
    LIMIT(MaxTexture3DWidthAlt, maxTexture3DAlt[0], 8192),
    LIMIT(MaxTexture3DHeightAlt, maxTexture3DAlt[1], 8192),
    LIMIT(MaxTexture3DDepthAlt, maxTexture3DAlt[2], 32768),
    LIMIT(MaxTextureCubemapWidth, maxTextureCubemap, 32768),
    LIMIT(MaxTexture1DLayeredWidth, maxTexture1DLayered[0], 32768),
    LIMIT(MaxTexture1DLayeredLayers, maxTexture1DLayered[1], 2048),
    LIMIT(MaxTexture2DLayeredWidth, maxTexture2DLayered[0], 32768),
    LIMIT(MaxTexture2DLayeredHeight, maxTexture2DLayered[1], 32768),
    LIMIT(MaxTexture2DLayeredLayers, maxTexture2DLayered[2], 2048),
    LIMIT(MaxTextureCubemapLayeredWidth, maxTextureCubemapLayered[0], 32768),
    LIMIT(MaxTextureCubemapLayeredLayers, maxTextureCubemapLayered[1], 2046),
    LIMIT(MaxSurface1DWidth, maxSurface1D, 32768),
    LIMIT(MaxSurface2DWidth, maxSurface2D[0], 131072),
    LIMIT(MaxSurface2DHeight, maxSurface2D[1], 65536),
    LIMIT(MaxSurface3DWidth, maxSurface3D[0], 16384),
    LIMIT(MaxSurface3DHeight, maxSurface3D[1], 16384),
    LIMIT(MaxSurface3DDepth, maxSurface3D[2], 16384),
    LIMIT(MaxSurface1DLayeredWidth, maxSurface1DLayered[0], 32768),
    LIMIT(MaxSurface1DLayeredLayers, maxSurface1DLayered[1], 2048),
    LIMIT(MaxSurface2DLayeredWidth, maxSurface2DLayered[0], 32768),
    LIMIT(MaxSurface2DLayeredHeight, maxSurface2DLayered[1], 32768),
    LIMIT(MaxSurface2DLayeredLayers, maxSurface2DLayered[2], 2048),
    LIMIT(MaxSurfaceCubemapWidth, maxSurfaceCubemap, 32768),
    LIMIT(MaxSurfaceCubemapLayeredWidth, maxSurfaceCubemapLayered[0], 32768),
    LIMIT(MaxSurfaceCubemapLayeredLayers, maxSurfaceCubemapLayered[1], 2046),
    LIMIT(TextureAlignment, textureAlignment, 512),
    LIMIT(TexturePitchAlignment, texturePitchAlignment, 32),
    LIMIT(SurfaceAlignment, surfaceAlignment, 512),
    LIMIT(MaxAccessPolicyWindowSize, accessPolicyMaxWindowSize, 128 << 20),
    LIMIT(MaxPersistingL2CacheSize, persistingL2CacheMaxSize, 32 << 20),
    LIMIT(SparseCudaArraySupported, sparseCudaArraySupported, 1),
    LIMIT(DeferredMappingCudaArraySupported, deferredMappingCudaArraySupported, 1),
    LIMIT(CanMapHostMemory, canMapHostMemory, 1),
    LIMIT(ManagedMemory, managedMemory, 1),
    LIMIT(ConcurrentManagedAccess, concurrentManagedAccess, 1),
    LIMIT(HostRegisterSupported, hostRegisterSupported, 1),
    LIMIT(HostRegisterReadOnlySupported, hostRegisterReadOnlySupported, 1),
    LIMIT(IpcEventSupport, ipcEventSupported, 1),
};
#undef LIMIT

int Attribute(cudaDeviceAttr attribute) {
  const Limit* limit = std::ranges::find(kLimits, attribute, &Limit::attribute);
  if (limit != std::end(kLimits)) return limit->value;
  switch (attribute) {
    case cudaDevAttrMultiProcessorCount:
      return HostCores();
    case cudaDevAttrClockRate:
      return HostClockRate();
    case cudaDevAttrMaxTexture1DLinearWidth:
      return 1 << 28;
    case cudaDevAttrMemSyncDomainCount:
      return 4;
    case cudaDevAttrMaxPitch:
      return INT_MAX;
    case cudaDevAttrSingleToDoublePrecisionPerfRatio:  // A vector holds twice as many floats.
    case cudaDevAttrAsyncEngineCount:                  // Copies overlap in both directions.
      return 2;
    case cudaDevAttrWarpSize:  // One thread at a time; programs divide by these.
    case cudaDevAttrMaxThreadsPerBlock:
    case cudaDevAttrMaxThreadsPerMultiProcessor:
    case cudaDevAttrGpuOverlap:
    case cudaDevAttrConcurrentKernels:
    case cudaDevAttrIntegrated:
    case cudaDevAttrUnifiedAddressing:
      return 1;
    default:
      return 0;
  }
}

cudaDeviceProp Properties() {
  cudaDeviceProp properties{};
  kName.copy(properties.name, sizeof properties.name);
  kUuid.copy(properties.uuid.bytes, sizeof properties.uuid.bytes);
  properties.totalGlobalMem = HostMemory();
  properties.multiProcessorCount = Attribute(cudaDevAttrMultiProcessorCount);
  properties.memPitch = Attribute(cudaDevAttrMaxPitch);
  properties.asyncEngineCount = Attribute(cudaDevAttrAsyncEngineCount);
  properties.warpSize = Attribute(cudaDevAttrWarpSize);
  properties.maxThreadsPerBlock = Attribute(cudaDevAttrMaxThreadsPerBlock);
  properties.maxThreadsPerMultiProcessor = Attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  properties.concurrentKernels = Attribute(cudaDevAttrConcurrentKernels);
  properties.integrated = Attribute(cudaDevAttrIntegrated);
  properties.unifiedAddressing = Attribute(cudaDevAttrUnifiedAddressing);
  for (const Limit& limit : kLimits) {
    std::memcpy(reinterpret_cast<char*>(&properties) + limit.offset, &limit.value,
                sizeof limit.value);
  }
  return properties;
}

cudaError_t AnswerInt(int* output, int value) {
  return Guarded([&] { return Answer<cudaError_t>(output, value); });
}

}  // namespace

cudaError_t CheckDevice(int device) {
  if (device == 0) return cudaSuccess;
  return Fail(cudaErrorInvalidDevice, "the CPU backend has one device, number 0");
}

int DeviceAttribute(cudaDeviceAttr attribute) { return Attribute(attribute); }

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) { return AnswerInt(count, 1); }

cudaError_t cudaGetDevice(int* device) { return AnswerInt(device, 0); }

cudaError_t cudaDriverGetVersion(int* version) { return AnswerInt(version, CUDART_VERSION); }

cudaError_t cudaRuntimeGetVersion(int* version) { return AnswerInt(version, CUDART_VERSION); }

cudaError_t cudaSetDevice(int device) {
  return Guarded([&] {
    GPUWIRE_CPU_TRY(CheckDevice(device));
    CurrentContext() = PrimaryContext();
    return cudaSuccess;
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return Guarded([&] {
    GPUWIRE_CPU_TRY(CheckDevice(device));
    return Answer<cudaError_t>(properties, Properties());
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return Guarded([&] {
    GPUWIRE_CPU_TRY(CheckDevice(device));
    if (attribute < cudaDevAttrMaxThreadsPerBlock || attribute >= cudaDevAttrMax) {
      return InvalidValue("the attribute is not a cudaDeviceAttr");
    }
    return Answer<cudaError_t>(value, Attribute(attribute));
  });
}

}  // extern "C"

}  // namespace gpuwire::cpu
