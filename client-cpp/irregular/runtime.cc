// The runtime's functions that are not one operation each.

#include <utility>

#include "client-cpp/copies.h"
#include "client-cpp/invoke.h"
#include "common/status_names.h"
#include "cuda_runtime_api.h"

namespace client = gpuwire::client;

extern "C" {

cudaError_t cudaMemcpy(void* dst, const void* src, size_t count, cudaMemcpyKind kind) {
  return static_cast<cudaError_t>(client::CopyLinear({__func__}, dst, src, count, kind));
}

cudaError_t cudaMemcpyAsync(void* dst, const void* src, size_t count, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return static_cast<cudaError_t>(
      client::CopyLinear({__func__, true, stream}, dst, src, count, kind));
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
