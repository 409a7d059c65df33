#include "server/worker/exports.h"

#include <fcntl.h>
#include <sys/random.h>
#include <unistd.h>

#include <algorithm>

namespace gpuwire::worker {
namespace {

constexpr uint32_t kSlots = 1 << 20;
constexpr int kMostAttempts = 64;

struct Slot {
  Exports::Handle handle;
  Exports::Entry entry;
};

off_t PlaceOf(uint32_t slot) { return static_cast<off_t>(slot * sizeof(Slot)); }

flock LockOn(uint32_t slot, int16_t type) {
  flock lock = {};
  lock.l_type = type;
  lock.l_whence = SEEK_SET;
  lock.l_start = PlaceOf(slot);
  lock.l_len = 1;
  return lock;
}

bool SetLock(int file, uint32_t slot, int16_t type) {
  flock lock = LockOn(slot, type);
  return fcntl(file, F_SETLK, &lock) == 0;
}

bool IsLockedByAnother(int file, uint32_t slot) {
  flock lock = LockOn(slot, F_WRLCK);
  return fcntl(file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

}  // namespace

std::optional<Exports::Handle> Exports::Publish(const void* owner, const Entry& entry) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = handles_.find(owner); known != handles_.end()) return known->second;
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    Slot slot = {{}, entry};
    if (getrandom(&slot.handle, sizeof slot.handle, 0) != sizeof slot.handle) break;
    // The first attempts stay near the start, so that the file has few pages while few are in use.
    const uint32_t number = slot.handle[0] %= kSlots >> std::max(12 - attempt, 0);
    if (own_slots_.contains(number) || !SetLock(file_, number, F_WRLCK)) continue;
    if (pwrite(file_, &slot, sizeof slot, PlaceOf(number)) == sizeof slot) {
      own_slots_.insert(number);
      return handles_[owner] = slot.handle;
    }
    SetLock(file_, number, F_UNLCK);
  }
  return std::nullopt;
}

void Exports::Withdraw(const void* owner) {
  const std::scoped_lock lock(mutex_);
  const auto node = handles_.extract(owner);
  if (node.empty()) return;
  own_slots_.erase(node.mapped()[0]);
  SetLock(file_, node.mapped()[0], F_UNLCK);
}

std::optional<Exports::Entry> Exports::Find(const Handle& handle) {
  const uint32_t number = handle[0];
  const std::scoped_lock lock(mutex_);
  Slot slot = {};
  if (number >= kSlots || !(own_slots_.contains(number) || IsLockedByAnother(file_, number)) ||
      pread(file_, &slot, sizeof slot, PlaceOf(number)) != sizeof slot) {
    return std::nullopt;
  }
  uint32_t differences = 0;  // In constant time.
  for (size_t i = 0; i < handle.size(); ++i) differences |= handle[i] ^ slot.handle[i];
  return differences == 0 ? std::optional(slot.entry) : std::nullopt;
}

}  // namespace gpuwire::worker
