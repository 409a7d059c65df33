#include "server/gateway/options.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "proto/wire/address.h"

namespace gpuwire::gateway {

absl::StatusOr<uint64_t> ParseSize(std::string_view text) {
  const std::map<std::string, uint64_t> units = {{"", 1},
                                                 {"b", 1},
                                                 {"kib", 1ULL << 10},
                                                 {"mib", 1ULL << 20},
                                                 {"gib", 1ULL << 30},
                                                 {"tib", 1ULL << 40},
                                                 {"kb", 1'000},
                                                 {"mb", 1'000'000},
                                                 {"gb", 1'000'000'000},
                                                 {"tb", 1'000'000'000'000}};
  text = absl::StripAsciiWhitespace(text);
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto unit =
      units.find(absl::AsciiStrToLower(absl::StripAsciiWhitespace(text.substr(digits))));
  uint64_t size = 0;
  if (unit == units.end() || !absl::SimpleAtoi(text.substr(0, digits), &size) || size == 0 ||
      __builtin_mul_overflow(size, unit->second, &size)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "\"", text, "\" is not a size; write a positive whole number and a unit, as in 256MiB"));
  }
  return size;
}

absl::Status CheckAccess(const Options& options) {
  if (!wire::SocketPath(options.listen) && !wire::SplitAddress(options.listen)) {
    return absl::InvalidArgumentError(
        absl::StrCat("--listen: \"", options.listen, "\" is not ", wire::kAddressForms));
  }
  const bool has_tls = !options.tls_cert.empty();
  if (has_tls == options.tls_key.empty()) {
    return absl::InvalidArgumentError("--tls_cert and --tls_key: give both or neither");
  }
  if (!has_tls && !options.tls_client_ca.empty()) {
    return absl::InvalidArgumentError("--tls_client_ca: it needs --tls_cert and --tls_key");
  }
  const bool has_tenants = !options.tenants.empty();
  if (wire::IsLocal(options.listen) || options.insecure || (has_tls && has_tenants)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "--listen: ", options.listen, " is neither loopback nor a Unix socket, so it needs ",
      has_tls ? "" : "TLS (--tls_cert and --tls_key)", has_tls || has_tenants ? "" : " and ",
      has_tenants ? "" : "--tenants", "; or, on a network that you trust, --insecure"));
}

}  // namespace gpuwire::gateway
