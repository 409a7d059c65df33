// The server's open sessions.

#ifndef GPUWIRE_SERVER_GATEWAY_SESSIONS_H_
#define GPUWIRE_SERVER_GATEWAY_SESSIONS_H_

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "server/gateway/options.h"
#include "server/gateway/typed_calls.h"
#include "server/gateway/worker_process.h"

namespace gpuwire::gateway {

struct Session {
  uint64_t number;
  std::string token;
  std::unique_ptr<WorkerProcess> worker;
  std::unique_ptr<TypedCalls> typed;  // Null if its client speaks the call stream.
};

// Thread-safe.
class Sessions {
 public:
  enum class Kind : uint8_t { kStream, kTyped };

  explicit Sessions(Options options) : options_(std::move(options)) {}

  const Options& options() const { return options_; }
  size_t size() const;

  // `client` describes who asked, for the log.
  absl::StatusOr<std::shared_ptr<Session>> Open(Kind kind, std::string_view client);
  absl::StatusOr<std::shared_ptr<Session>> Find(Kind kind, const std::string& token) const;

  // Stops the worker and waits for it. Gives the reason for the session's end, which is `reason`
  // unless it had ended already.
  absl::Status Close(Session& session, const absl::Status& reason);

  void CloseIdle();
  // Starts a warm worker if one is missing. For one thread, at intervals.
  void WarmUp();
  // Also refuses new ones.
  void CloseAll();

 private:
  absl::StatusOr<std::shared_ptr<Session>> Prepare(bool warm);
  // Null if there is none.
  std::shared_ptr<Session> TakeWarm();
  std::vector<std::shared_ptr<Session>> Snapshot() const;

  const Options options_;
  std::atomic<uint64_t> last_number_ = 0;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Session>> sessions_;  // By token.
  std::deque<std::shared_ptr<Session>> warm_;                 // The oldest first.
  absl::Time next_warm_up_ = absl::InfinitePast();
  bool stopping_ = false;
};

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_SESSIONS_H_
