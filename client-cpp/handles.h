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
#include "proto/wire/spec.h"

namespace gpuwire::client {

// A number that the process has not used before, in any session. Thread-safe.
inline uint64_t NewId() {
  static std::atomic<uint64_t> next = 4096;
  return next++;
}

// A handle that a call creates, changes or destroys.
struct Target {
  const wire::FieldSpec* field;
  uint64_t id;
};
using Targets = absl::InlinedVector<Target, 1>;

// Not thread-safe.
class Handle {
 public:
  static constexpr int kCreation = -1;  // As a setting.

  // `shape` is a hash of the shape of the call that created it.
  Handle(int kind, uint64_t shape) : kind_(kind) { Change(kCreation, shape); }

  int kind() const { return kind_; }
  // Equal for two handles that have the same settings.
  uint64_t digest() const { return digest_; }

  // Zero if it has not been made.
  uint64_t setting(int name) const {
    const auto found = std::ranges::find(settings_, name, &std::pair<int, uint64_t>::first);
    return found == settings_.end() ? 0 : found->second;
  }

  void Change(int setting, uint64_t shape) {
    const auto old = std::ranges::find(settings_, setting, &std::pair<int, uint64_t>::first);
    if (old != settings_.end()) settings_.erase(old);
    settings_.emplace_back(setting, shape);
    digest_ = absl::HashOf(settings_);
  }

  // A change has failed, maybe half-way.
  void Spoil(int setting) { Change(setting, NewId()); }

  std::array<int64_t, wire::kMaxTraits> traits = {};
  // The ids of the descriptors that it points to. Their later changes are its own too.
  absl::InlinedVector<uint64_t, 2> kept;

 private:
  int kind_;
  uint64_t digest_ = 0;
  absl::InlinedVector<std::pair<int, uint64_t>, 4> settings_;  // The oldest first.
};

// Records in the live handles, by id, that a call has failed, maybe after it was taken to succeed.
template <typename Handles>
void Undo(const Targets& targets, Handles& handles) {
  for (const auto& [field, id] : targets) {
    const auto found = handles.find(id);
    if (found == handles.end()) continue;
    if (field->role == wire::Role::kCreates) {
      handles.erase(found);
    } else if (field->role == wire::Role::kChanges) {
      found->second.Spoil(field->setting);
    }
  }
}

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_HANDLES_H_
