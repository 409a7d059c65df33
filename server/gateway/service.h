// The gRPC methods of gpuwire.v1: those of SessionService, and a typed RPC for every operation.

#ifndef GPUWIRE_SERVER_GATEWAY_SERVICE_H_
#define GPUWIRE_SERVER_GATEWAY_SERVICE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/gateway/method_table.h"
#include "server/gateway/sessions.h"
#include "server/gateway/streams.h"

namespace gpuwire::gateway {

// It and `sessions` must outlive the server.
class Service {
 public:
  Service(Sessions& sessions, std::vector<std::string> devices);

  void RegisterWith(grpc::ServerBuilder& builder) { methods_.RegisterWith(builder); }

 private:
  using Context = grpc::ServerContext;

  absl::StatusOr<std::shared_ptr<Session>> FindSession(Sessions::Kind kind, const Context& context);

  absl::StatusOr<std::string> OpenSession(const Context& context);
  absl::StatusOr<std::string> CloseSession(const Context& context);
  absl::StatusOr<std::string> CallOperation(uint32_t id, Context& context, std::string request);
  std::string GetServerInfo() const;

  Sessions& sessions_;
  const std::vector<std::string> devices_;
  Streams streams_;
  MethodTable methods_;
};

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_SERVICE_H_
