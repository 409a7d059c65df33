// The C arguments of recent pipelined calls. A steady loop sends the same requests again and again,
// and a library call leaves the processor's caches so cold that decoding and checking each afresh
// would cost a tenth of a small launch.

#ifndef GPUWIRE_SERVER_WORKER_READY_CALLS_H_
#define GPUWIRE_SERVER_WORKER_READY_CALLS_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/hash/hash.h"
#include "proto/wire/spec.h"
#include "server/worker/place.h"

namespace gpuwire::worker {

// Room for one number, pointer or scalar that a C function takes by address.
struct alignas(16) Cell {
  char bytes[wire::kMaxScalarBytes];
};

struct BoundCall {
  size_t function = 0;  // In wire::Functions().
  std::vector<uint64_t> arguments;
  std::vector<Cell> cells;  // What the arguments point to on the host.
};

// A call that has passed its checks passes them again until a handle is changed or destroyed, or
// memory is freed. Such upsets are announced here before they start.
//
// Only the scheduler's leader may use it, except for EndUpset. Since the leader starts every call,
// no upset can begin while it repeats one, so repeating needs no lock.
class ReadyCalls {
 public:
  struct Key {
    uint32_t operation;
    Place place;
    std::string_view request;
  };

  struct Entry {
    uint64_t era = 0;
    uint32_t operation = 0;
    Place place;
    std::string request;
    BoundCall call;
  };

  void BeginUpset() {
    ++era_;
    ++upsets_;
  }
  void EndUpset() { --upsets_; }

  // The one place for that call, which may hold another. Null during an upset.
  Entry* PlaceOf(const Key& key) {
    if (upsets_ != 0 || key.request.size() > kMostBytes) return nullptr;
    return &entries_[absl::HashOf(key.operation, key.request) % entries_.size()];
  }

  bool Holds(const Entry& entry, const Key& key) const {
    return entry.era == era_ && entry.operation == key.operation && entry.place == key.place &&
           entry.request == key.request;
  }

  // Its `call` has just been bound for that key.
  void Keep(Entry& entry, const Key& key) const {
    entry.era = era_;
    entry.operation = key.operation;
    entry.place = key.place;
    entry.request = key.request;
  }

 private:
  static constexpr size_t kMostBytes = 1024;

  std::array<Entry, 512> entries_;
  uint64_t era_ = 1;
  std::atomic<int> upsets_ = 0;
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_READY_CALLS_H_
