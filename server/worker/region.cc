#include "server/worker/region.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "proto/wire/c_function.h"

namespace gpuwire::worker {
namespace {

using absl::StrCat;
using wire::Box;

bool Within(uint64_t start, uint64_t count, uint64_t end) {
  return count <= end && start <= end - count;
}

// Null if the array holds the box.
const char* FaultOf(const Region& region, const Box& box) {
  const ArrayLayout& layout = region.layout;
  const auto [x, y, z] = region.corner;
  if (region.address != nullptr) return "is given beside an address";
  if (layout.planar()) return "can be copied only plane by plane";
  // Natively this faults the device.
  if ((layout.flags & ArrayLayout::kUnmapped) != 0) return "has no memory mapped to it";
  const uint64_t row = layout.row_bytes();
  const bool holds =
      region.wraps ? box.height == 1 && box.depth == 1 && z == 0 && x <= row && y < layout.rows() &&
                         Within((y * row) + x, box.width, layout.rows() * row)
                   : Within(x, box.width, row) && Within(y, box.height, layout.rows()) &&
                         Within(z, box.depth, layout.slices());
  if (!holds) return "does not hold the copy";
  const auto [bytes, side] = layout.element();
  const bool in_elements = side > 1 || z != 0 || box.depth > 1;
  return in_elements && (x | box.width) % bytes != 0 ? "cannot be copied in parts of an element"
                                                     : nullptr;
}

// Only one of the sides is an array, or the copy is synchronous.
cudaError_t MoveRows(const Mover& m, const Region& to, const Region& from, const Box& box) {
  const Backend& b = m.backend;
  const auto either = [&](auto now, auto later, auto... arguments) {
    return m.asynchronous ? later(arguments..., m.kind, m.stream) : now(arguments..., m.kind);
  };
  const uint64_t to_pitch = box.height == 1 ? box.width : to.pitch;
  const uint64_t from_pitch = box.height == 1 ? box.width : from.pitch;
  if (to.array != nullptr && from.array != nullptr) {
    return b.cudaMemcpy2DArrayToArray(to.array, to.corner.x, to.corner.y, from.array, from.corner.x,
                                      from.corner.y, box.width, box.height, m.kind);
  }
  if (to.array != nullptr) {
    return either(b.cudaMemcpy2DToArray, b.cudaMemcpy2DToArrayAsync, to.array, to.corner.x,
                  to.corner.y, from.address, from_pitch, box.width, box.height);
  }
  if (from.array != nullptr) {
    return either(b.cudaMemcpy2DFromArray, b.cudaMemcpy2DFromArrayAsync, to.address, to_pitch,
                  from.array, from.corner.x, from.corner.y, box.width, box.height);
  }
  if (to_pitch == box.width && from_pitch == box.width) {
    return either(b.cudaMemcpy, b.cudaMemcpyAsync, to.address, from.address,
                  box.width * box.height);
  }
  return either(b.cudaMemcpy2D, b.cudaMemcpy2DAsync, to.address, to_pitch, from.address, from_pitch,
                box.width, box.height);
}

// cudaMemcpy3D counts in an array's elements, and in those of a compressed one before compression.
cudaError_t MoveSlices(const Mover& m, const Region& to, const Region& from, const Box& box) {
  const Region& measure = to.array != nullptr ? to : from;
  const auto [bytes, side] =
      measure.array != nullptr ? measure.layout.element() : ArrayLayout::Element{1, 1};
  if ((to.corner.x | from.corner.x | box.width) % bytes != 0) return cudaErrorInvalidValue;
  const auto corner = [&](const Region& region) {
    const uint64_t scale = region.array != nullptr ? region.layout.element().side : 1;
    return cudaPos{region.corner.x / bytes * scale, region.corner.y * scale, region.corner.z};
  };
  const auto memory = [&](const Region& region) {
    if (region.array != nullptr) return cudaPitchedPtr{};
    return cudaPitchedPtr{region.address,
                          box.height == 1 && box.depth == 1 ? box.width : region.pitch, box.width,
                          box.depth == 1 ? 0 : region.rows};
  };
  const cudaExtent extent = {box.width / bytes * side, box.height * side, box.depth};
  if (m.peers) {
    const cudaMemcpy3DPeerParms p = {from.array,    corner(from), memory(from),
                                     m.peers->from, to.array,     corner(to),
                                     memory(to),    m.peers->to,  extent};
    return m.asynchronous ? m.backend.cudaMemcpy3DPeerAsync(&p, m.stream)
                          : m.backend.cudaMemcpy3DPeer(&p);
  }
  const cudaMemcpy3DParms p = {from.array, corner(from), memory(from), to.array,
                               corner(to), memory(to),   extent,       m.kind};
  return m.asynchronous ? m.backend.cudaMemcpy3DAsync(&p, m.stream) : m.backend.cudaMemcpy3D(&p);
}

cudaError_t MoveWrapped(const Mover& m, const Region& to, const Region& from, uint64_t bytes) {
  if (to.array != nullptr && from.array != nullptr) {
    if (m.asynchronous) return cudaErrorInvalidValue;  // CUDA has no such copy.
    return m.backend.cudaMemcpyArrayToArray(to.array, to.corner.x, to.corner.y, from.array,
                                            from.corner.x, from.corner.y, bytes, m.kind);
  }
  Region array = to.wraps ? to : from;
  const Box whole = {array.layout.row_bytes(), array.layout.rows()};
  cudaError_t status = cudaSuccess;
  whole.ForEachPiece(
      (array.corner.y * whole.width) + array.corner.x, bytes, [&](const Box::Piece& piece) {
        array.corner = {piece.x, piece.y, 0};
        const Region line = {(to.wraps ? from : to).address + piece.packed, piece.box.width};
        if (status == cudaSuccess)
          status = MoveRows(m, to.wraps ? array : line, to.wraps ? line : array, piece.box);
      });
  return status;
}

}  // namespace

Region Region::At(const Box::Piece& piece) const {
  Region moved = *this;
  if (array != nullptr) {
    moved.corner = {corner.x + piece.x, corner.y + piece.y, corner.z + piece.z};
  } else {
    moved.address += (((piece.z * rows) + piece.y) * pitch) + piece.x;
  }
  return moved;
}

Outcome ReadLayout(const Invocation& invocation, int array_field, ArrayLayout& layout) {
  return invocation.FromBackend(invocation.session().backend.cudaArrayGetInfo(
      &layout.format, &layout.extent, &layout.flags,
      static_cast<cudaArray_t>(invocation.native(array_field))));
}

Outcome ReadRegion(const Invocation& invocation, std::string_view side, const Box& box,
                   Region& region) {
  const auto number = [&](const char* suffix) { return invocation.number(StrCat(side, suffix)); };
  const auto refuse = [&](const char* suffix, const char* fault) {
    return invocation.Refuse(wire::Failure::kInvalidValue, StrCat(side, suffix, " ", fault));
  };
  region = {wire::FromSlot<char*>(number("")), number("_pitch"), number("_rows")};
  const int array = invocation.operation().Find(StrCat(side, "_array"));
  region.array = static_cast<cudaArray_t>(invocation.native(array));
  const Box::Piece placed = {0, number("_x"), number("_y"), number("_z"), box};
  if (region.array == nullptr) {
    region = region.At(placed);
    const auto size = [](uint64_t n) { return wire::RuleNumber(wire::Type::kUint64, n); };
    if (wire::Rows::Make(size(box.width), size(box.height), size(region.pitch), size(box.depth),
                         size(region.rows)))
      return {};
    return refuse("", "has rows or slices that overlap");
  }
  if (Outcome outcome = ReadLayout(invocation, array, region.layout); !outcome.ok()) return outcome;
  region = region.At(placed);
  region.wraps = invocation.number("wraps") != 0;
  const char* fault = FaultOf(region, box);
  return fault == nullptr ? Outcome() : refuse("_array", fault);
}

cudaError_t Mover::Move(const Region& to, const Region& from, Box box) const {
  if (to.wraps || from.wraps) return MoveWrapped(*this, to, from, box.width);
  const bool flat = box.depth == 1 && to.corner.z == 0 && from.corner.z == 0 && !peers &&
                    !(asynchronous && to.array != nullptr && from.array != nullptr);
  return flat ? MoveRows(*this, to, from, box) : MoveSlices(*this, to, from, box);
}

}  // namespace gpuwire::worker
