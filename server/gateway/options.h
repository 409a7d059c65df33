// gpuwired's settings. Each mirrors a flag in main.cc.

#ifndef GPUWIRE_SERVER_GATEWAY_OPTIONS_H_
#define GPUWIRE_SERVER_GATEWAY_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace gpuwire::gateway {

struct Options {
  std::string backend;
  std::string backend_overlay;
  std::string listen;
  std::string port_file;
  std::string shm_dir;
  std::string state_dir;
  uint64_t jit_cache_size = 0;
  std::string metrics_listen;
  std::string health_listen;
  bool json_log = false;

  std::string tls_cert;
  std::string tls_key;
  std::string tls_client_ca;
  std::string tenants;
  bool insecure = false;

  std::optional<uint64_t> session_memory_limit;
  uint64_t context_memory = 0;
  uint32_t default_gpus = UINT32_MAX;  // Or 1.
  size_t warm_workers = 0;

  std::string confinement;
  std::vector<std::string> worker_env;
  std::vector<std::string> worker_read;
  std::vector<std::string> worker_write;

  absl::Duration idle_timeout;
  absl::Duration grace_period;
  absl::Duration heartbeat;
  absl::Duration drain_time;
};

// A positive whole number with a unit: B (or none), KiB, MiB, GiB, TiB, kB, MB, GB or TB.
absl::StatusOr<uint64_t> ParseSize(std::string_view text);

// Checks `listen`, and that TLS and tenants guard it unless it is local or `insecure`. A failure
// names the flag.
absl::Status CheckAccess(const Options& options);

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_OPTIONS_H_
