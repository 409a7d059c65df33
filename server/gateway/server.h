// The gRPC server of gpuwired.

#ifndef GPUWIRE_SERVER_GATEWAY_SERVER_H_
#define GPUWIRE_SERVER_GATEWAY_SERVER_H_

#include <string>

#include "absl/status/status.h"
#include "server/gateway/options.h"

namespace gpuwire::gateway {

// Serves until SIGTERM or SIGINT. Fails if the backend, the address or `port_file` (which may be
// empty) is unusable. Must be called before the process has a second thread.
absl::Status Serve(const Options& options, const std::string& listen, const std::string& port_file);

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_SERVER_H_
