#include "proto/wire/ring.h"

#include <linux/futex.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>

#include "proto/wire/poll.h"

namespace gpuwire::wire {
namespace {

constexpr std::chrono::nanoseconds kGiveUpPeriod = std::chrono::milliseconds(250);
// Each waking costs an idle session. Only a peer that spoils the header can make one get lost.
constexpr timespec kLongestSleep = {.tv_sec = 10, .tv_nsec = 0};

// How a side that sleeps wants to be woken.
constexpr uint32_t kFutex = 1;
constexpr uint32_t kDoorbell = 2;

void WakeFutex(std::atomic<uint32_t>& word) { syscall(SYS_futex, &word, FUTEX_WAKE, 1); }

}  // namespace

// Each message is its size as a uint64_t, then its bytes.
struct Ring::Header {
  alignas(64) std::atomic<uint64_t> written;
  alignas(64) std::atomic<uint64_t> read;
  alignas(64) std::atomic<uint32_t> reader_asleep;
  alignas(64) std::atomic<uint32_t> writer_asleep;
};

Ring::Ring(char* memory, size_t capacity)
    : header_(*reinterpret_cast<Header*>(memory)),
      data_(memory + kHeaderBytes),
      capacity_(capacity) {}

bool Ring::Write(std::span<const std::string_view> parts, GiveUp give_up) {
  uint64_t size = 0;
  for (const std::string_view part : parts) size += part.size();
  if (size > capacity_ - sizeof(size)) return false;
  const uint64_t most_used = capacity_ - sizeof(size) - size;
  std::unique_lock lock(mutex_, std::defer_lock);
  const auto has_room = [&] { return position_ - header_.read.load() <= most_used; };
  if (!Lock(lock, give_up) || !Await(header_.writer_asleep, has_room, give_up) || closed_) {
    return false;
  }
  Put({reinterpret_cast<const char*>(&size), sizeof(size)});
  for (const std::string_view part : parts) Put(part);
  header_.written.store(position_);
  Wake(header_.reader_asleep);
  return true;
}

bool Ring::Read(absl::FunctionRef<char*(size_t)> allocate, GiveUp give_up, Expected expected) {
  std::unique_lock lock(mutex_, std::defer_lock);
  uint64_t available = 0;
  const auto has_message = [&] { return (available = header_.written.load() - position_) != 0; };
  if (!Lock(lock, give_up) || !Await(header_.reader_asleep, has_message, give_up, expected)) {
    return false;
  }
  uint64_t size = 0;
  Take(reinterpret_cast<char*>(&size), sizeof(size));
  if (available > capacity_ || available < sizeof(size) || size > available - sizeof(size)) {
    position_ -= sizeof(size);
    Close();
    return false;
  }
  Take(allocate(size), size);
  header_.read.store(position_);
  Wake(header_.writer_asleep);
  return true;
}

bool Ring::Read(std::string& message, Expected expected) {
  const auto allocate = [&](size_t size) {
    message.resize(size);
    return message.data();
  };
  return Read(allocate, {}, expected);
}

bool Ring::HasMessage() const { return header_.written.load() != header_.read.load(); }

void Ring::Rouse() {
  WakeFutex(header_.reader_asleep);
  WakeFutex(header_.writer_asleep);
}

void Ring::Close() {
  closed_ = true;
  Wake(header_.reader_asleep);
  Wake(header_.writer_asleep);
  Rouse();  // Whatever the other side has made of those two words.
}

void Ring::Wake(std::atomic<uint32_t>& asleep) const {
  const uint32_t how = asleep.load() == 0 ? 0 : asleep.exchange(0);
  if (how == kDoorbell) {
    send(doorbell_, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);  // If it is full, a byte is there already.
  } else if (how != 0) {
    WakeFutex(asleep);
  }
}

bool Ring::Lock(std::unique_lock<std::timed_mutex>& lock, GiveUp give_up) {
  while (!lock.try_lock() && !lock.try_lock_for(kGiveUpPeriod)) {
    if (give_up && (*give_up)()) return false;
  }
  return true;
}

bool Ring::Await(std::atomic<uint32_t>& asleep, absl::FunctionRef<bool()> ready, GiveUp give_up,
                 Expected expected) {
  if (PollBriefly(ready)) return true;
  const timespec period = give_up ? timespec{0, kGiveUpPeriod.count()} : kLongestSleep;
  while (true) {
    if (expected) PollBriefly([&] { return ready() || closed_ || !(*expected)(); }, kReplyPoll);
    asleep.store(kFutex);
    const bool is_ready = ready();
    if (is_ready || closed_ || (give_up && (*give_up)())) {
      asleep.store(0);
      return is_ready;
    }
    syscall(SYS_futex, &asleep, FUTEX_WAIT, kFutex, &period);
  }
}

void Ring::Put(std::string_view bytes) {
  const size_t start = position_ % capacity_;
  const size_t first = bytes.copy(data_ + start, capacity_ - start);
  bytes.copy(data_, bytes.size() - first, first);
  position_ += bytes.size();
}

void Ring::Take(char* bytes, size_t size) {
  const size_t start = position_ % capacity_;
  const size_t first = std::min(size, capacity_ - start);
  std::copy_n(data_ + start, first, bytes);
  std::copy_n(data_, size - first, bytes + first);
  position_ += size;
}

}  // namespace gpuwire::wire
