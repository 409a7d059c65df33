// A session's allocations.

#ifndef GPUWIRE_SERVER_WORKER_DEVICE_MEMORY_H_
#define GPUWIRE_SERVER_WORKER_DEVICE_MEMORY_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "proto/wire/allocation_map.h"
#include "server/worker/place.h"

namespace gpuwire::worker {

enum class MemoryKind : uint8_t { kDevice, kManaged, kPinned, kImported, kPooled, kMapped };

// Whether the worker's own code can read and write it.
inline bool IsOnHost(MemoryKind kind) {
  return kind == MemoryKind::kPinned || kind == MemoryKind::kManaged;
}

// Keeps the books only: it calls no backend. Thread-safe.
class DeviceMemory {
 public:
  struct Block {
    uint64_t address;
    uint64_t size;
    MemoryKind kind = MemoryKind::kDevice;
    int device = 0;
    std::shared_ptr<void> pages = nullptr;  // Owns pinned memory that the client maps too.
    std::atomic<int> users = 0;
    std::atomic<int> opens = 1;  // Of imported memory.
    // It is dropped when that context of `device` ends, unless this is wire::kNoContext.
    uint64_t context = current_place.context;
  };

  // Keeps a block from being freed while a call that was checked against it runs.
  class Lease {
   public:
    explicit Lease(std::shared_ptr<Block> block);
    Lease(Lease&&) = default;
    ~Lease();

    explicit operator bool() const { return block_ != nullptr; }
    Block* operator->() const { return block_.get(); }
    const std::shared_ptr<Block>& block() const { return block_; }

   private:
    friend DeviceMemory;

    std::shared_ptr<Block> block_;
    std::vector<Lease> further_;  // The mappings that the range goes on in.
  };

  void Add(std::shared_ptr<Block> block);
  // Takes the block that starts at `address` off the books and waits for its leases to end. Null if
  // there is none.
  std::shared_ptr<Block> Remove(uint64_t address);
  std::vector<uint64_t> AddressesOn(int device) const;

  // Empty unless one block holds the whole range, or mappings that follow each other do.
  Lease Find(uint64_t address, uint64_t size) const;
  // Why Find gave nothing.
  std::string Explain(uint64_t address, uint64_t size) const;

  // Addresses that a session before this one had. False if the range overlaps one, or they are too
  // many.
  bool Retire(uint64_t address, uint64_t size);
  bool IsRetired(uint64_t address, uint64_t size) const;

 private:
  mutable std::mutex mutex_;
  wire::AllocationMap<Block> blocks_;
  wire::AllocationMap<Block> retired_;
  std::atomic<uint64_t> retired_count_ = 0;
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_DEVICE_MEMORY_H_
