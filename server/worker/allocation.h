// Allocating and freeing memory of any kind, with the books kept.

#ifndef GPUWIRE_SERVER_WORKER_ALLOCATION_H_
#define GPUWIRE_SERVER_WORKER_ALLOCATION_H_

#include <cstdint>
#include <memory>

#include "absl/functional/function_ref.h"
#include "server/worker/invocation.h"
#include "server/worker/quota.h"

namespace gpuwire::worker {

struct Range {
  uint64_t address;
  uint64_t size;
  std::shared_ptr<void> pages = nullptr;  // As DeviceMemory::Block::pages.
};

inline Resource ResourceOf(MemoryKind kind) {
  return kind == MemoryKind::kPinned ? Resource::kPinnedMemory : Resource::kDeviceMemory;
}

// `allocate` calls the backend. It gets the size that the request asks for, and stores the address
// and the real size. It may be called again. The address is left in the field
// that `allocates`.
Outcome Allocate(Invocation& invocation, MemoryKind kind,
                 absl::FunctionRef<Outcome(Range&)> allocate);

// `release` calls the backend for the address in the field that `frees`.
Outcome Free(Invocation& invocation,
             absl::FunctionRef<Outcome(const DeviceMemory::Block&)> release);

// Settles all else for a block that is off the books for good.
void Forget(SessionState& session, const std::shared_ptr<DeviceMemory::Block>& block);

// Gives a block that is not on the books back to the backend.
cudaError_t Release(const Backend& backend, MemoryKind kind, uint64_t address);

// Maps what is still free of a range, without access and for good, so that no allocator in this
// process takes addresses from there. It costs no memory.
void Fence(uint64_t begin, uint64_t end);

// Takes the blocks that irregular/held_blocks.cc keeps on a device off its books.
void ForgetHeldBlocks(int device);
// Likewise what cudaDeviceSetLimit has set aside.
void ForgetDeviceLimits(int device);

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_ALLOCATION_H_
