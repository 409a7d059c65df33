#include "client-cpp/session_core.h"

#include <pthread.h>

#include "client-cpp/log.h"
#include "client-cpp/settings.h"

namespace gpuwire::client {
namespace {

// Set in the child only, which has lost the threads of gRPC and of its sessions.
bool forked = false;

}  // namespace

SessionCore& SessionCore::Default() {
  static const auto& session = *new std::shared_ptr(std::make_shared<SessionCore>(Options()));
  return *session;
}

bool SessionCore::Configure(Options options) {
  const std::scoped_lock lock(mutex_);
  if (connection_ != nullptr) return false;
  options_ = std::move(options);
  last_failure_ = absl::OkStatus();
  next_attempt_ = {};
  return true;
}

absl::StatusOr<Connection*> SessionCore::Connect() {
  if (forked)
    return absl::FailedPreconditionError("a child of fork cannot use gpuwire until it calls exec");
  if (Connection* connection = connected_) return connection;
  static const int kWatching = pthread_atfork(nullptr, nullptr, [] { forked = true; });
  if (kWatching != 0) return absl::ErrnoToStatus(kWatching, "pthread_atfork");
  const std::scoped_lock lock(mutex_);
  if (connection_ != nullptr) return connection_.get();
  const auto start = std::chrono::steady_clock::now();
  if (start < next_attempt_) return last_failure_;

  const absl::StatusOr<Settings> settings = ResolveSettings(options_);
  absl::StatusOr<std::unique_ptr<Connection>> opened =
      settings.ok() ? Connection::Open(*settings) : settings.status();
  if (opened.ok()) {
    connection_ = *std::move(opened);
    return connected_ = connection_.get();
  }
  if (opened.status().code() != last_failure_.code()) Log(std::string(opened.status().message()));
  last_failure_ = opened.status();
  // A program that ignores statuses must not spend its life in time-outs.
  const auto now = std::chrono::steady_clock::now();
  next_attempt_ = now + std::chrono::milliseconds(500) + 2 * (now - start);
  return last_failure_;
}

bool SessionCore::IsNews(const char* function, int status) {
  const std::scoped_lock lock(mutex_);
  return logged_.emplace(function, status).second;
}

}  // namespace gpuwire::client
