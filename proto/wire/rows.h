// The geometry of one side of a bulk copy.

#ifndef GPUWIRE_PROTO_WIRE_ROWS_H_
#define GPUWIRE_PROTO_WIRE_ROWS_H_

#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
#include "proto/wire/spec.h"

namespace gpuwire::wire {

// `depth` slices of `height` rows of `width` bytes. Packed, they have no gaps.
struct Box {
  struct Piece;

  // The sizes that a copy's rules give, where a negative one is zero.
  static Box Of(const BulkSpec& bulk, const RuleInputs& inputs);

  bool empty() const { return width == 0 || height == 0 || depth == 0; }

  // Covers the packed bytes [offset, offset + size), which must exist, with up to five pieces.
  void ForEachPiece(uint64_t offset, uint64_t size,
                    absl::FunctionRef<void(const Piece&)> visit) const;

  uint64_t width = 0;
  uint64_t height = 1;
  uint64_t depth = 1;
};

// A box within a box, which is contiguous in the packed bytes.
struct Box::Piece {
  uint64_t packed;  // Its offset from the start of the range that was asked for.
  uint64_t x;
  uint64_t y;
  uint64_t z;
  Box box;
};

// A box in memory: each row starts `pitch` bytes after the last, and each slice `rows` rows.
class Rows {
 public:
  // Nothing if a size is negative or beyond any memory, or if the rows overlap.
  static std::optional<Rows> Make(int64_t width, int64_t height, int64_t pitch, int64_t depth = 1,
                                  int64_t rows = 0);
  static std::optional<Rows> OnHost(const BulkSpec& bulk, const RuleInputs& inputs);
  // For a region, the packed bytes.
  static std::optional<Rows> OnDevice(const BulkSpec& bulk, const RuleInputs& inputs);

  uint64_t packed_size() const { return box_.width * box_.height * box_.depth; }
  // From the first byte to the last.
  uint64_t extent() const { return Offset(box_.width, box_.height - 1, box_.depth - 1); }

  // Copy a range of the packed bytes out of, and into, the rows at `rows`.
  void Pack(const char* rows, uint64_t offset, uint64_t size, char* packed) const;
  void Unpack(const char* packed, uint64_t offset, uint64_t size, char* rows) const;

 private:
  Rows(Box box, uint64_t pitch, uint64_t rows) : box_(box), pitch_(pitch), rows_(rows) {}

  uint64_t Offset(uint64_t x, uint64_t y, uint64_t z) const {
    return (((z * rows_) + y) * pitch_) + x;
  }
  // Calls visit(offset in the range, offset in memory, bytes) for each row's part of a range.
  template <typename Visitor>
  void ForEachRun(uint64_t offset, uint64_t size, Visitor visit) const;

  Box box_;
  uint64_t pitch_;
  uint64_t rows_;
};

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_ROWS_H_
