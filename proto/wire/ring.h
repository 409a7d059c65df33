// A queue of messages in shared memory, from one process to another.

#ifndef GPUWIRE_PROTO_WIRE_RING_H_
#define GPUWIRE_PROTO_WIRE_RING_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"

namespace gpuwire::wire {

// One process's end of the queue: it either reads or writes. Thread-safe. It trusts nothing in the
// shared memory: a message is copied out before anyone looks at it, and a ring whose positions or
// lengths make no sense closes.
class Ring {
 public:
  // Asked a few times a second during a wait. True abandons the wait.
  using GiveUp = std::optional<absl::FunctionRef<bool()>>;
  // While it is true, a reader polls for up to kReplyPoll before it sleeps, also after Rouse.
  using Expected = std::optional<absl::FunctionRef<bool()>>;

  static constexpr size_t kHeaderBytes = 4096;

  // `memory` has kHeaderBytes + capacity bytes, starts out zero, and outlives the ring.
  Ring(char* memory, size_t capacity);

  // Just past its memory.
  char* end() const { return data_ + capacity_; }

  // Sends the parts as one message, waiting for room. False if the ring is closed, the wait was
  // abandoned, or the message could never fit.
  bool Write(std::span<const std::string_view> parts, GiveUp give_up = {});
  bool Write(std::string_view message, GiveUp give_up = {}) {
    return Write({&message, 1}, give_up);
  }

  // Waits for a message, and copies it to where `allocate(size)` says. False if the ring is closed
  // and empty, or the wait was abandoned.
  bool Read(absl::FunctionRef<char*(size_t)> allocate, GiveUp give_up = {}, Expected expected = {});
  bool Read(std::string& message, Expected expected = {});

  // Whether the reader would find a message. Any thread may ask, while another reads.
  bool HasMessage() const;

  // Before any use: a sleeper on the other side may ask for a byte on this socket.
  void UseDoorbell(int socket) { doorbell_ = socket; }
  // Makes this process's sleepers look again.
  void Rouse();

  // Ends this process's waits, now and later.
  void Close();

 private:
  struct Header;

  bool Lock(std::unique_lock<std::timed_mutex>& lock, GiveUp give_up);
  bool Await(std::atomic<uint32_t>& asleep, absl::FunctionRef<bool()> ready, GiveUp give_up,
             Expected expected = {});
  void Wake(std::atomic<uint32_t>& asleep) const;
  void Put(std::string_view bytes);
  void Take(char* bytes, size_t size);

  Header& header_;
  char* const data_;
  const size_t capacity_;
  int doorbell_ = -1;
  std::atomic<bool> closed_ = false;
  std::timed_mutex mutex_;
  uint64_t position_ = 0;  // How many bytes this end has read or written. Guarded by mutex_.
};

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_RING_H_
