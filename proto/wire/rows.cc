#include "proto/wire/rows.h"

#include <algorithm>
#include <cstring>

#include "proto/wire/saturating.h"

namespace gpuwire::wire {

Box Box::Of(const BulkSpec& bulk, const RuleInputs& inputs) {
  return {EvaluateSize(bulk.width, inputs), EvaluateSize(bulk.height, inputs),
          EvaluateSize(bulk.depth, inputs)};
}

void Box::ForEachPiece(uint64_t offset, uint64_t size,
                       absl::FunctionRef<void(const Piece&)> visit) const {
  for (uint64_t done = 0; done < size;) {
    const uint64_t left = size - done;
    const uint64_t row = (offset + done) / width;
    Piece piece = {done, (offset + done) % width, row % height, row / height, {}};
    Box& box = piece.box;
    box.width = std::min(width - piece.x, left);
    if (box.width == width) box.height = std::min(height - piece.y, left / width);
    if (box.width == width && box.height == height) box.depth = left / width / height;
    visit(piece);
    done += box.width * box.height * box.depth;
  }
}

std::optional<Rows> Rows::Make(int64_t width, int64_t height, int64_t pitch, int64_t depth,
                               int64_t rows) {
  constexpr int64_t kAddressSpace = int64_t{1} << 56;
  if (width < 0 || height < 0 || depth < 0) return std::nullopt;
  if (width == 0 || height == 0 || depth == 0) return Rows({}, 0, 0);
  const int64_t last_row = add(multiply(depth - 1, rows), height - 1);
  if (pitch < width || (depth > 1 && rows < height) ||
      add(multiply(pitch, last_row), width) > kAddressSpace) {
    return std::nullopt;
  }
  const Rows apart(
      {static_cast<uint64_t>(width), static_cast<uint64_t>(height), static_cast<uint64_t>(depth)},
      pitch, rows);
  return apart.extent() == apart.packed_size() ? Rows({apart.extent()}, 0, 0) : apart;
}

std::optional<Rows> Rows::OnHost(const BulkSpec& bulk, const RuleInputs& inputs) {
  return Make(bulk.width(inputs), bulk.height(inputs), bulk.host_pitch(inputs), bulk.depth(inputs),
              bulk.host_rows(inputs));
}

std::optional<Rows> Rows::OnDevice(const BulkSpec& bulk, const RuleInputs& inputs) {
  return Make(bulk.width(inputs), bulk.height(inputs), bulk.device_pitch(inputs),
              bulk.depth(inputs), bulk.height(inputs));
}

template <typename Visitor>
void Rows::ForEachRun(uint64_t offset, uint64_t size, Visitor visit) const {
  box_.ForEachPiece(offset, size, [&](const Box::Piece& piece) {
    uint64_t packed = piece.packed;
    for (uint64_t z = piece.z; z < piece.z + piece.box.depth; ++z) {
      for (uint64_t y = piece.y; y < piece.y + piece.box.height; ++y, packed += piece.box.width) {
        visit(packed, Offset(piece.x, y, z), piece.box.width);
      }
    }
  });
}

void Rows::Pack(const char* rows, uint64_t offset, uint64_t size, char* packed) const {
  ForEachRun(offset, size, [&](uint64_t to, uint64_t from, uint64_t bytes) {
    std::memcpy(packed + to, rows + from, bytes);
  });
}

void Rows::Unpack(const char* packed, uint64_t offset, uint64_t size, char* rows) const {
  ForEachRun(offset, size, [&](uint64_t from, uint64_t to, uint64_t bytes) {
    std::memcpy(rows + to, packed + from, bytes);
  });
}

}  // namespace gpuwire::wire
