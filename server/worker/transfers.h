// The chunks of a session's bulk copies, and their credits.

#ifndef GPUWIRE_SERVER_WORKER_TRANSFERS_H_
#define GPUWIRE_SERVER_WORKER_TRANSFERS_H_

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "proto/wire/codec.h"
#include "proto/wire/lanes.h"
#include "server/worker/responder.h"

namespace gpuwire::worker {

// Thread-safe. It takes every chunk as it arrives, so no copy waits behind another, and the credits
// bound what it holds. A client that oversteps them ends its session.
class Transfers {
 public:
  // Given a range of the packed bytes. False stops the copy. `slot` is null, or room in the lanes
  // to produce the bytes in, and `in_slot` tells whether they are in one.
  using Consumer = absl::FunctionRef<bool(uint64_t offset, std::string_view bytes, bool in_slot)>;
  using Sink = absl::FunctionRef<void(std::string_view bytes)>;
  using Producer = absl::FunctionRef<bool(uint64_t offset, uint64_t size, char* slot, Sink send)>;

  // Only the gateway's lanes have slots.
  Transfers(wire::Lanes& lanes, std::optional<wire::ChunkSlots> slots, Responder& responder)
      : lanes_(lanes), slots_(slots), responder_(responder) {}

  // Receives chunks and credits for ever, and hands what belongs to no call to `other`. For a
  // thread of its own.
  [[noreturn]] void Listen(absl::FunctionRef<void(std::string_view)> other);

  // Bracket each chunked call. Open is called in the order of the calls.
  void Open(uint64_t call);
  void Close(uint64_t call);

  // Move `size` bytes in order, waiting for the client as needed.
  void Upload(uint64_t call, uint64_t size, uint64_t eager_bytes, Consumer consume);
  void Download(uint64_t call, uint64_t size, Producer produce);

 private:
  struct Message {
    std::string_view data = {};  // A chunk's, in one of the next two.
    std::unique_ptr<std::string> bytes = nullptr;
    std::shared_ptr<void> slot = nullptr;  // Gives it back.
  };

  struct Copy {
    std::map<uint64_t, Message> chunks;  // By offset.
    uint64_t position = 0;               // The bytes that the receiving side has taken.
    uint64_t early_bytes = 0;            // What it held before it was opened.
  };

  std::shared_ptr<void> Hold(uint32_t slot) const;
  void Accept(Message message, const wire::Chunk& chunk);
  // Polls, and then sleeps, until `ready`.
  void Await(std::unique_lock<std::mutex>& lock, absl::FunctionRef<bool()> ready);
  void Grant(uint64_t call, uint64_t acknowledged, uint64_t limit);

  wire::Lanes& lanes_;
  const std::optional<wire::ChunkSlots> slots_;
  Responder& responder_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::map<uint64_t, Copy> copies_;
  std::atomic<uint64_t> arrivals_ = 0;
  uint64_t last_opened_ = 0;
  uint64_t early_bytes_ = 0;
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_TRANSFERS_H_
