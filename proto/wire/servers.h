// The choice among several servers.

#ifndef GPUWIRE_PROTO_WIRE_SERVERS_H_
#define GPUWIRE_PROTO_WIRE_SERVERS_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "proto/wire/endpoint.h"

namespace gpuwire::wire {

// In the UNAVAILABLE status of a server that opens no new session, and of one that a stream has
// reached whose session is elsewhere.
inline constexpr char kDrainingWords[] = "is draining";
inline constexpr char kElsewhereWords[] = "is on another server";

// The entries of GPUWIRE_SERVER. None if any is malformed.
std::vector<std::string> SplitServers(const std::string& setting);

// One for each entry of the setting's list, and for each address of a name there. All connections
// through one of them go to the same address. A name that cannot be looked up stays, and fails
// later.
std::vector<Endpoint> FindServers(const Endpoint& setting);

// Calls `open` for one server after another until it succeeds, the least loaded first. It leaves
// out those that are draining or down. A failure has each server's reason.
absl::Status OpenOnLeastLoaded(const Endpoint& setting,
                               absl::FunctionRef<absl::Status(const Endpoint&)> open);

// OK only if all are.
absl::Status JoinFailures(const std::vector<absl::Status>& statuses);

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_SERVERS_H_
