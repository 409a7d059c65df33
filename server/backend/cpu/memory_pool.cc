#include "server/backend/cpu/memory_pool.h"

#include <sys/mman.h>

#include <iterator>
#include <utility>

#include "server/backend/cpu/host.h"

namespace gpuwire::cpu {

MemoryPool::Block::~Block() {
  if (!registered) munmap(start, size);
}

MemoryPool& MemoryPool::Device() {
  static auto* const pool = new MemoryPool;
  return *pool;
}

MemoryPool& MemoryPool::Pinned() {
  static auto* const pool = new MemoryPool;
  return *pool;
}

// Pages of its own keep an allocation apart from the heap, whose old contents it would show.
void* MemoryPool::Allocate(size_t size, int file) {
  const std::scoped_lock lock(mutex_);
  if (size > HostMemory() - used_) return nullptr;
  const int flags = file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED;
  void* const start = mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, file, 0);
  if (start == MAP_FAILED) return nullptr;
  blocks_.emplace(start, std::make_shared<Block>(start, size));
  used_ += size;
  return start;
}

bool MemoryPool::Register(void* start, size_t size) {
  const std::scoped_lock lock(mutex_);
  if (size > HostMemory() - used_ ||
      !blocks_.emplace(start, std::make_shared<Block>(start, size, true)).second)
    return false;
  used_ += size;
  return true;
}

std::shared_ptr<MemoryPool::Block> MemoryPool::Remove(void* start) {
  const std::scoped_lock lock(mutex_);
  auto node = blocks_.extract(start);
  if (node.empty()) return nullptr;
  used_ -= node.mapped()->size;
  return std::move(node.mapped());
}

void MemoryPool::Clear() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(blocks_, [&](const auto& entry) {
    const Block& block = *entry.second;
    if (block.pool != 0 || block.mapped) return false;
    used_ -= block.size;
    return true;
  });
}

uint64_t MemoryPool::NextId() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

size_t MemoryPool::BytesIn(uint64_t pool) const {
  const std::scoped_lock lock(mutex_);
  size_t bytes = 0;
  for (const auto& [start, block] : blocks_) bytes += block->pool == pool ? block->size : 0;
  return bytes;
}

std::shared_ptr<MemoryPool::Block> MemoryPool::Find(const void* address) const {
  const std::scoped_lock lock(mutex_);
  const auto next = blocks_.upper_bound(address);
  if (next == blocks_.begin()) return nullptr;
  const std::shared_ptr<Block>& block = std::prev(next)->second;
  return block->OffsetOf(address) < block->size ? block : nullptr;
}

size_t MemoryPool::RoomAt(const void* address, bool for_writing) const {
  size_t room = 0;
  while (const std::shared_ptr<Block> block = Find(static_cast<const char*>(address) + room)) {
    if ((room != 0 && !block->mapped) || (for_writing && block->read_only)) break;
    room = block->size - block->OffsetOf(address);
    if (!block->mapped) break;
  }
  return room;
}

size_t DeviceRoomAt(const void* address) {
  const size_t room = MemoryPool::Device().RoomAt(address);
  return room != 0 ? room : MemoryPool::Pinned().RoomAt(address);
}

size_t MemoryPool::Available() const {
  const std::scoped_lock lock(mutex_);
  return HostMemory() - used_;
}

}  // namespace gpuwire::cpu
