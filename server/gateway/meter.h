// The gateway's end of a worker's counters.

#ifndef GPUWIRE_SERVER_GATEWAY_METER_H_
#define GPUWIRE_SERVER_GATEWAY_METER_H_

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "proto/wire/owned_file.h"
#include "server/meter_page.h"

namespace gpuwire::gateway {

// As in MeterPage. Sums of them cannot overflow.
using Counters = std::array<double, MeterPage::kCounters>;

// Thread-safe. Whatever the worker writes, a counter never falls, and never rises faster than a
// machine could make it.
class Meter {
 public:
  static absl::StatusOr<std::unique_ptr<Meter>> Create(const std::string& tenant);

  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;
  ~Meter();

  // For the worker, once.
  wire::OwnedFile TakeFile() { return std::move(file_); }

  Counters Read();
  uint64_t device_memory() const;
  uint64_t pinned_memory() const;

 private:
  Meter(wire::OwnedFile file, MeterPage* page) : file_(std::move(file)), page_(page) {}

  wire::OwnedFile file_;
  MeterPage* const page_;
  const std::chrono::steady_clock::time_point made_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  Counters highest_ = {};  // Guarded by mutex_.
};

// Of the counters from `first` on that there is one of for each library.
double SumOverLibraries(const Counters& counters, size_t first);

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_METER_H_
