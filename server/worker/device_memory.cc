#include "server/worker/device_memory.h"

#include <utility>

#include "absl/strings/str_format.h"

namespace gpuwire::worker {

DeviceMemory::Lease::Lease(std::shared_ptr<Block> block) : block_(std::move(block)) {
  if (block_ != nullptr) ++block_->users;
}

DeviceMemory::Lease::~Lease() {
  if (block_ != nullptr && --block_->users == 0) block_->users.notify_all();
}

void DeviceMemory::Add(std::shared_ptr<Block> block) {
  const std::scoped_lock lock(mutex_);
  blocks_.Insert(std::move(block));
}

std::shared_ptr<DeviceMemory::Block> DeviceMemory::Remove(uint64_t address) {
  std::unique_lock lock(mutex_);
  std::shared_ptr<Block> block = blocks_.Remove(address);
  lock.unlock();
  if (block == nullptr) return nullptr;
  for (int users = block->users; users != 0; users = block->users) block->users.wait(users);
  return block;
}

std::vector<uint64_t> DeviceMemory::AddressesOn(int device) const {
  const std::scoped_lock lock(mutex_);
  std::vector<uint64_t> addresses;
  for (const std::shared_ptr<Block>& block : blocks_.blocks()) {
    if (block->device == device) addresses.push_back(block->address);
  }
  return addresses;
}

bool DeviceMemory::Retire(uint64_t address, uint64_t size) {
  constexpr uint64_t kMostRetired = 1 << 22;
  const std::scoped_lock lock(mutex_);
  if (retired_count_ == kMostRetired || size > UINT64_MAX - address ||
      retired_.Overlaps(address, size) || blocks_.Overlaps(address, size)) {
    return false;
  }
  retired_.Insert(std::make_shared<Block>(address, size));
  ++retired_count_;
  return true;
}

bool DeviceMemory::IsRetired(uint64_t address, uint64_t size) const {
  if (retired_count_ == 0) return false;
  const std::scoped_lock lock(mutex_);
  return retired_.Overlaps(address, size);
}

DeviceMemory::Lease DeviceMemory::Find(uint64_t address, uint64_t size) const {
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<Block>* block = blocks_.Find(address, size);
  if (block != nullptr) return Lease(*block);
  Lease lease(nullptr);
  for (uint64_t reached = address; reached - address < size;) {
    block = blocks_.Find(reached, 0);
    if (block == nullptr || (*block)->kind != MemoryKind::kMapped) return Lease(nullptr);
    lease.further_.emplace_back(*block);
    reached = (*block)->address + (*block)->size;
  }
  if (!lease.further_.empty()) std::swap(lease.block_, lease.further_[0].block_);
  return lease;
}

std::string DeviceMemory::Explain(uint64_t address, uint64_t size) const {
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<Block>* block = blocks_.Find(address, 0);
  if (retired_.Find(address, 0) != nullptr) {
    return absl::StrFormat("(%#x) is from before the last cudaDeviceReset", address);
  }
  if (block == nullptr) return absl::StrFormat("(%#x) is in no live device allocation", address);
  return absl::StrFormat("spans %d bytes from offset %d of an allocation of %d bytes", size,
                         address - (*block)->address, (*block)->size);
}

}  // namespace gpuwire::worker
