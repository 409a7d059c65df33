// Shared memory through which the bytes of one large copy go, piece by piece (docs/same-host.md).

#ifndef GPUWIRE_PROTO_WIRE_WINDOW_H_
#define GPUWIRE_PROTO_WIRE_WINDOW_H_

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace gpuwire::wire {

// A view. Each piece has one producer and one consumer, and neither trusts the other with more than
// the bytes.
class Window {
 public:
  static constexpr uint64_t kSlots = 16;
  static constexpr uint64_t kPieceBytes = 512 << 10;
  static constexpr size_t kHeaderBytes = 64 << 10;
  static constexpr size_t kBytes = kHeaderBytes + (kSlots * kPieceBytes);

  static uint64_t PiecesOf(uint64_t size) { return (size + kPieceBytes - 1) / kPieceBytes; }

  explicit Window(char* memory) : memory_(memory) {}

  // Before each copy.
  void Clear() const;

  char* SlotOf(uint64_t piece) const {
    return memory_ + kHeaderBytes + (piece % kSlots * kPieceBytes);
  }

  // Whether the producer, or else the consumer, may use the slot for this piece.
  bool IsReady(uint64_t piece, bool for_producer) const;
  void MarkDone(uint64_t piece, bool by_producer) const;

 private:
  std::atomic_ref<uint64_t> Count(uint64_t piece, bool producers) const;

  char* memory_;
};

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_WINDOW_H_
