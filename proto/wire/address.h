// Server addresses, as the flags and the settings spell them.

#ifndef GPUWIRE_PROTO_WIRE_ADDRESS_H_
#define GPUWIRE_PROTO_WIRE_ADDRESS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/numbers.h"

namespace gpuwire::wire {

struct HostAndPort {
  std::string host;  // An IPv6 address without its brackets.
  uint32_t port = 0;
};

// Nothing unless `address` is HOST:PORT or [IPV6]:PORT.
inline std::optional<HostAndPort> SplitAddress(std::string_view address) {
  const size_t colon = address.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  std::string_view host = address.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  HostAndPort parts = {.host = std::string(host)};
  if (host.empty() || host.find_first_of(bracketed ? "/ " : ":/ ") != std::string_view::npos ||
      !absl::SimpleAtoi(address.substr(colon + 1), &parts.port) || parts.port > 65535) {
    return std::nullopt;
  }
  return parts;
}

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_ADDRESS_H_
