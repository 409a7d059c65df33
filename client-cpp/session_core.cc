#include "client-cpp/session_core.h"

#include <pthread.h>

#include <vector>

#include "client-cpp/call.h"
#include "client-cpp/log.h"
#include "client-cpp/settings.h"
#include "client_helpers.h"

namespace gpuwire::client {
namespace {

// Set in the child only, which has lost the threads of gRPC and of its sessions.
bool forked = false;

Outcome Retire(Connection& connection, const wire::AllocationMap<Allocation>& allocations) {
  constexpr size_t kAtOnce = 4096;
  std::vector<uint64_t> addresses;
  std::vector<uint64_t> sizes;
  for (const std::shared_ptr<Allocation>& allocation : allocations.blocks()) {
    addresses.push_back(allocation->address);
    sizes.push_back(allocation->size);
  }
  ThreadState::InSession state = {};
  const Caller caller = {connection, NewId(), state};
  Outcome outcome;
  for (size_t i = 0; outcome.ok() && i < sizes.size(); i += kAtOnce) {
    outcome = caller.Call(helper::kRetireAddresses, std::min(kAtOnce, sizes.size() - i),
                          &addresses[i], &sizes[i]);
  }
  return outcome;
}

}  // namespace

SessionCore& SessionCore::Default() {
  static const auto& session = *new std::shared_ptr(std::make_shared<SessionCore>(Options()));
  return *session;
}

bool SessionCore::Configure(Options options) {
  const std::scoped_lock lock(mutex_);
  if (connection() != nullptr) return false;
  options_ = std::move(options);
  last_failure_ = absl::OkStatus();
  next_attempt_ = {};
  return true;
}

absl::StatusOr<std::shared_ptr<Connection>> SessionCore::Connect() {
  if (forked)
    return absl::FailedPreconditionError("a child of fork cannot use gpuwire until it calls exec");
  if (std::shared_ptr<Connection> known = connection()) return known;
  static const int kWatching = pthread_atfork(nullptr, nullptr, [] { forked = true; });
  if (kWatching != 0) return absl::ErrnoToStatus(kWatching, "pthread_atfork");
  const std::scoped_lock lock(mutex_);
  if (std::shared_ptr<Connection> known = connection()) return known;
  absl::StatusOr<std::shared_ptr<Connection>> opened = Open();
  if (opened.ok()) connection_ = *opened;
  return opened;
}

absl::Status SessionCore::Renew(Connection& broken) {
  const std::scoped_lock lock(mutex_);
  if (connection().get() != &broken) return absl::OkStatus();
  broken.End();
  {
    const std::scoped_lock books(broken.mirror.mutex);
    for (const auto& allocation : broken.mirror.allocations.blocks()) retired_.Insert(allocation);
  }
  const absl::StatusOr<std::shared_ptr<Connection>> opened = Open();
  if (!opened.ok()) return opened.status();
  const Outcome outcome = Retire(**opened, retired_);
  if (!outcome.ok()) return absl::UnavailableError(outcome.detail);
  connection_ = *opened;
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<Connection>> SessionCore::Open() {
  const auto start = std::chrono::steady_clock::now();
  if (start < next_attempt_) return last_failure_;

  const absl::StatusOr<Settings> settings = ResolveSettings(options_);
  absl::StatusOr<std::unique_ptr<Connection>> opened =
      settings.ok() ? Connection::Open(*settings, news_) : settings.status();
  if (opened.ok()) {
    news_->draining.Forget();
    news_->lost.Forget();
    last_failure_ = absl::OkStatus();
    return *std::move(opened);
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
