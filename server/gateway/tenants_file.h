// Reads the file of proto/gpuwire/v1/tenants.proto.

#ifndef GPUWIRE_SERVER_GATEWAY_TENANTS_FILE_H_
#define GPUWIRE_SERVER_GATEWAY_TENANTS_FILE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/worker_contract.h"

namespace gpuwire::gateway {

struct TenantSettings {
  std::string name;
  std::vector<std::string> token_hashes;  // In lower case.
  std::vector<std::string> certificate_names;
  bool admin = false;
  std::vector<uint32_t> gpus;  // Never empty.
  uint32_t gpu_count = UINT32_MAX;
  Amounts limits = kNoLimits;
  Amounts session_limits = kNoLimits;
};

// What the file is held against.
struct ServerFacts {
  uint32_t gpus;
  uint64_t session_memory_limit = kNoLimit;
  bool checks_certificates = false;
};

// The settings of a tenant that sets none, and has no limits but the server's.
TenantSettings Unrestricted(const ServerFacts& server);

// With the defaults filled in. A failure starts with "line N: ", unless the file has no tenant, and
// quotes nothing that could be a token.
absl::StatusOr<std::vector<TenantSettings>> ParseTenants(const std::string& text,
                                                         const ServerFacts& server);

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_TENANTS_FILE_H_
