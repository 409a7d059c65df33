// A deadline that can be moved cheaply, and an action for when it passes.

#ifndef GPUWIRE_CLIENT_CPP_FUSE_H_
#define GPUWIRE_CLIENT_CPP_FUSE_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace gpuwire::client {

// Thread-safe. The action runs on a thread of its own, once for each deadline that passes.
class Fuse {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Fuse(std::function<void()> action) : action_(std::move(action)) {}
  Fuse(const Fuse&) = delete;
  Fuse& operator=(const Fuse&) = delete;
  ~Fuse() {
    {
      const std::scoped_lock lock(mutex_);
      closing_ = true;
    }
    changed_.notify_one();
  }

  void Set(Clock::time_point deadline) {
    if (deadline >= deadline_.exchange(deadline)) return;
    const std::scoped_lock lock(mutex_);
    changed_.notify_one();
  }

 private:
  void Burn() {
    std::unique_lock lock(mutex_);
    while (!closing_) {
      Clock::time_point deadline = deadline_;
      if (deadline == Clock::time_point::max()) {
        changed_.wait(lock);
      } else if (Clock::now() < deadline) {
        changed_.wait_until(lock, deadline);
      } else if (deadline_.compare_exchange_strong(deadline, Clock::time_point::max())) {
        action_();
      }
    }
  }

  const std::function<void()> action_;
  std::atomic<Clock::time_point> deadline_ = Clock::time_point::max();
  std::mutex mutex_;
  std::condition_variable changed_;
  bool closing_ = false;  // Guarded by mutex_.
  std::jthread thread_{&Fuse::Burn, this};
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_FUSE_H_
