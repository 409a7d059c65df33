// The runtime's stream functions.

#include <algorithm>

#include "server/backend/cpu/runtime.h"

namespace gpuwire::cpu {
namespace {

constexpr int kLeastPriority = 0;
constexpr int kGreatestPriority = -5;

}  // namespace

extern "C" {

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return Guarded([&] {
    if (least != nullptr) *least = kLeastPriority;
    if (greatest != nullptr) *greatest = kGreatestPriority;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return Guarded([&] {
    if (stream == nullptr) return InvalidValue("the pointer for the new stream is null");
    if (flags > cudaStreamNonBlocking) return InvalidValue("unknown stream flags");
    *stream = CreateStream({flags, std::clamp(priority, kGreatestPriority, kLeastPriority)});
    return cudaSuccess;
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, kLeastPriority);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return Guarded([&] {
    if (DestroyStream(stream)) return cudaSuccess;
    return Fail(cudaErrorInvalidResourceHandle, "the stream is built in, or not live");
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t handle, unsigned* flags) {
  return WithStream(handle, [&](const StreamRef& stream) {
    return Answer<cudaError_t>(flags, OptionsOf(*stream).flags);
  });
}

cudaError_t cudaStreamGetPriority(cudaStream_t handle, int* priority) {
  return WithStream(handle, [&](const StreamRef& stream) {
    return Answer<cudaError_t>(priority, OptionsOf(*stream).priority);
  });
}

cudaError_t cudaStreamQuery(cudaStream_t handle) {
  return WithStream(handle, [](const StreamRef& stream) { return Query(PendingIn(stream)); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  return WithStream(handle, [](const StreamRef& stream) { return Wait(PendingIn(stream)); });
}

cudaError_t cudaDeviceSynchronize() {
  return Guarded([] { return Wait(PendingInDevice()); });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t handle, cudaHostFn_t function, void* data) {
  return WithStream(handle, [&](const StreamRef& stream) {
    if (function == nullptr) return InvalidValue("the host function is null");
    Enqueue(stream, [function, data] { function(data); });
    return cudaSuccess;
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t handle, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  return WithStream(handle, [&](const StreamRef& stream) {
    if (callback == nullptr || flags != 0) return InvalidValue("a null callback, or unknown flags");
    Enqueue(stream, [=] { callback(handle, Query({}), data); });
    return cudaSuccess;
  });
}

}  // extern "C"

}  // namespace gpuwire::cpu
