// The runtime's functions that are not one operation each.

#include <cstring>
#include <utility>

#include "client-cpp/invoke.h"
#include "client-cpp/reserved_pages.h"
#include "client_helpers.h"
#include "common/status_names.h"
#include "cuda_runtime_api.h"

namespace gpuwire::client {
namespace {

// As in CUDA, a side that `kind` puts on the device must be there, and any other goes by its
// address.
int Copy(const char* name, void* to, const void* from, size_t count, cudaMemcpyKind kind,
         bool asynchronous, cudaStream_t stream) {
  if (count == 0) return cudaSuccess;
  if (wire::ToSlot(kind) > cudaMemcpyDefault) {
    return RefuseRuntimeCall(name, cudaErrorInvalidMemcpyDirection, "kind is no cudaMemcpyKind");
  }
  const bool both = kind == cudaMemcpyDeviceToDevice;
  const bool to_device =
      both || kind == cudaMemcpyHostToDevice || IsDeviceAddress(wire::ToSlot(to));
  const bool from_device =
      both || kind == cudaMemcpyDeviceToHost || IsDeviceAddress(wire::ToSlot(from));
  if (to_device && from_device) {
    const size_t function = asynchronous ? helper::kCopyOnDeviceAsync : helper::kCopyOnDevice;
    return InvokeAs(name, function, to, from, count, cudaMemcpyDeviceToDevice, stream).status;
  }
  if (to_device || from_device) {
    const size_t function = to_device ? helper::kCopyToDevice : helper::kCopyFromDevice;
    return InvokeAs(name, function, to, from, count, asynchronous, stream).status;
  }
  if (to == nullptr || from == nullptr) {
    return RefuseRuntimeCall(name, cudaErrorInvalidValue, "dst or src is null");
  }
  const int status = PrepareHostCopy(name, to, count, from, count, stream);
  if (status == cudaSuccess) std::memmove(to, from, count);
  return status;
}

}  // namespace
}  // namespace gpuwire::client

namespace client = gpuwire::client;

extern "C" {

cudaError_t cudaMemcpy(void* dst, const void* src, size_t count, cudaMemcpyKind kind) {
  return static_cast<cudaError_t>(client::Copy(__func__, dst, src, count, kind, false, nullptr));
}

cudaError_t cudaMemcpyAsync(void* dst, const void* src, size_t count, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return static_cast<cudaError_t>(client::Copy(__func__, dst, src, count, kind, true, stream));
}

cudaError_t cudaGetLastError() {
  return static_cast<cudaError_t>(std::exchange(client::LastRuntimeError(), cudaSuccess));
}

cudaError_t cudaPeekAtLastError() { return static_cast<cudaError_t>(client::LastRuntimeError()); }

const char* cudaGetErrorName(cudaError_t error) { return gpuwire::RuntimeStatusName(error); }

const char* cudaGetErrorString(cudaError_t error) {
  const char* text = client::AskForErrorString(error);
  return text != nullptr ? text : gpuwire::RuntimeStatusText(error);
}

}  // extern "C"
