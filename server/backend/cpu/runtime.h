// What the runtime's exported functions share. Thread-safe.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_RUNTIME_H_
#define GPUWIRE_SERVER_BACKEND_CPU_RUNTIME_H_

#include "common/cuda_api.h"
#include "server/backend/cpu/failure.h"
#include "server/backend/cpu/memory_pool.h"
#include "server/backend/cpu/scheduler.h"

namespace gpuwire::cpu {

[[nodiscard]] inline cudaError_t InvalidValue(const char* reason) {
  return Invalid<cudaError_t>(reason);
}

// Store null for a size of zero. Freeing waits for the device.
cudaError_t Allocate(MemoryPool& pool, void** pointer, size_t size);
cudaError_t Free(MemoryPool& pool, void* pointer);

// Has `forget` called at each cudaDeviceReset, when the device is idle. For static initialisers.
bool OnReset(void (*forget)()) noexcept;

// Runs the body of an exported function on the stream that `handle` names.
template <typename Body>
cudaError_t WithStream(cudaStream_t handle, const Body& body) {
  return Guarded([&] {
    const StreamRef stream = FindStream(handle);
    return stream ? body(stream) : Fail(cudaErrorInvalidResourceHandle, "the stream is not live");
  });
}

}  // namespace gpuwire::cpu

#endif  // GPUWIRE_SERVER_BACKEND_CPU_RUNTIME_H_
