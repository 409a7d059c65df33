// Pinned and managed memory. Only addresses that the books know reach the backend, which might
// take any other for memory of this process.

#include <vector>

#include "absl/strings/str_cat.h"
#include "proto/wire/c_function.h"
#include "server/worker/allocation.h"

namespace gpuwire::worker {
namespace {

using wire::Failure;

Outcome AllocateAndAnswer(Invocation& invocation, MemoryKind kind, unsigned flags,
                          SameHost* same_host = nullptr) {
  const Backend& backend = invocation.session().backend;
  const auto function =
      kind == MemoryKind::kPinned ? backend.cudaHostAlloc : backend.cudaMallocManaged;
  Outcome outcome = Allocate(invocation, kind, [&](Range& range) {
    const SameHost::Pinned pinned =
        same_host ? same_host->AllocatePinned(range.size) : SameHost::Pinned();
    range.pages = pinned.pages;
    invocation.effects().file_offset = pinned.file_offset;
    void* memory = pinned.pages.get();
    const cudaError_t status =
        memory != nullptr ? cudaSuccess : function(&memory, range.size, flags);
    range.address = wire::ToSlot(memory);
    return invocation.FromBackend(status);
  });
  const char* field = invocation.operation().response()[0].name;
  invocation.Answer(field, invocation.number(field));
  return outcome;
}

Outcome WithManagedMemory(Invocation& invocation, uint64_t size,
                          absl::FunctionRef<cudaError_t(const Backend&, void*)> call) {
  const SessionState& session = invocation.session();
  const uint64_t address = invocation.number("dev_ptr");
  const DeviceMemory::Lease lease = session.memory.Find(address, size);
  if (lease && lease->kind == MemoryKind::kManaged) {
    return invocation.FromBackend(call(session.backend, wire::FromSlot<void*>(address)));
  }
  return invocation.Refuse(Failure::kInvalidValue,
                           absl::StrCat("dev_ptr ", lease ? "is not managed memory"
                                                          : session.memory.Explain(address, size)));
}

cudaMemLocation LocationOf(const Invocation& invocation) {
  return {wire::FromSlot<cudaMemLocationType>(invocation.number("location_type")),
          static_cast<int>(invocation.number("location_id"))};
}

}  // namespace

// The worker reads a mirror, which is slow if it is write-combined.
Outcome HandleHostAlloc(Invocation& invocation) {
  const unsigned flags = invocation.number("flags") & ~cudaHostAllocWriteCombined;
  const bool known = (flags & ~(cudaHostAllocPortable | cudaHostAllocMapped)) == 0;
  return AllocateAndAnswer(invocation, MemoryKind::kPinned, flags,
                           known ? invocation.session().same_host : nullptr);
}

Outcome HandleFreeHost(Invocation& invocation) {
  const SessionState& session = invocation.session();
  const uint64_t address = invocation.number("ptr");
  if (address == 0) return invocation.FromBackend(session.backend.cudaFreeHost(nullptr));
  return Free(invocation, [&](const DeviceMemory::Block& block) {
    return invocation.FromBackend(block.pages != nullptr
                                      ? session.backend.cudaDeviceSynchronize()
                                      : Release(session.backend, MemoryKind::kPinned, address));
  });
}

Outcome HandleHostRegister(Invocation& invocation) {
  return AllocateAndAnswer(invocation, MemoryKind::kPinned, cudaHostAllocPortable);
}

Outcome HandleMallocManaged(Invocation& invocation) {
  return AllocateAndAnswer(invocation, MemoryKind::kManaged, invocation.number("flags"));
}

Outcome HandleShareMemory(Invocation& invocation) {
  SessionState& session = invocation.session();
  const DeviceMemory::Lease lease = session.memory.Find(invocation.number("dev_ptr"), 0);
  if (!lease || !IsOnHost(lease->kind) || lease->pages != nullptr) {
    return invocation.Refuse(Failure::kInvalidValue, "dev_ptr is neither a mirror nor managed");
  }
  if (lease->kind == MemoryKind::kManaged) {
    int concurrent = 0;
    const cudaError_t status = session.backend.cudaDeviceGetAttribute(
        &concurrent, cudaDevAttrConcurrentManagedAccess, lease->device);
    if (status != cudaSuccess) return invocation.FromBackend(status);
    if (concurrent == 0 && !session.backend.runs_on_host()) {
      return invocation.Refuse(Failure::kNotSupported,
                               "the server cannot touch managed memory while this device is busy");
    }
  }
  if (session.shared.Share(lease.block())) return {};
  return invocation.Refuse(Failure::kOutOfMemory, "the server has no room for a second copy");
}

Outcome HandlePointerGetAttributes(Invocation& invocation) {
  const DeviceMemory::Lease lease = invocation.session().memory.Find(invocation.number("ptr"), 0);
  cudaMemoryType type = lease ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered;
  if (lease && lease->kind == MemoryKind::kPinned) type = cudaMemoryTypeHost;
  if (lease && lease->kind == MemoryKind::kManaged) type = cudaMemoryTypeManaged;
  invocation.Answer("type", type);
  invocation.Answer("device", wire::ToSlot(lease ? lease->device : cudaInvalidDeviceId));
  return {};
}

Outcome HandleMemPrefetch(Invocation& invocation) {
  const uint64_t count = invocation.number("count");
  return WithManagedMemory(invocation, count, [&](const Backend& backend, void* memory) {
    return backend.cudaMemPrefetchAsync(memory, count, LocationOf(invocation),
                                        invocation.number("flags"), invocation.stream());
  });
}

Outcome HandleMemAdvise(Invocation& invocation) {
  const uint64_t count = invocation.number("count");
  return WithManagedMemory(invocation, count, [&](const Backend& backend, void* memory) {
    return backend.cudaMemAdvise(memory, count,
                                 wire::FromSlot<cudaMemoryAdvise>(invocation.number("advice")),
                                 LocationOf(invocation));
  });
}

Outcome HandleMemRangeGetAttribute(Invocation& invocation) {
  const uint64_t count = invocation.number("count");
  const uint64_t size = invocation.number("data_size");
  return WithManagedMemory(invocation, count, [&](const Backend& backend, void* memory) {
    std::vector<int32_t> data((size / sizeof(int32_t)) + 1);
    const cudaError_t status = backend.cudaMemRangeGetAttribute(
        data.data(), size, wire::FromSlot<cudaMemRangeAttribute>(invocation.number("attribute")),
        memory, count);
    const wire::FieldSpec& field = invocation.operation().response()[0];
    wire::AppendArray(invocation.response(), field.number, field.type, data.data(),
                      data.size() - 1);
    return status;
  });
}

Outcome HandleStreamAttachMem(Invocation& invocation) {
  const uint64_t length = invocation.number("length");
  return WithManagedMemory(invocation, length, [&](const Backend& backend, void* memory) {
    return backend.cudaStreamAttachMemAsync(invocation.stream(), memory, length,
                                            invocation.number("flags"));
  });
}

}  // namespace gpuwire::worker
