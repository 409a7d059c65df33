// A session before, and after, it has connected.

#ifndef GPUWIRE_CLIENT_CPP_SESSION_CORE_H_
#define GPUWIRE_CLIENT_CPP_SESSION_CORE_H_

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "client-cpp/connection.h"
#include "gpuwire/gpuwire.h"

namespace gpuwire::client {

// Thread-safe.
class SessionCore : public std::enable_shared_from_this<SessionCore> {
 public:
  explicit SessionCore(Options options) : options_(std::move(options)) {}

  // It is never destroyed, since programs make CUDA calls while they exit.
  static SessionCore& Default();

  // Unique in the process.
  uint64_t id() const { return id_; }

  SessionNews& news() { return *news_; }

  // False if it is connected already.
  bool Configure(Options options);

  // Connects if need be. After a failure, which it logs once, it fails at once for a while.
  absl::StatusOr<std::shared_ptr<Connection>> Connect();
  // Null unless it has connected.
  std::shared_ptr<Connection> connection() const { return connection_; }

  // Ends `broken` and connects afresh, unless another thread has done that. After a failure the
  // session keeps `broken`.
  absl::Status Renew(Connection& broken);

  // True the first time it is asked about that failure, so that a loop cannot flood the log.
  bool IsNews(const char* function, int status);

 private:
  absl::StatusOr<std::shared_ptr<Connection>> Open();

  const uint64_t id_ = NewId();
  const std::shared_ptr<SessionNews> news_ = std::make_shared<SessionNews>();
  std::atomic<std::shared_ptr<Connection>> connection_;  // Changed under the mutex.
  std::mutex mutex_;                                     // Guards the rest.
  Options options_;
  wire::AllocationMap<Allocation> retired_;  // Those of the connections before.
  absl::Status last_failure_;
  std::chrono::steady_clock::time_point next_attempt_;
  std::set<std::pair<const char*, int>> logged_;
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_SESSION_CORE_H_
