// The client's settings, from code, the environment and the defaults, in that order.

#ifndef GPUWIRE_CLIENT_CPP_SETTINGS_H_
#define GPUWIRE_CLIENT_CPP_SETTINGS_H_

#include <string>

#include "absl/status/statusor.h"
#include "gpuwire/gpuwire.h"
#include "proto/wire/channel.h"

namespace gpuwire::client {

struct Settings {
  wire::Endpoint server;
  std::string shm_dir;  // Empty for gRPC alone.
  bool needs_shm = false;
  bool every_call_waits = false;
  uint32_t gpus = 0;  // As in Hello.
};

// A failure names the setting and what it accepts.
absl::StatusOr<Settings> ResolveSettings(const Options& options);

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_SETTINGS_H_
