// gpuwired's settings. Each mirrors a flag in main.cc.

#ifndef GPUWIRE_SERVER_GATEWAY_OPTIONS_H_
#define GPUWIRE_SERVER_GATEWAY_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace gpuwire::gateway {

struct Options {
  std::string backend;
  std::string backend_overlay;
  std::optional<uint64_t> session_memory_limit;
  absl::Duration idle_timeout;
  std::string shm_dir;
  size_t warm_workers;
};

// A positive whole number with a unit: B (or none), KiB, MiB, GiB, TiB, kB, MB, GB or TB.
absl::StatusOr<uint64_t> ParseSize(std::string_view text);

// Accepts HOST:PORT only if HOST is a loopback address or "localhost".
absl::Status CheckListenAddress(std::string_view address);

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_OPTIONS_H_
