#include "server/worker/shared_memory.h"

#include <cstring>

#include "gpuwire/v1/session.pb.h"
#include "proto/wire/c_function.h"

namespace gpuwire::worker {

bool SharedMemory::Share(const std::shared_ptr<DeviceMemory::Block>& block) {
  char* bytes = wire::FromSlot<char*>(block->address);
  const std::scoped_lock lock(mutex_);
  if (shadows_.contains(block)) return true;
  std::shared_ptr<wire::Shadow> shadow = wire::Shadow::Make(bytes, block->size);
  if (shadow == nullptr) return false;
  std::memset(bytes, 0, block->size);
  shadows_[block] = std::move(shadow);
  return true;
}

void SharedMemory::Forget(const std::shared_ptr<DeviceMemory::Block>& block) {
  const std::scoped_lock lock(mutex_);
  shadows_.erase(block);
}

void SharedMemory::Apply(uint64_t address, std::string_view difference) {
  const DeviceMemory::Lease lease = memory_.Find(address, difference.size());
  const std::scoped_lock lock(mutex_);
  if (const auto found = shadows_.find(lease.block()); found != shadows_.end()) {
    found->second->Apply(address - lease->address, difference);
  }
  ++differences_;
  applied_.notify_all();
}

void SharedMemory::AwaitDifferences(uint64_t count) {
  if (differences_ >= count) return;
  std::unique_lock lock(mutex_);
  applied_.wait(lock, [&] { return differences_ >= count; });
}

bool SharedMemory::WriteBack() {
  std::unique_lock lock(mutex_);
  const Shadows shadows = shadows_;
  lock.unlock();
  // Another thread may have taken a difference, but not sent it yet.
  const std::scoped_lock sending(write_back_mutex_);
  for (const auto& [block, shadow] : shadows) {
    const DeviceMemory::Lease lease = memory_.Find(block->address, 0);
    if (lease.block() != block) continue;
    shadow->TakeDifferences(0, lease->size, [&](uint64_t offset, std::string_view difference) {
      v1::RunResponse response;
      v1::Patch& patch = *response.add_patches();
      patch.set_offset(lease->address + offset);
      patch.set_data(difference);
      responder_.Send(response);
    });
  }
  return !shadows.empty();
}

}  // namespace gpuwire::worker
