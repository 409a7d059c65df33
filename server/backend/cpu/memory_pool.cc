#include "server/backend/cpu/memory_pool.h"

#include <sys/mman.h>

#include <iterator>
#include <utility>

#include "server/backend/cpu/host.h"

namespace gpuwire::cpu {

void MemoryPool::Unmap::operator()(void* start) const { munmap(start, size); }

MemoryPool& MemoryPool::Device() {
  static auto* const pool = new MemoryPool;
  return *pool;
}

MemoryPool& MemoryPool::Pinned() {
  static auto* const pool = new MemoryPool;
  return *pool;
}

// Pages of its own keep an allocation apart from the heap, whose old contents it would show.
void* MemoryPool::Allocate(size_t size) {
  const std::scoped_lock lock(mutex_);
  if (size > HostMemory() - used_) return nullptr;
  void* const start = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  blocks_.emplace(reinterpret_cast<uintptr_t>(start), Block(start, Unmap{size}));
  used_ += size;
  return start;
}

MemoryPool::Block MemoryPool::Remove(void* start) {
  const std::scoped_lock lock(mutex_);
  auto node = blocks_.extract(reinterpret_cast<uintptr_t>(start));
  if (node.empty()) return {nullptr, Unmap{0}};
  used_ -= node.mapped().get_deleter().size;
  return std::move(node.mapped());
}

size_t MemoryPool::RoomAt(const void* address) const {
  const auto place = reinterpret_cast<uintptr_t>(address);
  const std::scoped_lock lock(mutex_);
  const auto next = blocks_.upper_bound(place);
  if (next == blocks_.begin()) return 0;
  const auto& [start, block] = *std::prev(next);
  const uintptr_t end = start + block.get_deleter().size;
  return place < end ? end - place : 0;
}

size_t MemoryPool::Available() const {
  const std::scoped_lock lock(mutex_);
  return HostMemory() - used_;
}

}  // namespace gpuwire::cpu
