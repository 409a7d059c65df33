// Steers allocations away from addresses that a client's own host memory occupies. CUDA's allocator
// takes no hint, so the worker keeps the blocks that land there until one lands elsewhere.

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
  // Fill the range with ever larger blocks, then what is left of it with blocks like the first.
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
    const cudaError_t status = invocation.session().backend.cudaFree(held.large.back().address);
    if (status != cudaSuccess) return invocation.FromBackend(status);
    held.bytes -= held.large.back().size;
  }
  return {};
}

}  // namespace gpuwire::worker
