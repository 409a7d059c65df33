// The runtime's device queries. There is one device. It runs no kernels and has no textures, so its
// compute capability is 0.0, and every limit or feature that is not named here is 0.

#include <climits>
#include <string_view>

#include "server/backend/cpu/host.h"
#include "server/backend/cpu/runtime.h"

namespace gpuwire::cpu {
namespace {

constexpr std::string_view kName = "gpuwire CPU backend";
constexpr std::string_view kUuid = "gpuwire-cpu-0000";

cudaError_t CheckDevice(int device) {
  if (device == 0) return cudaSuccess;
  return Fail(cudaErrorInvalidDevice, "the CPU backend has one device, number 0");
}

int Attribute(cudaDeviceAttr attribute) {
  switch (attribute) {
    case cudaDevAttrMultiProcessorCount:
      return HostCores();
    case cudaDevAttrClockRate:
      return HostClockRate();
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
  return properties;
}

cudaError_t AnswerInt(int* output, int value) {
  return Guarded([&] { return Answer<cudaError_t>(output, value); });
}

}  // namespace

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) { return AnswerInt(count, 1); }

cudaError_t cudaGetDevice(int* device) { return AnswerInt(device, 0); }

cudaError_t cudaDriverGetVersion(int* version) { return AnswerInt(version, CUDART_VERSION); }

cudaError_t cudaRuntimeGetVersion(int* version) { return AnswerInt(version, CUDART_VERSION); }

cudaError_t cudaSetDevice(int device) {
  return Guarded([&] { return CheckDevice(device); });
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
