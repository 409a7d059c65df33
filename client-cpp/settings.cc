#include "client-cpp/settings.h"

#include <utility>

#include "absl/strings/numbers.h"
#include "proto/wire/protocol.h"
#include "proto/wire/setting.h"

namespace gpuwire::client {

absl::StatusOr<Settings> ResolveSettings(const Options& options) {
  using wire::Setting;
  absl::StatusOr<wire::Endpoint> server =
      wire::ResolveEndpoint({.server = options.server,
                             .token = options.token,
                             .token_file = options.token_file,
                             .tls = options.tls,
                             .tls_ca = options.tls_ca,
                             .tls_cert = options.tls_cert,
                             .tls_key = options.tls_key,
                             .tls_server_name = options.tls_server_name});
  if (!server.ok()) return server.status();
  const Setting transport(options.transport, "GPUWIRE_TRANSPORT", "auto");
  const Setting shm_dir("", "GPUWIRE_SHM_DIR", wire::kDefaultShmDir);
  const Setting calls(options.calls, "GPUWIRE_CALLS", "auto");
  const Setting gpus(options.gpus, "GPUWIRE_GPUS");
  uint32_t gpu_count = gpus.value == "all" ? UINT32_MAX : 0;
  if (!gpus.value.empty() && gpus.value != "all" &&
      (!absl::SimpleAtoi(gpus.value, &gpu_count) || gpu_count == 0)) {
    return gpus.Refuse("it must be all, or how many GPUs the session wants");
  }
  if (transport.value != "auto" && transport.value != "grpc" && transport.value != "shm") {
    return transport.Refuse("it must be auto, grpc or shm");
  }
  if (calls.value != "auto" && calls.value != "wait") {
    return calls.Refuse("it must be auto or wait");
  }
  return Settings{.server = *std::move(server),
                  .shm_dir = transport.value == "grpc" ? "" : shm_dir.value,
                  .needs_shm = transport.value == "shm",
                  .every_call_waits = calls.value == "wait",
                  .gpus = gpu_count};
}

}  // namespace gpuwire::client
