// The server's open sessions.

#ifndef GPUWIRE_SERVER_GATEWAY_SESSIONS_H_
#define GPUWIRE_SERVER_GATEWAY_SESSIONS_H_

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/gateway/options.h"
#include "server/gateway/tenants.h"
#include "server/gateway/typed_calls.h"
#include "server/gateway/warm_workers.h"
#include "server/gateway/worker_process.h"

namespace gpuwire::gateway {

// Who makes an RPC.
struct Caller {
  Credential credential;
  std::shared_ptr<const Tenant> tenant;
};

struct Session {
  uint64_t number = 0;
  std::string token;
  std::unique_ptr<WorkerProcess> worker;
  std::unique_ptr<TypedCalls> typed;  // Null if its client speaks the call stream.
  Caller owner;                       // With the tenant's settings as they were then.
  std::string client;
  Gpus gpus;
  absl::Time opened;
  std::atomic<uint64_t> queued_bytes = 0;
};

// Thread-safe.
class Sessions {
 public:
  enum class Kind : uint8_t { kStream, kTyped };
  using Found = absl::StatusOr<std::shared_ptr<Session>>;

  Sessions(Options options, const Launcher& launcher)
      : options_(std::move(options)), warm_(launcher, options_) {}

  const Options& options() const { return options_; }
  // The oldest first.
  std::vector<std::shared_ptr<Session>> All() const;

  // `client` describes who asked, for the log. `gpus` is as in Hello. A session that does not fit
  // gives RESOURCE_EXHAUSTED.
  Found Open(Kind kind, const Caller& caller, const std::string& client, uint32_t gpus);

  // Another tenant's session is as unknown as one that never was. `queued_bytes` count against the
  // session's limit for as long as the result, or a copy of it, lives.
  Found Find(Kind kind, const Caller& caller, const std::string& token,
             uint64_t queued_bytes) const;

  // Stops the worker and waits for it. Gives the reason for the session's end, which is `reason`
  // unless it had ended already.
  absl::Status Close(Session& session, const absl::Status& reason);

  // Ends the sessions that are idle, or whose credentials `tenants` no longer accepts, and starts
  // warm workers. For one thread, at intervals.
  void Tend(const Tenants& tenants);
  void RefuseNew() { draining_ = true; }
  // Also refuses new ones.
  void CloseAll();

 private:
  Found Start(Kind kind, const Caller& caller, const std::string& client, const Gpus& permitted,
              size_t count);
  Gpus LeastLoaded(Gpus permitted, size_t count) const;

  const Options options_;
  WarmWorkers warm_;
  std::mutex placing_;  // Taken first. A session counts as load before the next is placed.
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Session>> sessions_;  // By their tokens' hashes.
  std::atomic<bool> draining_ = false;
};

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_SESSIONS_H_
