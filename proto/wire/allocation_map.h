// Finds the allocation that holds an address.

#ifndef GPUWIRE_PROTO_WIRE_ALLOCATION_MAP_H_
#define GPUWIRE_PROTO_WIRE_ALLOCATION_MAP_H_

#include <cstdint>
#include <map>
#include <memory>
#include <ranges>
#include <utility>

namespace gpuwire::wire {

// `Block` has an `address` and a `size`. Blocks do not overlap. Not thread-safe.
template <typename Block>
class AllocationMap {
 public:
  void Insert(std::shared_ptr<Block> block) {
    const uint64_t address = block->address;
    blocks_[address] = std::move(block);
  }

  // Null if no block starts at `address`.
  std::shared_ptr<Block> Remove(uint64_t address) {
    auto node = blocks_.extract(address);
    return node.empty() ? nullptr : std::move(node.mapped());
  }

  void RemoveOverlapping(uint64_t address, uint64_t size) {
    if (const auto* first = Find(address, 0)) Remove((*first)->address);
    auto next = blocks_.lower_bound(address);
    while (next != blocks_.end() && next->first - address < size) next = blocks_.erase(next);
  }

  // Null unless one block holds `address` and the `size` bytes from there.
  const std::shared_ptr<Block>* Find(uint64_t address, uint64_t size) const {
    auto found = blocks_.upper_bound(address);
    if (found == blocks_.begin()) return nullptr;
    const Block& block = *(--found)->second;
    const uint64_t offset = address - block.address;
    return offset < block.size && size <= block.size - offset ? &found->second : nullptr;
  }

  // Whether any block has one of the `size` bytes from `address`.
  bool Overlaps(uint64_t address, uint64_t size) const {
    const auto next = blocks_.lower_bound(address);
    return Find(address, 0) != nullptr || (next != blocks_.end() && next->first - address < size);
  }

  // In the order of their addresses.
  auto blocks() const { return std::views::values(blocks_); }

 private:
  std::map<uint64_t, std::shared_ptr<Block>> blocks_;
};

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_ALLOCATION_MAP_H_
