#include "proto/wire/rows.h"

#include <algorithm>
#include <cstring>

#include "proto/wire/saturating.h"

namespace gpuwire::wire {

std::optional<Rows> Rows::Make(int64_t width, int64_t height, int64_t pitch) {
  constexpr int64_t kAddressSpace = int64_t{1} << 56;
  if (width < 0 || height < 0) return std::nullopt;
  if (width == 0 || height == 0) return Rows(0, 0, 0);
  if (pitch < width || add(multiply(pitch, height - 1), width) > kAddressSpace) return std::nullopt;
  if (pitch == width || height == 1) return Rows(width * height, 1, width * height);
  return Rows(width, height, pitch);
}

std::optional<Rows> Rows::OnHost(const BulkSpec& bulk, const RuleInputs& inputs) {
  return Make(bulk.width(inputs), bulk.height(inputs), bulk.host_pitch(inputs));
}

std::optional<Rows> Rows::OnDevice(const BulkSpec& bulk, const RuleInputs& inputs) {
  return Make(bulk.width(inputs), bulk.height(inputs), bulk.device_pitch(inputs));
}

void Rows::ForEachPiece(uint64_t offset, uint64_t size,
                        absl::FunctionRef<void(Piece)> visit) const {
  for (uint64_t done = 0; done < size;) {
    const uint64_t row = (offset + done) / width_;
    const uint64_t column = (offset + done) % width_;
    const uint64_t width = std::min(width_ - column, size - done);
    const uint64_t height = width == width_ ? (size - done) / width_ : 1;
    visit({.packed = done, .pitched = (row * pitch_) + column, .width = width, .height = height});
    done += width * height;
  }
}

void Rows::Pack(const char* rows, uint64_t offset, uint64_t size, char* packed) const {
  ForEachPiece(offset, size, [&](Piece p) {
    for (uint64_t i = 0; i < p.height; ++i) {
      std::memcpy(packed + p.packed + (i * p.width), rows + p.pitched + (i * pitch_), p.width);
    }
  });
}

void Rows::Unpack(const char* packed, uint64_t offset, uint64_t size, char* rows) const {
  ForEachPiece(offset, size, [&](Piece p) {
    for (uint64_t i = 0; i < p.height; ++i) {
      std::memcpy(rows + p.pitched + (i * pitch_), packed + p.packed + (i * p.width), p.width);
    }
  });
}

}  // namespace gpuwire::wire
