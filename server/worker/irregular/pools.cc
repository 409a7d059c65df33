// Stream-ordered allocation.

#include "server/worker/pools.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "proto/wire/c_function.h"
#include "proto/wire/protocol.h"
#include "server/worker/allocation.h"
#include "server/worker/capture.h"

namespace gpuwire::worker {
namespace {

constexpr int kPoolKind = 35;  // HANDLE_KIND_MEMORY_POOL
// A pool grows by so much at least.
constexpr uint64_t kBlock = 32 * wire::kMiB;

// A worker serves one session, so there is one of these.
struct Books {
  // False, and no change, if it passes a limit.
  bool ChargeInAll(uint64_t total) {
    if (total > charged && !quota::Charge(Resource::kDeviceMemory, total - charged)) return false;
    if (total < charged) quota::Refund(Resource::kDeviceMemory, charged - total);
    charged = total;
    return true;
  }

  uint64_t Due(const Backend& backend) {
    static const auto get = GPUWIRE_FIND(backend, cuMemPoolGetAttribute);
    uint64_t held = 0;
    std::erase_if(holding, [&](const auto& entry) {
      cuuint64_t bytes = 0;
      const CUresult status =
          get(static_cast<CUmemoryPool>(entry.first), CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &bytes);
      held += bytes;
      return status == CUDA_SUCCESS && bytes == 0;
    });
    return std::max<uint64_t>(live, held - std::min(held, kBlock));
  }

  std::mutex mutex;
  std::atomic<uint64_t> live = 0;
  std::atomic<uint64_t> charged = 0;
  // The pools that have memory. One that the program has destroyed lives on here. Null for a
  // device's own.
  std::map<void*, std::shared_ptr<Object>> holding;
};

Books& TheBooks() {
  static auto& books = *new Books;
  return books;
}

cudaStream_t StreamOf(const Invocation& invocation) {
  return static_cast<cudaStream_t>(invocation.native(invocation.operation().Find("h_stream")));
}

// A pool that could not use freed memory again has grown instead. A synchronise releases that, but
// would break a capture. If the growth passes a limit all the same, the allocation is undone.
bool ChargeGrowth(const Invocation& invocation, CUdeviceptr address) {
  const Backend& backend = invocation.session().backend;
  static const auto get = GPUWIRE_FIND(backend, cuPointerGetAttribute);
  const RelaxedCapture relaxed(backend);
  void* pool = nullptr;
  get(static_cast<void*>(&pool), CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, address);
  const std::shared_ptr<Object>& named = invocation.object(invocation.operation().Find("pool"));
  const bool created = named != nullptr && named->id != TableId(kPoolKind, named->device);
  Books& books = TheBooks();
  const auto charge = [&] {
    const std::scoped_lock lock(books.mutex);
    if (pool != nullptr) books.holding.emplace(pool, created ? named : nullptr);
    return books.ChargeInAll(books.Due(backend));
  };
  if (charge() || (!AnyCapture() && backend.cudaDeviceSynchronize() == cudaSuccess && charge()))
    return true;
  Release(backend, MemoryKind::kPooled, address);
  GPUWIRE_FIND(backend, cuMemPoolTrimTo)(static_cast<CUmemoryPool>(pool), 0);
  return false;
}

}  // namespace

bool pools::Charge(uint64_t size) {
  Books& books = TheBooks();
  const std::scoped_lock lock(books.mutex);
  if (!books.ChargeInAll(std::max<uint64_t>(books.charged, books.live + size))) return false;
  books.live += size;
  return true;
}

void pools::Refund(uint64_t size) { TheBooks().live -= size; }

void pools::Settle(const SessionState& session) {
  Books& books = TheBooks();
  if (books.charged == books.live) return;
  const RelaxedCapture relaxed(session.backend);
  const std::scoped_lock lock(books.mutex);
  books.ChargeInAll(std::min<uint64_t>(books.charged, books.Due(session.backend)));
}

// A device's own pool gets an id when it is first asked for.
uint64_t pools::IdOf(SessionState& session, void* native, int device) {
  Books& books = TheBooks();
  const std::scoped_lock lock(books.mutex);
  const auto found = books.holding.find(native);
  if (found == books.holding.end()) return 0;
  if (found->second != nullptr) return found->second->id;
  const auto pool = std::make_shared<Object>(kPoolKind, TableId(kPoolKind, device), native, device);
  session.objects.Insert(pool);
  return pool->id;
}

Outcome HandleMemPoolCreate(Invocation& invocation) {
  return RunFunction(invocation, [&](const uint64_t* slots) {
    const auto& properties = *wire::FromSlot<const CUmemPoolProps*>(slots[1]);
    if (wire::ToSlot(properties.location.type) <= CU_MEM_LOCATION_TYPE_DEVICE &&
        wire::ToSlot(properties.allocType) != CU_MEM_ALLOCATION_TYPE_MANAGED)
      return Outcome();
    return invocation.Refuse(
        wire::Failure::kNotSupported,
        "the client could not reach such a pool's memory on the server's host");
  });
}

Outcome HandleMemAllocAsync(Invocation& invocation) {
  const SessionState& session = invocation.session();
  void* const function = session.functions[invocation.function()];
  cudaStream_t stream = StreamOf(invocation);
  auto* const pool =
      static_cast<CUmemoryPool>(invocation.native(invocation.operation().Find("pool")));
  // A capture's allocations are the graph's, and have no memory yet.
  const bool captures = IsCaptured(session.backend, stream);
  Outcome outcome = Allocate(invocation, MemoryKind::kPooled, [&](Range& range) {
    CUdeviceptr address = 0;
    const CUresult status =
        invocation.number("has_pool") != 0
            ? reinterpret_cast<decltype(&cuMemAllocFromPoolAsync)>(function)(&address, range.size,
                                                                             pool, stream)
            : reinterpret_cast<decltype(&cuMemAllocAsync)>(function)(&address, range.size, stream);
    range.address = address;
    if (status != CUDA_SUCCESS || address == 0 || captures || ChargeGrowth(invocation, address))
      return invocation.FromBackend(status);
    return invocation.Refuse(wire::Failure::kOutOfMemory,
                             absl::StrCat("the pools would grow by more than ",
                                          quota::WhatIsLeft(Resource::kDeviceMemory)));
  });
  if (!outcome.ok() && !captures) pools::Settle(session);
  invocation.Answer("dptr", invocation.number("dptr"));
  return outcome;
}

// Other memory is refunded at once, so it must be gone by then.
Outcome HandleMemFreeAsync(Invocation& invocation) {
  const SessionState& session = invocation.session();
  const bool pooled = [&] {
    const DeviceMemory::Lease lease = session.memory.Find(invocation.number("dptr"), 0);
    return !lease || lease->kind == MemoryKind::kPooled;
  }();
  Outcome outcome = RunFunction(invocation);
  if (outcome.ok() && !pooled && !IsCaptured(session.backend, StreamOf(invocation))) {
    const RelaxedCapture relaxed(session.backend);
    session.backend.cudaStreamSynchronize(StreamOf(invocation));
  }
  return outcome;
}

}  // namespace gpuwire::worker
