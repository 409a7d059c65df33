// Prometheus's metrics, over HTTP.

#ifndef GPUWIRE_SERVER_GATEWAY_METRICS_H_
#define GPUWIRE_SERVER_GATEWAY_METRICS_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/gateway/sessions.h"
#include "server/gateway/tenants.h"

namespace gpuwire::gateway {

// Serves /metrics at `address` for as long as the result lives. Every label's value comes from the
// gateway's own tables or the tenants file.
absl::StatusOr<std::shared_ptr<void>> ServeMetrics(const std::string& address,
                                                   const Sessions& sessions,
                                                   const Tenants& tenants);

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_METRICS_H_
