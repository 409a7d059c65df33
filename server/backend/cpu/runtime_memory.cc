// The runtime's functions that allocate and free.

#include <vector>

#include "server/backend/cpu/driver.h"
#include "server/backend/cpu/host.h"
#include "server/backend/cpu/memory_pool.h"
#include "server/backend/cpu/runtime.h"

namespace gpuwire::cpu {
namespace {

std::vector<void (*)()>& ResetHooks() {
  static auto* const hooks = new std::vector<void (*)()>;
  return *hooks;
}

}  // namespace

bool OnReset(void (*forget)()) noexcept {
  ResetHooks().push_back(forget);
  return true;
}

cudaError_t Allocate(MemoryPool& pool, void** pointer, size_t size) {
  GPUWIRE_CPU_TRY(Answer<cudaError_t>(pointer, nullptr));
  if (size == 0) return cudaSuccess;
  *pointer = pool.Allocate(size);
  if (*pointer != nullptr) return cudaSuccess;
  return Fail(cudaErrorMemoryAllocation, "the allocations would exceed the host's memory");
}

cudaError_t Free(MemoryPool& pool, void* pointer) {
  if (pointer == nullptr) return cudaSuccess;
  const char* const unknown = "the pointer is not the start of a live allocation of this kind";
  const auto block = pool.Find(pointer);
  if (!block || block->start != pointer) return InvalidValue(unknown);
  // Queued work must still find it. The pages stay mapped for work that slips in meanwhile.
  GPUWIRE_CPU_TRY(Wait(PendingInDevice()));
  if (!pool.Remove(pointer)) return InvalidValue(unknown);
  return Wait(PendingInDevice());
}

extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t size) {
  return Guarded([&] { return Allocate(MemoryPool::Device(), pointer, size); });
}

cudaError_t cudaFree(void* pointer) {
  return Guarded([&] { return Free(MemoryPool::Device(), pointer); });
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
  return Guarded([&] {
    constexpr unsigned kKnown =
        cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
    if (size != 0 && (flags & ~kKnown) != 0) return InvalidValue("unknown allocation flags");
    return Allocate(MemoryPool::Pinned(), pointer, size);
  });
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
  return cudaHostAlloc(pointer, size, cudaHostAllocDefault);
}

cudaError_t cudaFreeHost(void* pointer) {
  return Guarded([&] { return Free(MemoryPool::Pinned(), pointer); });
}

// These three serve the worker's own memory. A program's has a mirror instead.
cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned /*flags*/) {
  return Guarded([&] {
    return MemoryPool::Pinned().Register(pointer, size)
               ? cudaSuccess
               : InvalidValue("the memory is registered already, or too large");
  });
}

cudaError_t cudaHostUnregister(void* pointer) { return cudaFreeHost(pointer); }

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned /*flags*/) {
  return Guarded([&] {
    if (MemoryPool::Pinned().RoomAt(host) == 0) return InvalidValue("the memory is not pinned");
    return Answer<cudaError_t>(device, host);
  });
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  return Guarded([&] {
    if (available != nullptr) *available = MemoryPool::Device().Available();
    if (total != nullptr) *total = HostMemory();
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceReset() {
  return Guarded([] {
    GPUWIRE_CPU_TRY(Wait(PendingInDevice()));
    ForgetSettings();
    if (HasCreatedContexts()) return cudaSuccess;  // The worker has freed what was not theirs.
    DestroyAllStreams();
    for (void (*forget)() : ResetHooks()) forget();
    MemoryPool::Device().Clear();
    MemoryPool::Pinned().Clear();
    return cudaSuccess;
  });
}

}  // extern "C"

}  // namespace gpuwire::cpu
