// Room for whole chunk messages beside the rings between the gateway and a worker. Several gateway
// threads fill and send them at once, and the device copies straight from and to them.

#ifndef GPUWIRE_PROTO_WIRE_CHUNK_SLOTS_H_
#define GPUWIRE_PROTO_WIRE_CHUNK_SLOTS_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "proto/wire/protocol.h"

namespace gpuwire::wire {

// A view. Whoever sends a message takes a slot and puts a note into the ring in the message's
// place, and whoever receives it gives the slot back. Thread-safe, and safe whatever the memory
// holds.
class ChunkSlots {
 public:
  static constexpr uint32_t kCount = 24;
  static constexpr size_t kHeaderRoom = 4096;  // Before a chunk's data, which is then aligned.
  static constexpr size_t kSlotBytes = kHeaderRoom + kChunkBytes;
  static constexpr size_t kBytes = kHeaderRoom + (kCount * kSlotBytes);

  // It starts with a zero byte, as no protobuf message does.
  struct Note {
    std::string_view bytes() const { return {reinterpret_cast<const char*>(this), sizeof(Note)}; }

    uint32_t zero = 0;
    uint32_t slot = 0;
    uint32_t offset = 0;
    uint32_t size = 0;
  };

  explicit ChunkSlots(char* memory) : memory_(memory) {}

  char* memory() const { return memory_; }
  char* At(uint32_t slot) const { return memory_ + kHeaderRoom + (slot * kSlotBytes); }
  std::string_view MessageOf(const Note& note) const {
    return {At(note.slot) + note.offset, note.size};
  }

  // The lowest free one, so that few are ever touched.
  std::optional<uint32_t> Take() const {
    for (uint32_t slot = 0; slot < kCount; ++slot) {
      if (Taken(slot).exchange(1) == 0) return slot;
    }
    return std::nullopt;
  }

  void GiveBack(uint32_t slot) const { Taken(slot) = 0; }

  // Nothing unless `message` is a note whose bytes lie within a slot.
  static std::optional<Note> ReadNote(std::string_view message) {
    Note note;
    if (message.size() != sizeof note) return std::nullopt;
    std::memcpy(&note, message.data(), sizeof note);
    const bool valid =
        note.zero == 0 && note.slot < kCount && uint64_t{note.offset} + note.size <= kSlotBytes;
    return valid ? std::optional(note) : std::nullopt;
  }

 private:
  std::atomic_ref<uint8_t> Taken(uint32_t slot) const {
    return std::atomic_ref(reinterpret_cast<uint8_t*>(memory_)[slot]);
  }

  char* memory_;
};

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_CHUNK_SLOTS_H_
