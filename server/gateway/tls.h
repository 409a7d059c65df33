// The server's side of TLS.

#ifndef GPUWIRE_SERVER_GATEWAY_TLS_H_
#define GPUWIRE_SERVER_GATEWAY_TLS_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "server/gateway/options.h"
#include "server/gateway/watched_files.h"

namespace grpc {
class ServerCredentials;
}  // namespace grpc

namespace gpuwire::gateway {

// Plain text without a certificate. New connections follow the files that it adds to `watched`.
absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> LoadCredentials(
    const Options& options, std::vector<WatchedFiles>& watched);

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_TLS_H_
