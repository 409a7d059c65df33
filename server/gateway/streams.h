// SessionService's Run and Transfer.

#ifndef GPUWIRE_SERVER_GATEWAY_STREAMS_H_
#define GPUWIRE_SERVER_GATEWAY_STREAMS_H_

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/gateway/method_table.h"
#include "server/gateway/sessions.h"

namespace gpuwire::v1 {
class Hello;
}  // namespace gpuwire::v1

namespace gpuwire::gateway {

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

 private:
  Sessions& sessions_;
  const Admission admission_;
};

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_STREAMS_H_
