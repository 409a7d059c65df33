// Pinned and managed memory, callbacks, IPC and the reset.

#include <cstdint>

#include "client-cpp/host_calls.h"
#include "client-cpp/invoke.h"
#include "client_helpers.h"

namespace client = gpuwire::client;
namespace helper = client::helper;

namespace {

cudaError_t Error(int status) { return static_cast<cudaError_t>(status); }

cudaError_t Error(client::Result result) { return Error(result.status); }

cudaError_t Invalid(const char* name, const char* detail) {
  return Error(client::RefuseRuntimeCall(name, cudaErrorInvalidValue, detail));
}

}  // namespace

extern "C" {

cudaError_t cudaHostAlloc(void** pHost, size_t size, unsigned flags) {
  return Error(client::AllocatePinned(__func__, pHost, size, flags));
}

cudaError_t cudaMallocHost(void** ptr, size_t size) {
  return Error(client::AllocatePinned(__func__, ptr, size, cudaHostAllocDefault));
}

cudaError_t cudaFreeHost(void* ptr) { return Error(client::FreePinned(__func__, ptr)); }

cudaError_t cudaHostRegister(void* ptr, size_t size, unsigned flags) {
  return Error(client::Register(__func__, ptr, size, flags));
}

cudaError_t cudaHostUnregister(void* ptr) { return Error(client::Unregister(__func__, ptr)); }

cudaError_t cudaHostGetDevicePointer(void** pDevice, void* pHost, unsigned flags) {
  return Error(client::GetDevicePointer(__func__, pDevice, pHost, flags));
}

cudaError_t cudaHostGetFlags(unsigned* pFlags, void* pHost) {
  return Error(client::GetHostFlags(__func__, pFlags, pHost));
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* ptr) {
  return Error(client::GetPointerAttributes(__func__, attributes, ptr));
}

cudaError_t cudaMallocManaged(void** devPtr, size_t size, unsigned flags) {
  return Error(client::AllocateManaged(__func__, devPtr, size, flags));
}

cudaError_t cudaMemPrefetchAsync(const void* devPtr, size_t count, cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream) {
  return Error(client::InvokeAs(__func__, helper::kMemPrefetch, devPtr, count, location.type,
                                location.id, flags, stream));
}

cudaError_t cudaMemAdvise(const void* devPtr, size_t count, cudaMemoryAdvise advice,
                          cudaMemLocation location) {
  return Error(client::InvokeAs(__func__, helper::kMemAdvise, devPtr, count, advice, location.type,
                                location.id));
}

cudaError_t cudaMemRangeGetAttribute(void* data, size_t dataSize, cudaMemRangeAttribute attribute,
                                     const void* devPtr, size_t count) {
  return Error(client::InvokeAs(__func__, helper::kMemRangeGetAttribute, data, dataSize, attribute,
                                devPtr, count));
}

// NOLINTNEXTLINE(readability-non-const-parameter): NVIDIA's declaration.
cudaError_t cudaMemRangeGetAttributes(void** data, size_t* dataSizes,
                                      cudaMemRangeAttribute* attributes, size_t numAttributes,
                                      const void* devPtr, size_t count) {
  return Error(client::GetRangeAttributes(__func__, data, dataSizes,
                                          reinterpret_cast<const int*>(attributes), numAttributes,
                                          devPtr, count));
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback,
                                  void* userData, unsigned flags) {
  if (callback == nullptr || flags != 0)
    return Invalid(__func__, "a null callback, or unknown flags");
  return Error(client::AddCallback(__func__, stream,
                                   [=](int status) { callback(stream, Error(status), userData); }));
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t fn, void* userData) {
  return Error(client::LaunchHostFunction(__func__, stream, fn, userData));
}

cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t* handle, void* devPtr) {
  return Error(client::InvokeAs(__func__, helper::kIpcGetMemHandle, handle, devPtr));
}

cudaError_t cudaIpcOpenMemHandle(void** devPtr, cudaIpcMemHandle_t handle, unsigned flags) {
  return Error(client::InvokeAs(__func__, helper::kIpcOpenMemHandle, devPtr, &handle, flags));
}

cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t* handle, cudaEvent_t event) {
  return Error(client::InvokeAs(__func__, helper::kIpcGetEventHandle, handle, event));
}

cudaError_t cudaIpcOpenEventHandle(cudaEvent_t* event, cudaIpcEventHandle_t handle) {
  return Error(client::InvokeAs(__func__, helper::kIpcOpenEventHandle, event, &handle));
}

cudaError_t cudaDeviceReset() { return Error(client::ResetDevice(__func__)); }

}  // extern "C"
