// What comes back for one call: its reply, and for a chunked copy its credits or its bytes.

#ifndef GPUWIRE_CLIENT_CPP_EXCHANGE_H_
#define GPUWIRE_CLIENT_CPP_EXCHANGE_H_

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>

#include "gpuwire/v1/session.pb.h"
#include "proto/wire/poll.h"

namespace gpuwire::client {

// The caller waits on it, and the link's threads fill it in. Thread-safe.
class Exchange {
 public:
  // Without a reply, the session is lost.
  void Finish(std::optional<v1::Reply> reply) {
    {
      const std::scoped_lock lock(mutex_);
      reply_ = std::move(reply);
      finished_ = true;
    }
    changed_.notify_all();
  }

  void Grant(uint64_t limit) {
    {
      const std::scoped_lock lock(mutex_);
      limit_ = std::max(limit_, limit);
    }
    changed_.notify_all();
  }

  // Null if the session is lost.
  const v1::Reply* AwaitReply() {
    if (!wire::PollBriefly([&] { return finished_.load(); }, wire::kReplyPoll)) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return finished_.load(); });
    }
    return reply_ ? &*reply_ : nullptr;
  }

  // Whether it has ended, and not in success.
  bool failed() const { return finished_ && (!reply_ || reply_->status().code() != 0); }

  // Waits until the chunk at `offset` may be sent. False if the call has ended without it.
  bool AwaitCredit(uint64_t offset) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return finished_ || offset < limit_; });
    return !finished_;
  }

  // Set before the call is issued: what it needs for as long as it runs.
  std::shared_ptr<const void> kept;

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> finished_ = false;
  std::optional<v1::Reply> reply_;
  uint64_t limit_ = 0;
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_EXCHANGE_H_
