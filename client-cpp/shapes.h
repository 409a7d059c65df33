// The shapes of the calls that have succeeded (docs/protocol.md, "Shapes").

#ifndef GPUWIRE_CLIENT_CPP_SHAPES_H_
#define GPUWIRE_CLIENT_CPP_SHAPES_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace gpuwire::client {

struct KnownShape {
  std::vector<uint64_t> extents;
  std::string response;  // Of a remembered query.
  std::atomic<bool> forgotten = false;
};

// Keeps two generations, and drops the older when the newer is full. Not thread-safe.
class Shapes {
 public:
  // Null if it is unknown or forgotten.
  std::shared_ptr<KnownShape> Find(std::string_view shape) {
    std::shared_ptr<KnownShape> known;
    if (const auto recent = recent_.find(shape); recent != recent_.end()) {
      known = recent->second;
    } else if (const auto old = older_.find(shape); old != older_.end()) {
      known = old->second;
      Insert(shape, known);
    }
    return known == nullptr || known->forgotten ? nullptr : known;
  }

  void Insert(std::string_view shape, std::shared_ptr<KnownShape> known) {
    older_.erase(shape);
    if (recent_.size() == kGeneration) older_ = std::exchange(recent_, {});
    recent_[shape] = std::move(known);
  }

  size_t size() const { return recent_.size() + older_.size(); }

 private:
  static constexpr size_t kGeneration = 8192;

  absl::flat_hash_map<std::string, std::shared_ptr<KnownShape>> recent_;
  absl::flat_hash_map<std::string, std::shared_ptr<KnownShape>> older_;
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_SHAPES_H_
