// Something that happens at most once to a session's connection, and who wants to hear of it.

#ifndef GPUWIRE_CLIENT_CPP_NEWS_H_
#define GPUWIRE_CLIENT_CPP_NEWS_H_

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace gpuwire::client {

// Thread-safe. Each listener runs on a new thread, where it may make calls or end the session.
template <typename T>
class News {
 public:
  // It also hears of what has happened already.
  void Listen(std::function<void(T)> listener) {
    const std::scoped_lock lock(mutex_);
    if (latest_) std::thread(listener, *latest_).detach();
    listeners_.push_back(std::move(listener));
  }

  void Tell(const T& news) {
    const std::scoped_lock lock(mutex_);
    latest_ = news;
    for (const auto& listener : listeners_) std::thread(listener, news).detach();
  }

  // For the next connection.
  void Forget() {
    const std::scoped_lock lock(mutex_);
    latest_.reset();
  }

 private:
  std::mutex mutex_;
  std::vector<std::function<void(T)>> listeners_;
  std::optional<T> latest_;
};

struct SessionNews {
  News<std::chrono::system_clock::time_point> draining;
  News<std::string> lost;
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_NEWS_H_
