#include "server/worker/allocation.h"

#include <sys/mman.h>

#include <memory>
#include <vector>

#include "absl/strings/str_cat.h"
#include "proto/wire/c_function.h"
#include "proto/wire/protocol.h"
#include "server/worker/pools.h"

namespace gpuwire::worker {
namespace {

using absl::StrCat;
using wire::Failure;
using wire::Role;

// Imported memory counts for the tenant once more, since it lives on when its exporter frees it.
bool Charge(MemoryKind kind, uint64_t size) {
  if (kind == MemoryKind::kPooled) return pools::Charge(size);
  return (kind == MemoryKind::kImported ? quota::SetAside : quota::Charge)(ResourceOf(kind), size);
}

void Refund(MemoryKind kind, uint64_t size) {
  if (kind == MemoryKind::kPooled) return pools::Refund(size);
  if (kind == MemoryKind::kMapped) return;  // Its physical memory is what counts.
  (kind == MemoryKind::kImported ? quota::GiveBack : quota::Refund)(ResourceOf(kind), size);
}

uint64_t RoundingOf(MemoryKind kind, uint64_t size) {
  return kind == MemoryKind::kDevice ? quota::RoundingOf(size) : 0;
}

// The retired addresses are fenced off, except where the process had mapped them already.
Outcome AllocateElsewhere(Invocation& invocation, MemoryKind kind, Range& range,
                          absl::FunctionRef<Outcome(Range&)> allocate) {
  constexpr size_t kMostAttempts = 1 << 16;
  const SessionState& session = invocation.session();
  std::vector<Range> unwanted;
  Outcome outcome = allocate(range);
  while (outcome.ok() && session.memory.IsRetired(range.address, range.size)) {
    unwanted.push_back(range);
    outcome = unwanted.size() < kMostAttempts && kind != MemoryKind::kImported
                  ? allocate(range)
                  : invocation.Refuse(Failure::kOutOfMemory,
                                      "the backend offers only addresses from before the reset");
  }
  for (const Range& other : unwanted) {
    if (other.pages == nullptr) Release(session.backend, kind, other.address);
  }
  return outcome;
}

}  // namespace

Outcome Allocate(Invocation& invocation, MemoryKind kind,
                 absl::FunctionRef<Outcome(Range&)> allocate) {
  DeviceMemory& memory = invocation.session().memory;
  const int field = invocation.operation().Find(Role::kAllocates);
  Range range = {0, wire::EvaluateSize(invocation.operation().fields[field].size, invocation)};
  uint64_t charged = 0;
  const auto charge = [&]() -> Outcome {
    if (range.size <= charged) return {};
    if (Charge(kind, range.size - charged)) {
      charged = range.size;
      return {};
    }
    return invocation.Refuse(
        Failure::kOutOfMemory,
        StrCat(range.size - charged, " bytes are more than ", quota::WhatIsLeft(ResourceOf(kind))));
  };
  Outcome outcome = charge();
  if (outcome.ok()) outcome = AllocateElsewhere(invocation, kind, range, allocate);
  if (outcome.ok() && range.address != 0) {
    outcome = charge();
    if (!outcome.ok()) Release(invocation.session().backend, kind, range.address);
  }
  if (!outcome.ok() || range.address == 0) {
    Refund(kind, charged);
    return outcome;
  }
  if (charged > range.size) Refund(kind, charged - range.size);
  if (const DeviceMemory::Lease same = memory.Find(range.address, 0)) {
    ++same->opens;
    Refund(kind, range.size);
  } else {
    quota::SetAsideAnyway(Resource::kDeviceMemory, RoundingOf(kind, range.size));
    const auto block = std::make_shared<DeviceMemory::Block>(
        range.address, range.size, kind, invocation.envelope().device, range.pages);
    if (kind == MemoryKind::kPooled) block->context = wire::kNoContext;
    memory.Add(block);
  }
  invocation.value(field).number = range.address;
  invocation.effects().allocated_bytes = range.size;
  return {};
}

Outcome Free(Invocation& invocation,
             absl::FunctionRef<Outcome(const DeviceMemory::Block&)> release) {
  DeviceMemory& memory = invocation.session().memory;
  const int field = invocation.operation().Find(Role::kFrees);
  const uint64_t address = invocation.value(field).number;
  if (const DeviceMemory::Lease lease = memory.Find(address, 0);
      lease && lease->kind == MemoryKind::kMapped) {
    return invocation.Refuse(Failure::kInvalidValue, "only cuMemUnmap removes a mapping");
  }
  const std::shared_ptr<DeviceMemory::Block> block = memory.Remove(address);
  if (block == nullptr) {
    return invocation.Refuse(Failure::kInvalidValue,
                             StrCat(invocation.operation().fields[field].name, " (0x",
                                    absl::Hex(address), ") is not the start of a live allocation"));
  }
  Outcome outcome = release(*block);
  if (outcome.ok() && --block->opens == 0) {
    Forget(invocation.session(), block);
  } else {
    memory.Add(block);
    invocation.effects().allocated_bytes = block->size;
  }
  return outcome;
}

void Forget(SessionState& session, const std::shared_ptr<DeviceMemory::Block>& block) {
  Refund(block->kind, block->size);
  quota::GiveBack(Resource::kDeviceMemory, RoundingOf(block->kind, block->size));
  session.exports.Withdraw(block.get());
  session.shared.Forget(block);
}

cudaError_t Release(const Backend& backend, MemoryKind kind, uint64_t address) {
  void* pointer = wire::FromSlot<void*>(address);
  if (kind == MemoryKind::kImported) return backend.cudaIpcCloseMemHandle(pointer);
  return kind == MemoryKind::kPinned ? backend.cudaFreeHost(pointer) : backend.cudaFree(pointer);
}

void Fence(uint64_t begin, uint64_t end) {
  constexpr uint64_t kStep = wire::kMiB;
  begin = begin / kStep * kStep;
  if (begin >= end) return;
  void* wanted = wire::FromSlot<void*>(begin);
  void* got =
      mmap(wanted, end - begin, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (got == wanted) return;
  if (got != MAP_FAILED) munmap(got, end - begin);
  const uint64_t half = (end - begin) / 2 / kStep * kStep;
  if (half == 0) return;
  Fence(begin, begin + half);
  Fence(begin + half, end);
}

}  // namespace gpuwire::worker
