// A session's pinned, registered and managed memory (docs/host-memory.md).

#ifndef GPUWIRE_CLIENT_CPP_HOST_REGIONS_H_
#define GPUWIRE_CLIENT_CPP_HOST_REGIONS_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "client-cpp/reserved_pages.h"
#include "proto/wire/allocation_map.h"
#include "proto/wire/shadow.h"

namespace gpuwire::client {

// Memory of this process that has a counterpart in the worker.
struct HostRegion {
  enum class Kind : uint8_t { kPinned, kRegistered, kManaged };

  uint64_t MirrorOf(uint64_t host) const { return host - address + mirror->address; }

  const uint64_t address;
  const uint64_t size;
  const std::shared_ptr<Allocation> mirror;  // At the same address, unless it is registered.
  const Kind kind;
  const unsigned flags;

  // Held while it becomes shared, and while a copy acts on whether it is.
  std::mutex sharing = {};
  std::atomic<bool> shared = false;
  std::unique_ptr<wire::Shadow> shadow =
      nullptr;  // Set before `shared`. None if both sides map the same pages.

  // The copies that wait for their stream.
  std::atomic<int> uploads = 0;
  std::atomic<int> downloads = 0;

  // The operands, by offset and extent, that were compared since the last synchronisation.
  std::set<std::pair<uint64_t, uint64_t>> compared = {};
};

// Thread-safe.
class HostRegions {
 public:
  struct Operand {
    std::shared_ptr<HostRegion> region;
    uint64_t offset;
    std::optional<uint64_t> extent;
  };
  using Sender = absl::FunctionRef<void(uint64_t address, std::string_view difference)>;

  bool empty() const { return count_ == 0; }
  bool has_shared() const { return has_shared_; }

  // False if it overlaps another.
  bool Add(const std::shared_ptr<HostRegion>& region);
  // By the address of its mirror. Null if there is none.
  std::shared_ptr<HostRegion> Remove(uint64_t mirror);

  // Null unless a region holds the address.
  std::shared_ptr<HostRegion> AtHost(uint64_t address) const;
  std::shared_ptr<HostRegion> AtMirror(uint64_t address) const;
  // The regions whose mirrors `table` points into. It ends at the first word that is no device
  // address, so other bytes cost little.
  std::set<std::shared_ptr<HostRegion>> NamedIn(std::string_view table) const;
  // The address by which the device knows what a program passes as a device pointer.
  uint64_t DeviceAddress(uint64_t address) const;

  // The worker has zeroed its side, and `region` has a shadow.
  void MarkShared(HostRegion& region);
  // From now on the program may write what it has handed to the device before.
  void MarkSynchronized() { synchronized_ = true; }

  // Send what the program has changed, and give the number of differences sent so far. The first
  // launch after a synchronisation compares all shared memory, and others their new operands.
  uint64_t SendForLaunch(std::span<const Operand> operands, Sender send);
  void SendAll(Sender send);

  // False if the difference leaves its region. One for memory that is gone is dropped.
  bool Apply(uint64_t address, std::string_view difference);

 private:
  struct Mirrored {
    uint64_t address;
    uint64_t size;
    std::shared_ptr<HostRegion> region;
  };

  std::vector<std::shared_ptr<HostRegion>> Shared() const;
  void Send(HostRegion& region, uint64_t offset, uint64_t size, Sender send);

  std::atomic<size_t> count_ = 0;
  std::atomic<bool> has_shared_ = false;
  std::atomic<bool> synchronized_ = true;
  std::mutex sending_;  // Guards the next, and each region's `compared`.
  uint64_t differences_ = 0;
  std::mutex applying_;
  mutable std::mutex mutex_;  // Guards the rest. Never held while sending.
  wire::AllocationMap<HostRegion> by_host_;
  wire::AllocationMap<Mirrored> by_mirror_;
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_HOST_REGIONS_H_
