// The gRPC server of gpuwired.

#ifndef GPUWIRE_SERVER_GATEWAY_SERVER_H_
#define GPUWIRE_SERVER_GATEWAY_SERVER_H_

#include "absl/status/status.h"
#include "server/gateway/options.h"

namespace gpuwire::gateway {

// Serves until SIGINT, or until it has drained after SIGTERM. Fails if the backend, the address or
// a file is unusable. Must be called before the process has a second thread.
absl::Status Serve(const Options& options);

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_SERVER_H_
