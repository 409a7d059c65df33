// The streams, events, arrays, library handles and descriptors of a session, by their ids.

#ifndef GPUWIRE_SERVER_WORKER_OBJECTS_H_
#define GPUWIRE_SERVER_WORKER_OBJECTS_H_

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "proto/wire/field_kinds.h"
#include "server/worker/place.h"
#include "server/worker/quota.h"

namespace gpuwire::worker {

// An object outlives its id while a call or a library handle still uses it, so that nothing a
// client does can make a library follow a dangling pointer.
struct Object {
  // An object that it uses, such as the stream that one of its settings names.
  struct Reference {
    std::shared_ptr<Object> object;
    bool per_thread_stream = false;
  };

  Object(int kind, uint64_t id, void* native, int device)
      : kind(kind), id(id), native(native), device(device) {}
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  ~Object() {
    if (destroy != nullptr) destroy(native);
  }

  const int kind;
  const uint64_t id;
  void* const native;
  const int device;                          // The current one when it was created.
  uint64_t context = current_place.context;  // The same. It is dropped when that one ends.
  const quota::HandleCharge charge{kind};
  // Set if the client destroyed it while it was in use.
  int (*destroy)(void*) = nullptr;
  // These two are set before it joins the table. A piece, such as a mipmapped array's level, refers
  // to its whole, and cannot be destroyed on its own.
  bool is_piece = false;
  std::shared_ptr<void> attachment;  // See Invocation::attachment.

  // Held from a call's checks to its end, exclusively if the call changes the object: a check must
  // not go stale. It guards the members below.
  std::shared_mutex mutex;
  std::array<int64_t, wire::kMaxTraits> traits = {};
  std::map<int, Reference> references;  // Each setting has keys of its own.
};

// The id in the table of an object whose kind has a `real_id`. It is far from any that clients
// pick.
inline uint64_t TableId(int kind, uint64_t real_id) {
  return real_id ^ (uint64_t{0x80U + kind} << 56);
}

// Thread-safe.
class ObjectTable {
 public:
  ObjectTable();

  // Null if the id is not live.
  std::shared_ptr<Object> Find(uint64_t id) const {
    const std::scoped_lock lock(mutex_);
    const auto found = objects_.find(id);
    return found == objects_.end() ? nullptr : found->second;
  }

  // False if its id is in use.
  bool Insert(const std::shared_ptr<Object>& object) {
    const std::scoped_lock lock(mutex_);
    return objects_.try_emplace(object->id, object).second;
  }

  // Gives the id of the piece of `whole` that the backend calls `native`, and adds it if it is new.
  uint64_t InsertPiece(const std::shared_ptr<Object>& whole, int kind, void* native);

  // Takes its pieces out too. False if it is not there. The caller's reference keeps it alive.
  bool Remove(const Object& object);

  std::vector<std::shared_ptr<Object>> CreatedOn(int device) const {
    const std::scoped_lock lock(mutex_);
    std::vector<std::shared_ptr<Object>> found;
    for (const auto& [id, object] : objects_) {
      if (object->device == device) found.push_back(object);
    }
    return found;
  }

 private:
  void RemovePieces(uint64_t whole);

  mutable std::mutex mutex_;
  std::map<uint64_t, std::map<void*, uint64_t>> pieces_;  // Their ids, by whole and native handle.
  uint64_t next_piece_;
  absl::flat_hash_map<uint64_t, std::shared_ptr<Object>> objects_;
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_OBJECTS_H_
