#include "client-cpp/settings.h"

#include <cstdlib>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "proto/wire/address.h"
#include "proto/wire/protocol.h"

namespace gpuwire::client {
namespace {

struct Setting {
  Setting(const std::string& in_code, const char* variable, const char* fallback)
      : variable(variable) {
    const char* in_environment = std::getenv(variable);
    value = in_code.empty() && in_environment != nullptr ? in_environment : in_code;
    absl::StripAsciiWhitespace(&value);
    if (value.empty()) value = fallback;
  }

  absl::Status Refuse(std::string_view problem) const {
    return absl::InvalidArgumentError(
        absl::StrCat(variable, " is \"", absl::CHexEscape(value), "\", but ", problem));
  }

  const char* variable;
  std::string value;
};

}  // namespace

absl::StatusOr<Settings> ResolveSettings(const Options& options) {
  const Setting server(options.server, "GPUWIRE_SERVER", wire::kDefaultAddress);
  const Setting transport(options.transport, "GPUWIRE_TRANSPORT", "auto");
  const Setting shm_dir("", "GPUWIRE_SHM_DIR", wire::kDefaultShmDir);
  const Setting calls(options.calls, "GPUWIRE_CALLS", "auto");
  const std::optional<wire::HostAndPort> address = wire::SplitAddress(server.value);
  if (!address || address->port == 0) return server.Refuse("it must be HOST:PORT");
  if (transport.value != "auto" && transport.value != "grpc" && transport.value != "shm") {
    return transport.Refuse("it must be auto, grpc or shm");
  }
  if (calls.value != "auto" && calls.value != "wait") {
    return calls.Refuse("it must be auto or wait");
  }
  return Settings{.server = {server.value},
                  .shm_dir = transport.value == "grpc" ? "" : shm_dir.value,
                  .needs_shm = transport.value == "shm",
                  .every_call_waits = calls.value == "wait"};
}

}  // namespace gpuwire::client
