// A session's device allocations, and its limit on them.

#ifndef GPUWIRE_SERVER_WORKER_DEVICE_MEMORY_H_
#define GPUWIRE_SERVER_WORKER_DEVICE_MEMORY_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "proto/wire/allocation_map.h"

namespace gpuwire::worker {

// Keeps the books only: it calls no backend. Thread-safe.
class DeviceMemory {
 public:
  struct Block {
    uint64_t address;
    uint64_t size;
    std::atomic<int> users = 0;
  };

  // Keeps a block from being freed while a call that was checked against it runs.
  class Lease {
   public:
    explicit Lease(std::shared_ptr<Block> block);
    Lease(Lease&&) = default;
    ~Lease();

    explicit operator bool() const { return block_ != nullptr; }

   private:
    std::shared_ptr<Block> block_;
  };

  static constexpr uint64_t kNoLimit = UINT64_MAX;

  explicit DeviceMemory(uint64_t limit) : limit_(limit) {}

  uint64_t limit() const { return limit_; }
  uint64_t unused() const;

  // Counts `size` bytes against the limit, or returns false if they are too many.
  bool Charge(uint64_t size);
  void Refund(uint64_t size);

  void Add(uint64_t address, uint64_t size);
  // Takes the block that starts at `address` off the books, waits for its leases to end, and gives
  // its size. Zero if there is none.
  uint64_t Remove(uint64_t address);

  // Empty unless one block holds the whole range.
  Lease Find(uint64_t address, uint64_t size) const;
  // Why Find gave nothing.
  std::string Explain(uint64_t address, uint64_t size) const;

 private:
  const uint64_t limit_;
  mutable std::mutex mutex_;
  uint64_t charged_ = 0;
  wire::AllocationMap<Block> blocks_;
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_DEVICE_MEMORY_H_
