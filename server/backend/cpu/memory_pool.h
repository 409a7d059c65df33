// Device memory and pinned host memory. Both are ordinary pages, zeroed and committed at first use.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_MEMORY_POOL_H_
#define GPUWIRE_SERVER_BACKEND_CPU_MEMORY_POOL_H_

#include <any>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

namespace gpuwire::cpu {

// Owns a set of allocations, whose sizes add up to no more than the host's memory. Thread-safe.
class MemoryPool {
 public:
  // Its pages are unmapped with it, unless they were only registered.
  struct Block {
    Block(void* start, size_t size, bool registered = false)
        : start(start), size(size), registered(registered) {}
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    ~Block();

    [[nodiscard]] size_t OffsetOf(const void* address) const {
      return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(start);
    }

    void* const start;
    const size_t size;
    const bool registered;
    // These are set before another thread can know the address.
    uint64_t pool = 0;    // Of stream-ordered allocation.
    bool mapped = false;  // By cuMemMap. It goes on in a mapping straight after it.
    bool managed = false;
    std::atomic<bool> synchronizes = false;  // CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, without effect.
    std::atomic<bool> read_only = false;
    const uint64_t id = NextId();
    std::any note;  // For the file that made the block managed or shared, under that file's mutex.
  };

  // These live as long as the process. Managed and imported memory is the device's.
  static MemoryPool& Device();
  static MemoryPool& Pinned();

  // Page-aligned memory, or null if there is not enough. `size` is positive. With a `file`, the
  // pages are that file's.
  void* Allocate(size_t size, int file = -1);

  // Takes in memory that stays the caller's. False if there is not enough, or it is here already.
  bool Register(void* start, size_t size);

  // Hands over the allocation that begins at `start`, or null if there is none.
  std::shared_ptr<Block> Remove(void* start);
  // Pooled and mapped memory stays.
  void Clear();

  // The allocation that holds `address`, or null.
  [[nodiscard]] std::shared_ptr<Block> Find(const void* address) const;

  // The bytes from `address` to the end of its allocation, or 0 if it is in none.
  [[nodiscard]] size_t RoomAt(const void* address, bool for_writing = false) const;

  [[nodiscard]] size_t Available() const;

  [[nodiscard]] size_t BytesIn(uint64_t pool) const;

 private:
  static uint64_t NextId();

  mutable std::mutex mutex_;
  std::map<const void*, std::shared_ptr<Block>, std::less<>> blocks_;
  size_t used_ = 0;
};

// RoomAt for all memory that a kernel can reach. It stays mapped while the calling kernel runs.
size_t DeviceRoomAt(const void* address);

}  // namespace gpuwire::cpu

#endif  // GPUWIRE_SERVER_BACKEND_CPU_MEMORY_POOL_H_
