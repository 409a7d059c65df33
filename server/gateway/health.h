// gRPC's health service on a port of its own, for probes that cannot use TLS, such as the
// kubelet's.

#ifndef GPUWIRE_SERVER_GATEWAY_HEALTH_H_
#define GPUWIRE_SERVER_GATEWAY_HEALTH_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "grpcpp/server.h"

namespace gpuwire::gateway {

// Null if `address` is empty. The server has none of gpuwire's methods. Call it after the main
// server has started, which turns the health service on for the process.
absl::StatusOr<std::unique_ptr<grpc::Server>> ServeHealth(const std::string& address);

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_HEALTH_H_
