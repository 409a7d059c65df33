#include "client-cpp/settings.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <ranges>
#include <utility>

#include "absl/strings/numbers.h"
#include "client-cpp/log.h"
#include "proto/wire/protocol.h"
#include "proto/wire/setting.h"

namespace gpuwire::client {
namespace {

constexpr const char* kNames[] = {"SERVER",  "CALLS",           "TRANSPORT", "SHM_DIR", "GPUS",
                                  "TOKEN",   "TOKEN_FILE",      "TLS",       "TLS_CA",  "TLS_CERT",
                                  "TLS_KEY", "TLS_SERVER_NAME", "REPORT"};

// Whether they differ by at most one letter, or by two neighbours swapped.
bool AreClose(std::string_view a, std::string_view b) {
  const size_t same = std::ranges::mismatch(a, b).in1 - a.begin();
  a.remove_prefix(same);
  b.remove_prefix(same);
  for (; !a.empty() && !b.empty() && a.back() == b.back(); a.remove_suffix(1)) b.remove_suffix(1);
  return (a.size() <= 1 && b.size() <= 1) ||
         (a.size() == 2 && std::ranges::equal(a, std::views::reverse(b)));
}

// Only near misses: Kubernetes sets variables like these for a service called gpuwire.
void WarnOfMistypedVariables() {
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string given(*variable, std::strcspn(*variable, "="));
    for (const char* name : kNames) {
      const std::string known = absl::StrCat("GPUWIRE_", name);
      if (given == known || !AreClose(absl::AsciiStrToUpper(given), known)) continue;
      Log(absl::StrCat(given, " is no setting, and is ignored; did you mean ", known, "?"));
    }
  }
}

}  // namespace

absl::StatusOr<Settings> ResolveSettings(const Options& options) {
  using wire::Setting;
  static std::once_flag warned;
  std::call_once(warned, WarnOfMistypedVariables);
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
  if (const Setting report("", "GPUWIRE_REPORT", "off");
      report.value != "off" && report.value != "waits") {
    return report.Refuse("it must be off or waits");
  }
  return Settings{.server = *std::move(server),
                  .shm_dir = transport.value == "grpc" ? "" : shm_dir.value,
                  .needs_shm = transport.value == "shm",
                  .every_call_waits = calls.value == "wait",
                  .gpus = gpu_count};
}

}  // namespace gpuwire::client
