// SessionService's Run and Transfer.

#ifndef GPUWIRE_SERVER_GATEWAY_STREAMS_H_
#define GPUWIRE_SERVER_GATEWAY_STREAMS_H_

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/gateway/method_table.h"
#include "server/gateway/sessions.h"

namespace gpuwire::v1 {
class Hello;
class Receipt;
class RunRequest;
}  // namespace gpuwire::v1

namespace gpuwire::gateway {

class Relay;

// Thread-safe.
class Streams {
 public:
  using Context = grpc::ServerContext;
  using Found = absl::StatusOr<std::shared_ptr<Session>>;

  // The only ways in which a stream gets a session. A failure is the stream's status.
  struct Admission {
    std::function<Found(const Context&, const v1::Hello&)> open;
    std::function<Found(const Context&, const std::string& token)> find;
  };

  Streams(Sessions& sessions, Admission admission)
      : sessions_(sessions), admission_(std::move(admission)) {}

  absl::Status Run(Context& context, ServerStream& stream);
  absl::Status Transfer(Context& context, ServerStream& stream);

  // Tells the clients, those that come back included, by when their sessions will end.
  void Drain(absl::Time deadline);
  // Waits until no stream is open, or until then.
  void AwaitNone(absl::Time deadline);

 private:
  using Key = std::pair<uint64_t, int>;  // A session's number, and a stripe's or 0 for its calls.

  absl::Status Resume(Context& context, ServerStream& stream, const v1::RunRequest& first);
  absl::Status CarryCalls(Session& session, Relay& relay, Context& context, ServerStream& stream,
                          const v1::Receipt& first);
  // Null unless the session can be resumed. Only that of its calls is never made here.
  std::shared_ptr<Relay> RelayOf(const std::shared_ptr<Session>& session, int stripe);
  std::shared_ptr<Relay> AddRelay(const std::shared_ptr<Session>& session, int stripe);

  // Counts the caller as an open stream for as long as the result lives.
  std::shared_ptr<void> Count();

  Sessions& sessions_;
  const Admission admission_;
  std::mutex mutex_;                              // Guards the rest.
  std::map<Key, std::shared_ptr<Relay>> relays_;  // Those that can be resumed.
  std::optional<absl::Time> drain_deadline_;
  int open_ = 0;
  std::condition_variable closed_;
};

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_STREAMS_H_
