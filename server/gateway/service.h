// The gRPC methods of gpuwire.v1: those of SessionService, and a typed RPC for every operation.

#ifndef GPUWIRE_SERVER_GATEWAY_SERVICE_H_
#define GPUWIRE_SERVER_GATEWAY_SERVICE_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "grpcpp/impl/service_type.h"
#include "server/gateway/relay.h"
#include "server/gateway/sessions.h"

namespace gpuwire::gateway {

// Each RPC runs on a thread of its own. `sessions` must outlive the server.
class Service : public grpc::Service {
 public:
  Service(Sessions& sessions, std::vector<std::string> devices);

 private:
  using Context = grpc::ServerContext;
  // From a request's bytes to the response's.
  using UnaryHandler = std::function<absl::StatusOr<std::string>(Context&, std::string)>;
  using StreamHandler = absl::Status (Service::*)(Context&, ServerStream&);

  void AddUnary(const char* method, UnaryHandler handler);
  void AddStream(const char* method, StreamHandler handler);
  absl::StatusOr<std::shared_ptr<Session>> FindSession(Sessions::Kind kind, const Context& context);

  absl::Status Run(Context& context, ServerStream& stream);
  absl::Status Transfer(Context& context, ServerStream& stream);
  absl::StatusOr<std::string> OpenSession(const Context& context);
  absl::StatusOr<std::string> CloseSession(const Context& context);
  absl::StatusOr<std::string> CallOperation(uint32_t id, Context& context, std::string request);
  std::string GetServerInfo() const;

  Sessions& sessions_;
  const std::vector<std::string> devices_;
};

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_SERVICE_H_
