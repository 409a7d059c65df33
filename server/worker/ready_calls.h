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

#include "proto/wire/spec.h"
#include "server/worker/place.h"

namespace gpuwire::worker {

// Room for one number, pointer or scalar that a C function takes by address.
struct alignas(16) Cell {
  char bytes[wire::kMaxScalarBytes];
};

struct BoundCall {
  // Bytes of the request that no check looks at, such as alpha or a kernel's parameters.
  struct Payload {
    std::string_view bytes;
    char* copy;  // In `cells`.
  };

  size_t function = 0;  // In wire::Functions().
  std::vector<uint64_t> arguments;
  std::vector<Cell> cells;  // What the arguments point to on the host.
  std::vector<Payload> payloads;
};

// A call that has passed its checks passes them again, with any payloads, until a handle is changed
// or destroyed, or memory is freed. Such upsets are announced here before they start.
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

  // Where a request's payloads are, in order. The unused ones come first, and are empty.
  struct Gap {
    uint16_t start = 0;
    uint16_t end = 0;
  };
  using Gaps = std::array<Gap, 2>;

  struct Entry {
    uint64_t era = 0;
    uint32_t operation = 0;
    Place place;
    std::string request;
    Gaps gaps;
    std::array<char*, 2> copies = {};  // Of the gaps' bytes.
    BoundCall call;
  };

  void BeginUpset() {
    ++era_;
    ++upsets_;
  }
  void EndUpset() { --upsets_; }

  // The one place for that call, which may hold another. Null during an upset.
  Entry* PlaceOf(const Key& key);

  // If the entry holds that call but for its payloads, it takes those.
  bool Adapt(Entry& entry, const Key& key) const;

  // Its `call` has just been bound for that key.
  void Keep(Entry& entry, const Key& key);

 private:
  static constexpr size_t kMostBytes = 1024;

  // Those of the last request of that operation and size, as a guess.
  Gaps& GapsFor(const Key& key) {
    return gaps_[((key.operation * 31) + key.request.size()) % gaps_.size()];
  }

  std::array<Gaps, 251> gaps_;
  std::array<Entry, 512> entries_;
  uint64_t era_ = 1;
  std::atomic<int> upsets_ = 0;
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_READY_CALLS_H_
