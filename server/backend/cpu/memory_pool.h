// Device memory and pinned host memory. Both are ordinary pages, zeroed and committed at first use.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_MEMORY_POOL_H_
#define GPUWIRE_SERVER_BACKEND_CPU_MEMORY_POOL_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

namespace gpuwire::cpu {

// Owns a set of allocations, whose sizes add up to no more than the host's memory. Thread-safe.
class MemoryPool {
 public:
  struct Unmap {
    size_t size;
    void operator()(void* start) const;
  };
  using Block = std::unique_ptr<void, Unmap>;

  // These live as long as the process.
  static MemoryPool& Device();
  static MemoryPool& Pinned();

  // Page-aligned memory, or null if there is not enough. `size` is positive.
  void* Allocate(size_t size);

  // Hands over the allocation that begins at `start`, or null if there is none.
  Block Remove(void* start);

  // The bytes from `address` to the end of its allocation, or 0 if it is in none.
  [[nodiscard]] size_t RoomAt(const void* address) const;

  [[nodiscard]] size_t Available() const;

 private:
  mutable std::mutex mutex_;
  std::map<uintptr_t, Block> blocks_;
  size_t used_ = 0;
};

}  // namespace gpuwire::cpu

#endif  // GPUWIRE_SERVER_BACKEND_CPU_MEMORY_POOL_H_
