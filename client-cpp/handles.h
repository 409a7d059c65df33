// What the client knows of a handle: enough to tell whether two are interchangeable in a shape.

#ifndef GPUWIRE_CLIENT_CPP_HANDLES_H_
#define GPUWIRE_CLIENT_CPP_HANDLES_H_

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/hash/hash.h"
#include "proto/wire/field_kinds.h"

namespace gpuwire::client {

// A number that the process has not used before, in any session. Thread-safe.
inline uint64_t NewId() {
  static std::atomic<uint64_t> next = 4096;
  return next++;
}

// Not thread-safe.
class Handle {
 public:
  // `shape` is a hash of the shape of the call that created it.
  Handle(int kind, uint64_t shape) : kind_(kind) { Change(-1, shape); }

  int kind() const { return kind_; }
  // Equal for two handles that have the same settings.
  uint64_t digest() const { return digest_; }

  void Change(int setting, uint64_t shape) {
    const auto old = std::ranges::find(settings_, setting, &std::pair<int, uint64_t>::first);
    if (old != settings_.end()) settings_.erase(old);
    settings_.emplace_back(setting, shape);
    digest_ = absl::HashOf(settings_);
  }

  // A change has failed, maybe half-way.
  void Spoil(int setting) { Change(setting, NewId()); }

  std::array<int64_t, wire::kMaxTraits> traits = {};

 private:
  int kind_;
  uint64_t digest_ = 0;
  absl::InlinedVector<std::pair<int, uint64_t>, 4> settings_;  // The oldest first.
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_HANDLES_H_
