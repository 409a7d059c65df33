// The shared memory in which a worker counts what its session does. The gateway reads it when it is
// asked for figures, so a call costs no message, also on the same-host path.

#ifndef GPUWIRE_SERVER_METER_PAGE_H_
#define GPUWIRE_SERVER_METER_PAGE_H_

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <vector>

#include "proto/wire/spec.h"

namespace gpuwire {

// The upper ends of a histogram's buckets, in nanoseconds. One more has no end.
inline constexpr std::array<uint64_t, 7> kBucketEnds = {
    10'000, 100'000, 1'000'000, 10'000'000, 100'000'000, 1'000'000'000, 10'000'000'000};

struct MeterPage {
  static constexpr size_t kMostLibraries = 8;
  static constexpr size_t kBuckets = kBucketEnds.size() + 1;

  // Where each figure starts among the counters.
  enum Counter : size_t {
    // These four have one for each of MeteredLibraries().
    kCalls = 0,
    kWaits = kCalls + kMostLibraries,
    kErrors = kWaits + kMostLibraries,
    kDeferredErrors = kErrors + kMostLibraries,
    // These two have one for each bucket.
    kQueueTimes = kDeferredErrors + kMostLibraries,
    kRunTimes = kQueueTimes + kBuckets,
    // Those from here on are amounts, and those before count events.
    kQueueNanoseconds = kRunTimes + kBuckets,
    kRunNanoseconds,
    kUploadedBytes,
    kDownloadedBytes,
    kCounters,
  };

  std::array<std::atomic<uint64_t>, kCounters> counters;
  // Only without tenants, for whom the gateway keeps books of its own.
  std::atomic<uint64_t> device_memory;
  std::atomic<uint64_t> pinned_memory;
  // From the gateway, for the worker's log. It never reads it back.
  std::array<char, 65> tenant;
};

inline const std::vector<const wire::LibrarySpec*>& MeteredLibraries() {
  static const auto& libraries = *[] {
    auto* found = new std::vector<const wire::LibrarySpec*>;
    for (const wire::OperationSpec& operation : wire::Operations()) {
      if (std::ranges::count(*found, operation.library) == 0) found->push_back(operation.library);
    }
    found->resize(std::min(found->size(), MeterPage::kMostLibraries));
    return found;
  }();
  return libraries;
}

}  // namespace gpuwire

#endif  // GPUWIRE_SERVER_METER_PAGE_H_
