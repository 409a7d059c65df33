// Server addresses, as the flags and the settings spell them.

#ifndef GPUWIRE_PROTO_WIRE_ADDRESS_H_
#define GPUWIRE_PROTO_WIRE_ADDRESS_H_

#include <arpa/inet.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"

namespace gpuwire::wire {

inline constexpr char kAddressForms[] = "HOST:PORT, or unix:PATH with a PATH of at most 107 bytes";

// Nothing unless `address` is unix:PATH, or unix://PATH with an absolute one.
inline std::optional<std::string> SocketPath(std::string_view address) {
  if (!address.starts_with("unix:")) return std::nullopt;
  address.remove_prefix(address.starts_with("unix:///") ? 7 : 5);
  if (address.empty() || address.size() > 107 || address.starts_with("//")) return std::nullopt;
  return std::string(address);
}

// `address` as gRPC wants it, which takes a path for a URI.
inline std::string GrpcAddress(const std::string& address, bool listens) {
  const std::optional<std::string> path = SocketPath(address);
  if (!path) return address;
  return "unix:" + (listens ? *path
                            : absl::StrReplaceAll(
                                  *path, {{"%", "%25"}, {"?", "%3F"}, {"#", "%23"}, {" ", "%20"}}));
}

// What listens on `address` and has been given `port`, which is 0 for a Unix socket.
inline std::string BoundAddress(const std::string& address, int port) {
  return port == 0 ? address : address.substr(0, address.rfind(':') + 1) + std::to_string(port);
}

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
  if (host.empty() || host == "unix" ||
      host.find_first_of(bracketed ? "/ " : ":/ ") != std::string_view::npos ||
      !absl::SimpleAtoi(address.substr(colon + 1), &parts.port) || parts.port > 65535) {
    return std::nullopt;
  }
  return parts;
}

// Whether it is a Unix socket, or has a loopback address or "localhost" for its host.
inline bool IsLocal(std::string_view address) {
  if (SocketPath(address)) return true;
  const std::string host = SplitAddress(address).value_or(HostAndPort()).host;
  in_addr v4 = {};
  in6_addr v6 = {};
  return host == "localhost" ||
         (inet_pton(AF_INET, host.c_str(), &v4) == 1 && ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET) ||
         (inet_pton(AF_INET6, host.c_str(), &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6));
}

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_ADDRESS_H_
