// The geometry of one side of a bulk copy.

#ifndef GPUWIRE_PROTO_WIRE_ROWS_H_
#define GPUWIRE_PROTO_WIRE_ROWS_H_

#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
#include "proto/wire/spec.h"

namespace gpuwire::wire {

// `height` rows of `width` bytes, each `pitch` bytes after the last. Packed, they have no gaps.
class Rows {
 public:
  // A rectangle that is contiguous in the packed bytes.
  struct Piece {
    uint64_t packed;   // Its offset from the start of the range that was asked for.
    uint64_t pitched;  // Its offset from the first row.
    uint64_t width;
    uint64_t height;
  };

  // Nothing if a size is negative or beyond any memory, or if the rows overlap.
  static std::optional<Rows> Make(int64_t width, int64_t height, int64_t pitch);
  static std::optional<Rows> OnHost(const BulkSpec& bulk, const RuleInputs& inputs);
  static std::optional<Rows> OnDevice(const BulkSpec& bulk, const RuleInputs& inputs);

  uint64_t pitch() const { return pitch_; }
  uint64_t packed_size() const { return width_ * height_; }
  // From the first byte to the last.
  uint64_t extent() const { return height_ == 0 ? 0 : ((height_ - 1) * pitch_) + width_; }

  // Covers the packed bytes [offset, offset + size), which must exist, with up to three pieces.
  void ForEachPiece(uint64_t offset, uint64_t size, absl::FunctionRef<void(Piece)> visit) const;

  // Copy that range of the packed bytes out of, and into, the rows at `rows`.
  void Pack(const char* rows, uint64_t offset, uint64_t size, char* packed) const;
  void Unpack(const char* packed, uint64_t offset, uint64_t size, char* rows) const;

 private:
  Rows(uint64_t width, uint64_t height, uint64_t pitch)
      : width_(width), height_(height), pitch_(pitch) {}

  uint64_t width_;
  uint64_t height_;
  uint64_t pitch_;
};

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_ROWS_H_
