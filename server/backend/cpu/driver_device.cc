// The driver's devices and contexts.

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <string_view>
#include <utility>

#include "common/status_names.h"
#include "server/backend/cpu/device.h"
#include "server/backend/cpu/driver.h"

struct CUctx_st {
  uint64_t id;
  unsigned flags = 0;
};

namespace gpuwire::cpu {
namespace {

CUctx_st primary = {1};
std::atomic<uint64_t> last_id = 1;
std::atomic<int> created = 0;
// The worker keeps no deeper stack.
thread_local CUcontext below = nullptr;

// Runs `body` with another context current.
template <typename Body>
cudaError_t With(CUcontext context, const Body& body) {
  CUctx_st* const before = std::exchange(CurrentContext(), context);
  const cudaError_t status = body();
  CurrentContext() = before;
  return status;
}

// Runs `body` with the device's properties.
template <typename Body>
CUresult WithProperties(CUdevice device, const Body& body) {
  cudaDeviceProp properties = {};
  const cudaError_t status = cudaGetDeviceProperties(&properties, device);
  return AsDriver(status != cudaSuccess ? status : body(properties));
}

// Null stands for the current context.
template <typename T>
CUresult AnswerFor(CUcontext context, T* output, T (*ask)(const CUctx_st&)) {
  if (context != nullptr) return AsDriver(Answer<cudaError_t>(output, ask(*context)));
  return InContext([&] { return Answer<cudaError_t>(output, ask(*CurrentContext())); });
}

template <typename Body>
CUresult WithPeer(CUcontext peer, const Body& body) {
  if (peer == nullptr) return Fail(CUDA_ERROR_INVALID_CONTEXT, "the peer is null");
  return InContext(body);
}

bool IsPlainFormat(CUarray_format format) {
  constexpr int kFormats[] = {CU_AD_FORMAT_UNSIGNED_INT8,  CU_AD_FORMAT_UNSIGNED_INT16,
                              CU_AD_FORMAT_UNSIGNED_INT32, CU_AD_FORMAT_SIGNED_INT8,
                              CU_AD_FORMAT_SIGNED_INT16,   CU_AD_FORMAT_SIGNED_INT32,
                              CU_AD_FORMAT_HALF,           CU_AD_FORMAT_FLOAT};
  return std::ranges::count(kFormats, std::bit_cast<int>(format)) != 0;
}

}  // namespace

CUcontext PrimaryContext() { return &primary; }

CUcontext& CurrentContext() {
  thread_local CUcontext current = &primary;
  return current;
}

bool HasCreatedContexts() { return created != 0; }

extern "C" {

CUresult cuInit(unsigned flags) {
  return AsDriver(flags == 0 ? cudaSuccess : InvalidValue("the flags must be 0"));
}

CUresult cuDriverGetVersion(int* version) { return AsDriver(cudaDriverGetVersion(version)); }

CUresult cuGetErrorString(CUresult error, const char** text) {
  *text = DriverStatusText(std::bit_cast<int>(error));
  return *text != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int* count) { return AsDriver(cudaGetDeviceCount(count)); }

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  if (const cudaError_t status = CheckDevice(ordinal)) return AsDriver(status);
  return AsDriver(Answer<cudaError_t>(device, ordinal));
}

CUresult cuDeviceGetName(char* name, int room, CUdevice device) {
  return WithProperties(device, [&](const cudaDeviceProp& properties) {
    if (room < 1) return InvalidValue("there is no room for the name");
    name[std::string_view(properties.name).copy(name, room - 1)] = 0;
    return cudaSuccess;
  });
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return WithProperties(
      device, [&](const cudaDeviceProp& all) { return Answer<cudaError_t>(uuid, all.uuid); });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return WithProperties(device, [&](const cudaDeviceProp& all) {
    return Answer<cudaError_t>(bytes, all.totalGlobalMem);
  });
}

CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  return WithProperties(device, [&](const cudaDeviceProp& all) {
    GPUWIRE_CPU_TRY(Answer<cudaError_t>(major, all.major));
    return Answer<cudaError_t>(minor, all.minor);
  });
}

CUresult cuDeviceGetProperties(CUdevprop* result, CUdevice device) {
  return WithProperties(device, [&](const cudaDeviceProp& all) {
    CUdevprop some = {};
    some.maxThreadsPerBlock = all.maxThreadsPerBlock;
    some.SIMDWidth = all.warpSize;
    some.memPitch = static_cast<int>(all.memPitch);
    some.clockRate = DeviceAttribute(cudaDevAttrClockRate);
    some.textureAlign = static_cast<int>(all.textureAlignment);
    return Answer<cudaError_t>(result, some);
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return AsDriver(cudaDeviceGetAttribute(value, std::bit_cast<cudaDeviceAttr>(attribute), device));
}

CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t* width, CUarray_format format, unsigned channels,
                                            CUdevice device) {
  if (const cudaError_t status = CheckDevice(device)) return AsDriver(status);
  if (!IsPlainFormat(format) || !std::has_single_bit(channels) || channels > 4) {
    return AsDriver(InvalidValue("no texture has that format, or so many channels"));
  }
  return AsDriver(Answer<cudaError_t>(width, DeviceAttribute(cudaDevAttrMaxTexture1DLinearWidth)));
}

CUresult cuDeviceGetPCIBusId(char* text, int room, CUdevice device) {
  return AsDriver(cudaDeviceGetPCIBusId(text, room, device));
}

CUresult cuDeviceGetByPCIBusId(CUdevice* device, const char* text) {
  return AsDriver(cudaDeviceGetByPCIBusId(device, text));
}

CUresult cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer) {
  return AsDriver(cudaDeviceCanAccessPeer(can, device, peer));
}

CUresult cuDeviceGetP2PAttribute(int* value, CUdevice_P2PAttribute attribute, CUdevice from,
                                 CUdevice to) {
  return AsDriver(
      cudaDeviceGetP2PAttribute(value, std::bit_cast<cudaDeviceP2PAttr>(attribute), from, to));
}

// The worker counts the references.
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  if (const cudaError_t status = CheckDevice(device)) return AsDriver(status);
  return AsDriver(Answer<cudaError_t>(context, &primary));
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  if (const cudaError_t status = CheckDevice(device)) return AsDriver(status);
  if ((flags & CU_CTX_MAP_HOST) != 0)
    return AsDriver(InvalidValue("a primary context always maps host memory"));
  return AsDriver(With(&primary, [&] { return cudaSetDeviceFlags(flags); }));
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  if (const cudaError_t status = CheckDevice(device)) return AsDriver(status);
  const cudaError_t status = With(&primary, [&] { return cudaGetDeviceFlags(flags); });
  if (status != cudaSuccess) return AsDriver(status);
  *flags &= ~CU_CTX_MAP_HOST;
  return AsDriver(Answer<cudaError_t>(active, 1));
}

CUresult cuCtxCreate(CUcontext* result, CUctxCreateParams* /*parameters*/, unsigned flags,
                     CUdevice device) {
  return AsDriver(Guarded([&] {
    GPUWIRE_CPU_TRY(CheckDevice(device));
    auto context = std::make_unique<CUctx_st>(++last_id, flags);
    GPUWIRE_CPU_TRY(With(context.get(), [&] {
      const cudaError_t status = cudaSetDeviceFlags(flags);
      if (status != cudaSuccess) ForgetSettings();
      return status;
    }));
    ++created;
    *result = context.release();
    below = std::exchange(CurrentContext(), *result);
    return cudaSuccess;
  }));
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  *context = std::exchange(CurrentContext(), std::exchange(below, nullptr));
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  CurrentContext() = context;
  return CUDA_SUCCESS;
}

// The worker has freed what was in it.
CUresult cuCtxDestroy(CUcontext context) {
  CurrentContext() = context;
  ForgetSettings();
  CurrentContext() = nullptr;
  delete context;
  --created;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  return AnswerFor(context, id, +[](const CUctx_st& own) -> unsigned long long { return own.id; });
}

CUresult cuCtxGetApiVersion(CUcontext context, unsigned* version) {
  return AnswerFor(context, version, +[](const CUctx_st& /*own*/) { return 3020U; });
}

CUresult cuCtxGetFlags(unsigned* flags) {
  return InContext([&] {
    return CurrentContext() == &primary ? cudaGetDeviceFlags(flags)
                                        : Answer<cudaError_t>(flags, CurrentContext()->flags);
  });
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  return WithPeer(peer, [&] { return cudaDeviceEnablePeerAccess(0, flags); });
}

CUresult cuCtxDisablePeerAccess(CUcontext peer) {
  return WithPeer(peer, [] { return cudaDeviceDisablePeerAccess(0); });
}

}  // extern "C"

}  // namespace gpuwire::cpu
