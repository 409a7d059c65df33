// Where a client's server is, and how the two know each other.

#ifndef GPUWIRE_PROTO_WIRE_ENDPOINT_H_
#define GPUWIRE_PROTO_WIRE_ENDPOINT_H_

#include <string>

#include "absl/status/statusor.h"
#include "proto/wire/credentials.h"

namespace gpuwire::wire {

// As in gpuwire::Options. An empty one takes its environment variable.
struct EndpointOptions {
  std::string server = {};
  std::string token = {};
  std::string token_file = {};
  std::string tls = {};
  std::string tls_ca = {};
  std::string tls_cert = {};
  std::string tls_key = {};
  std::string tls_server_name = {};
};

struct Endpoint {
  std::string address;        // As the user wrote it.
  std::string resolved = {};  // If not empty, the one of its name's addresses to connect to.
  bool tls = false;
  std::string server_name = {};  // Empty for the address's own.
  Pem authorities = {};          // Without a path, the system's.
  Pem chain = {};                // Without a path, the client has no certificate.
  Pem key = {};
  std::string token_file = {};
  std::string token = {};
};

// A failure names the setting and what it accepts.
absl::StatusOr<Endpoint> ResolveEndpoint(const EndpointOptions& options);

// With what its files hold now, if that is usable: certificates expire while a session lasts.
Endpoint Refreshed(const Endpoint& endpoint);

// Turns the status of a first RPC into a sentence that says what to change.
absl::Status ExplainFailure(const Endpoint& endpoint, const absl::Status& status);

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_ENDPOINT_H_
