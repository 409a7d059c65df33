// Keeps two copies of some memory coherent (docs/host-memory.md).

#ifndef GPUWIRE_PROTO_WIRE_SHADOW_H_
#define GPUWIRE_PROTO_WIRE_SHADOW_H_

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "proto/wire/protocol.h"

namespace gpuwire::wire {

// The bytes that both sides know one side's memory to hold, at first zeros. A difference is the
// exclusive or of new and known bytes, so differences may cross on the wire, and applying one
// leaves alone every byte that its sender did not change. Thread-safe, while others write the
// memory too.
class Shadow {
 public:
  using Sink = absl::FunctionRef<void(uint64_t offset, std::string_view difference)>;

  // Null if the host is out of memory. `memory` must outlive it.
  static std::unique_ptr<Shadow> Make(char* memory, uint64_t size);

  // Hands over what has changed in a range, in parts of kInlineBytes at most, and takes it as
  // known. No lock is held in `sink`.
  void TakeDifferences(uint64_t offset, uint64_t size, Sink sink);
  // The range must exist.
  void Apply(uint64_t offset, std::string_view difference);

 private:
  Shadow(char* memory, char* known) : memory_(memory), known_(known, std::free) {}

  char* const memory_;
  const std::unique_ptr<char, void (*)(void*)> known_;
  std::mutex mutex_;
};

inline std::unique_ptr<Shadow> Shadow::Make(char* memory, uint64_t size) {
  auto* known = static_cast<char*>(std::calloc(size, 1));
  return std::unique_ptr<Shadow>(known == nullptr ? nullptr : new Shadow(memory, known));
}

inline void Shadow::TakeDifferences(uint64_t offset, uint64_t size, Sink sink) {
  constexpr uint64_t kStep = 1024;
  std::string difference;
  for (const uint64_t end = offset + size; offset < end; difference.clear()) {
    std::unique_lock lock(mutex_);
    for (const uint64_t last = std::min(end, offset + kInlineBytes); offset < last;) {
      const uint64_t length = std::min(kStep, last - offset);
      char* known = known_.get() + offset;
      if (std::memcmp(memory_ + offset, known, length) != 0) {
        difference.append(memory_ + offset, length);  // Read once: it may be changing.
        char* bytes = difference.data() + difference.size() - length;
        for (uint64_t i = 0; i < length; ++i) {
          bytes[i] = static_cast<char>(bytes[i] ^ std::exchange(known[i], bytes[i]));
        }
      } else if (!difference.empty()) {
        break;
      }
      offset += length;
    }
    lock.unlock();
    if (!difference.empty()) sink(offset - difference.size(), difference);
  }
}

inline void Shadow::Apply(uint64_t offset, std::string_view difference) {
  const std::scoped_lock lock(mutex_);
  char* known = known_.get() + offset;
  char* memory = memory_ + offset;
  for (size_t i = 0; i < difference.size(); ++i) {
    if (difference[i] != 0) memory[i] = known[i] = static_cast<char>(known[i] ^ difference[i]);
  }
}

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_SHADOW_H_
