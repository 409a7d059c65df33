// Plain values by number, for objects that are nothing but their description.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_REGISTRY_H_
#define GPUWIRE_SERVER_BACKEND_CPU_REGISTRY_H_

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

namespace gpuwire::cpu {

// Numbers start at 1, and none is used twice. Thread-safe.
template <typename Value>
class Registry {
 public:
  // It lives as long as the process.
  static Registry& Get() {
    static auto* const registry = new Registry;
    return *registry;
  }

  uint64_t Add(Value value) {
    const std::scoped_lock lock(mutex_);
    values_.emplace(++last_, std::move(value));
    return last_;
  }

  std::optional<Value> Find(uint64_t number) const {
    const std::scoped_lock lock(mutex_);
    const auto found = values_.find(number);
    return found == values_.end() ? std::nullopt : std::optional(found->second);
  }

  void Remove(uint64_t number) {
    const std::scoped_lock lock(mutex_);
    values_.erase(number);
  }

  void Clear() {
    const std::scoped_lock lock(mutex_);
    values_.clear();
  }

 private:
  mutable std::mutex mutex_;
  std::map<uint64_t, Value> values_;
  uint64_t last_ = 0;
};

}  // namespace gpuwire::cpu

#endif  // GPUWIRE_SERVER_BACKEND_CPU_REGISTRY_H_
