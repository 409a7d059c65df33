// Steers allocations away from addresses that a client's own host memory occupies. CUDA's allocator
// takes no hint, so the worker keeps the blocks that land there until one lands elsewhere.

#include <sys/mman.h>

#include <algorithm>
#include <mutex>
#include <vector>

#include "proto/wire/c_function.h"
#include "proto/wire/protocol.h"
#include "server/worker/invocation.h"

namespace gpuwire::worker {
namespace {

// CUDA carves smaller allocations from blocks of this size. Those are kept for good: one that was
// freed would be the next to be handed out.
constexpr uint64_t kGranule = 2 * wire::kMiB;
constexpr uint64_t kFenceStep = wire::kMiB;
// How far on either side of a block it fences, which bounds the time that takes.
constexpr uint64_t kFenceReach = 32768 * wire::kMiB;

// Maps what is still free of a range, without access and for good, so that no allocator in this
// process takes addresses from there. It costs no memory.
void Fence(uint64_t begin, uint64_t end) {
  if (begin >= end) return;
  void* wanted = wire::FromSlot<void*>(begin);
  void* got =
      mmap(wanted, end - begin, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (got == wanted) return;
  if (got != MAP_FAILED) munmap(got, end - begin);
  const uint64_t half = (end - begin) / 2 / kFenceStep * kFenceStep;
  if (half == 0) return;
  Fence(begin, begin + half);
  Fence(begin + half, end);
}

// A worker serves one session, so there is one of these.
struct HeldBlocks {
  struct Block {
    void* address;
    uint64_t size;
  };

  void Keep(Block block) {
    bytes += block.size;
    if (block.size >= kGranule) large.push_back(block);
  }

  std::mutex mutex;
  std::vector<Block> large;
  uint64_t bytes = 0;
};

HeldBlocks& Held() {
  static auto& held = *new HeldBlocks;
  return held;
}

}  // namespace

Outcome HandleHoldBlock(Invocation& invocation) {
  SessionState& session = invocation.session();
  HeldBlocks& held = Held();
  const std::scoped_lock lock(held.mutex);
  // Held blocks do not count as the session's, so they have a limit of the same size to themselves.
  if (held.bytes >= session.memory.limit()) {
    return invocation.Refuse(wire::Failure::kOutOfMemory, "too many blocks are held already");
  }
  const uint64_t address = invocation.number("dev_ptr");
  const uint64_t size = session.memory.Remove(address);
  if (size == 0) {
    return invocation.Refuse(wire::Failure::kInvalidValue, "dev_ptr is not a live allocation");
  }
  session.memory.Refund(size);
  held.Keep({wire::FromSlot<void*>(address), size});
  const uint64_t lowest =
      std::max(invocation.number("taken_begin"), address - std::min(address, kFenceReach));
  Fence(lowest / kFenceStep * kFenceStep,
        std::min(invocation.number("taken_end"), address + size + kFenceReach));

  const auto hold_another = [&](uint64_t bytes) {
    void* block = nullptr;
    if (held.bytes + bytes > session.memory.limit() ||
        session.backend.cudaMalloc(&block, bytes) != cudaSuccess) {
      session.backend.cudaGetLastError();
      return false;
    }
    const uint64_t begin = wire::ToSlot(block);
    const bool taken =
        begin < invocation.number("taken_end") && begin + bytes > invocation.number("taken_begin");
    if (taken) {
      held.Keep({block, bytes});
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
    const HeldBlocks::Block block = held.large.back();
    const cudaError_t status = invocation.session().backend.cudaFree(block.address);
    if (status != cudaSuccess) return invocation.FromBackend(status);
    held.bytes -= block.size;
    Fence(wire::ToSlot(block.address), wire::ToSlot(block.address) + block.size);
  }
  return {};
}

}  // namespace gpuwire::worker
