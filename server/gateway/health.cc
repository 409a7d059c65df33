#include "server/gateway/health.h"

#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server_builder.h"
#include "proto/wire/address.h"
#include "server/log.h"

namespace gpuwire::gateway {

absl::StatusOr<std::unique_ptr<grpc::Server>> ServeHealth(const std::string& address) {
  if (address.empty()) return nullptr;
  int port = 0;
  grpc::ServerBuilder builder;
  builder.AddListeningPort(wire::GrpcAddress(address, /*listens=*/true),
                           grpc::InsecureServerCredentials(), &port);
  builder.SetMaxReceiveMessageSize(4096);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, 4);
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (port == 0) {
    return absl::UnavailableError("--health_listen: cannot listen on " + address +
                                  "; is the port in use?");
  }
  LogInfo("health checks are at " + wire::BoundAddress(address, port));
  return server;
}

}  // namespace gpuwire::gateway
