#include "server/worker/objects.h"

#include <random>
#include <ranges>

namespace gpuwire::worker {

// A worker that replaces another must not hand out the ids of that one's pieces.
ObjectTable::ObjectTable()
    : next_piece_((uint64_t{1} << 62) + (uint64_t{std::random_device()()} << 28)) {}

uint64_t ObjectTable::InsertPiece(const std::shared_ptr<Object>& whole, int kind, void* native) {
  const std::scoped_lock lock(mutex_);
  while (objects_.contains(next_piece_)) ++next_piece_;
  const auto live = objects_.find(whole->id);
  // Another thread has just destroyed the whole, so the piece is born dead.
  if (live == objects_.end() || live->second != whole) return next_piece_++;
  const auto [piece, fresh] = pieces_[whole->id].try_emplace(native, next_piece_);
  if (fresh) {
    const auto object = std::make_shared<Object>(kind, next_piece_++, native, whole->device);
    object->is_piece = true;
    object->references[0].object = whole;
    objects_.emplace(object->id, object);
  }
  return piece->second;
}

bool ObjectTable::Remove(const Object& object) {
  const std::scoped_lock lock(mutex_);
  const auto found = objects_.find(object.id);
  if (found == objects_.end() || found->second.get() != &object) return false;
  objects_.erase(found);
  if (object.is_piece) pieces_[object.references.at(0).object->id].erase(object.native);
  RemovePieces(object.id);
  return true;
}

void ObjectTable::RemovePieces(uint64_t whole) {
  const auto node = pieces_.extract(whole);
  if (node.empty()) return;
  for (const uint64_t id : std::views::values(node.mapped())) {
    objects_.erase(id);
    RemovePieces(id);
  }
}

}  // namespace gpuwire::worker
