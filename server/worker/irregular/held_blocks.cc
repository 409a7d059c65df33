// Steers allocations away from addresses that a client's own host memory occupies. CUDA's allocator
// takes no hint, so the worker keeps the blocks that land there until one lands elsewhere.

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "proto/wire/c_function.h"
#include "proto/wire/protocol.h"
#include "server/worker/allocation.h"
#include "server/worker/contexts.h"
#include "server/worker/invocation.h"

namespace gpuwire::worker {
namespace {

// CUDA carves smaller allocations from blocks of this size. Those are kept for good: one that was
// freed would be the next to be handed out.
constexpr uint64_t kGranule = 2 * wire::kMiB;
constexpr uint64_t kLeastLimit = 256 * wire::kMiB;
// How far on either side of a block it fences, which bounds the time that takes.
constexpr uint64_t kFenceReach = 32768 * wire::kMiB;

// A worker serves one session, so there is one of these.
struct HeldBlocks {
  struct Block {
    uint64_t address;
    uint64_t size;
    MemoryKind kind;
    int device;
    std::shared_ptr<void> pages = nullptr;
    uint64_t context = current_place.context;
  };

  void Keep(const Block& block) {
    bytes += block.size;
    quota::SetAsideAnyway(ResourceOf(block.kind), block.size);
    (block.size >= kGranule ? large : small).push_back(block);
  }

  void Settle(const Block& block) {
    bytes -= block.size;
    quota::GiveBack(ResourceOf(block.kind), block.size);
  }

  std::mutex mutex;
  std::vector<Block> large;
  std::vector<Block> small;
  uint64_t bytes = 0;
};

HeldBlocks& Held() {
  static auto& held = *new HeldBlocks;
  return held;
}

const OnContextEnd kForget([](SessionState& session, Place place) {
  HeldBlocks& held = Held();
  const std::scoped_lock lock(held.mutex);
  const auto forget = [&](const HeldBlocks::Block& block) {
    if (Place{block.device, block.context} != place) return false;
    held.Settle(block);
    if (block.pages == nullptr) Release(session.backend, block.kind, block.address);
    return true;
  };
  std::erase_if(held.large, forget);
  std::erase_if(held.small, forget);
});

}  // namespace

Outcome HandleHoldBlock(Invocation& invocation) {
  SessionState& session = invocation.session();
  HeldBlocks& held = Held();
  const std::scoped_lock lock(held.mutex);
  const uint64_t address = invocation.number("dev_ptr");
  // Held blocks count as the tenant's but not as the session's, so they have a limit of the same
  // size to themselves. On a GPU, it must allow for filling the addresses that CUDA has set aside.
  uint64_t limit = quota::SessionLimit(Resource::kDeviceMemory);
  if (const DeviceMemory::Lease block = session.memory.Find(address, 0)) {
    if (block->kind == MemoryKind::kMapped)
      return invocation.Refuse(wire::Failure::kInvalidValue, "dev_ptr is in a mapping");
    limit = std::min(limit, quota::SessionLimit(ResourceOf(block->kind)));
  }
  if (!session.backend.runs_on_host()) limit = std::max(limit, kLeastLimit);
  if (held.bytes >= limit) {
    return invocation.Refuse(wire::Failure::kOutOfMemory, "too many blocks are held already");
  }
  const std::shared_ptr<DeviceMemory::Block> first = session.memory.Remove(address);
  if (first == nullptr) {
    return invocation.Refuse(wire::Failure::kInvalidValue, "dev_ptr is not a live allocation");
  }
  const uint64_t size = first->size;
  Forget(session, first);
  if (first->kind == MemoryKind::kImported) {  // While it is open, its handle leads here.
    Release(session.backend, first->kind, address);
  } else {
    held.Keep({address, size, first->kind, first->device, first->pages, first->context});
  }
  Fence(std::max(invocation.number("taken_begin"), address - std::min(address, kFenceReach)),
        std::min(invocation.number("taken_end"), address + size + kFenceReach));

  const auto hold_another = [&](uint64_t bytes) {
    void* block = nullptr;
    if (held.bytes + bytes > limit || quota::IsTooMuchForTenant(Resource::kDeviceMemory, bytes) ||
        session.backend.cudaMalloc(&block, bytes) != cudaSuccess) {
      session.backend.cudaGetLastError();
      return false;
    }
    const uint64_t begin = wire::ToSlot(block);
    const bool taken =
        begin < invocation.number("taken_end") && begin + bytes > invocation.number("taken_begin");
    if (taken) {
      held.Keep({begin, bytes, MemoryKind::kDevice, invocation.envelope().device});
    } else {
      session.backend.cudaFree(block);
    }
    return taken;
  };
  // CUDA has set addresses aside already, which no fence stops. So fill the range with ever larger
  // blocks, then what is left of it with blocks like the first.
  uint64_t filler = kGranule;
  while (hold_another(filler)) filler = std::min(2 * filler, 256 * wire::kMiB);
  for (int i = 0; i < 8192 && hold_another(size); ++i) {
  }
  return {};
}

Outcome HandleReleaseBlocks(Invocation& invocation) {
  HeldBlocks& held = Held();
  const std::scoped_lock lock(held.mutex);
  for (; !held.large.empty(); held.large.pop_back()) {
    HeldBlocks::Block& block = held.large.back();
    const cudaError_t status =
        std::exchange(block.pages, nullptr) != nullptr
            ? cudaSuccess
            : Release(invocation.session().backend, block.kind, block.address);
    if (status != cudaSuccess) return invocation.FromBackend(status);
    held.Settle(block);
    Fence(block.address, block.address + block.size);
  }
  return {};
}

}  // namespace gpuwire::worker
