// Bytes that nobody can guess.

#ifndef GPUWIRE_PROTO_WIRE_SECRET_H_
#define GPUWIRE_PROTO_WIRE_SECRET_H_

#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <string>

#include "absl/status/statusor.h"

namespace gpuwire::wire {

// At most 256.
inline absl::StatusOr<std::string> NewSecret(size_t size) {
  std::string secret(size, 0);
  if (getentropy(secret.data(), size) != 0) return absl::ErrnoToStatus(errno, "no randomness");
  return secret;
}

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_SECRET_H_
