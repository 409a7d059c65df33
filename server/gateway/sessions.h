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
#include "server/gateway/meter.h"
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
  // Of device or pinned memory. With tenants, by the gateway's own books.
  uint64_t Held(Resource resource) const;

  uint64_t number = 0;
  std::string token;
  std::unique_ptr<Meter> meter;
  std::unique_ptr<WorkerProcess> worker;
  std::unique_ptr<TypedCalls> typed;  // Null if its client speaks the call stream.
  Caller owner;                       // With the tenant's settings as they were then.
  std::string client;
  Gpus gpus;
  absl::Time opened;
  std::atomic<uint64_t> queued_bytes = 0;
};

// What a tenant's sessions hold now, and have done since the server started.
struct Usage {
  void Add(const Counters& more);

  uint64_t open = 0;
  uint64_t opened = 0;
  uint64_t lost = 0;
  uint64_t refused = 0;
  double device_memory = 0;
  double pinned_memory = 0;
  Counters counters = {};
};

// Thread-safe.
class Sessions {
 public:
  enum class Kind : uint8_t { kStream, kTyped };
  using Found = absl::StatusOr<std::shared_ptr<Session>>;

  Sessions(Options options, const Launcher& launcher)
      : options_(std::move(options)), launcher_(launcher), warm_(launcher, options_) {}

  const Options& options() const { return options_; }
  // The oldest first.
  std::vector<std::shared_ptr<Session>> All() const;
  // By tenant.
  std::map<std::string, Usage> Usages() const;
  // The mean number of sessions on these GPUs.
  double Load(const Gpus& gpus) const;
  uint64_t workers_started() const { return warm_.started(); }
  bool draining() const { return draining_; }

  // `client` describes who asked, for the log. `gpus` is as in Hello. A session that does not fit
  // gives RESOURCE_EXHAUSTED.
  Found Open(Kind kind, const Caller& caller, const std::string& client, uint32_t gpus);

  // Tokens start with a mark of the host and of this address, which a restart keeps.
  void ListensOn(const std::string& address);

  // A stream whose token has another server's mark gets UNAVAILABLE, so that its client connects
  // again. Another tenant's session is as unknown as one that never was. `queued_bytes` count
  // against the session's limit for as long as the result, or a copy of it, lives.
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
  Found Place(Kind kind, const Caller& caller, const std::string& client, uint32_t gpus);
  Found Start(Kind kind, const Caller& caller, const std::string& client, const Gpus& permitted,
              size_t count);
  std::string Mark() const;
  absl::Status Unknown(Kind kind, const std::string& token) const;
  std::map<uint32_t, int> Loads() const;
  Gpus LeastLoaded(Gpus permitted, size_t count) const;

  const Options options_;
  const Launcher& launcher_;
  WarmWorkers warm_;
  std::mutex placing_;  // Taken first. A session counts as load before the next is placed.
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Session>> sessions_;  // By their tokens' hashes.
  std::map<std::string, Usage> usages_;  // Without what the open sessions hold and have counted.
  std::atomic<uint64_t> mark_ = 0;
  std::atomic<bool> draining_ = false;
};

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_SESSIONS_H_
