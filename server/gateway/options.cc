#include "server/gateway/options.h"

#include <arpa/inet.h>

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

absl::Status CheckListenAddress(std::string_view address) {
  const std::optional<wire::HostAndPort> parts = wire::SplitAddress(address);
  if (!parts) {
    return absl::InvalidArgumentError(absl::StrCat("\"", address, "\" is not HOST:PORT"));
  }
  in_addr v4 = {};
  in6_addr v6 = {};
  const char* host = parts->host.c_str();
  if (parts->host == "localhost" ||
      (inet_pton(AF_INET, host, &v4) == 1 && ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET) ||
      (inet_pton(AF_INET6, host, &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6))) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(
      parts->host, " is not a loopback address, and the server has no authentication; ",
      "listen on 127.0.0.1 and reach it through a tunnel such as ssh -L"));
}

}  // namespace gpuwire::gateway
