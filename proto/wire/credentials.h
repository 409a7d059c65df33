// Checks of certificates, keys and tokens. gRPC would fail later, and not say why.

#ifndef GPUWIRE_PROTO_WIRE_CREDENTIALS_H_
#define GPUWIRE_PROTO_WIRE_CREDENTIALS_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace gpuwire::wire {

// The metadata that holds kBearer and a token.
inline constexpr char kAuthorizationKey[] = "authorization";
inline constexpr char kBearer[] = "Bearer ";

// Owns an object of OpenSSL's.
template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// A file's text. Failures name the path, and never quote the text.
struct Pem {
  std::string path;
  std::string text;
};

absl::Status CheckCertificates(const Pem& certificates);
// `key` must belong to the first certificate of `chain`.
absl::Status CheckIdentity(const Pem& chain, const Pem& key);

// What the server knows of a token: its SHA-256, in lower-case hexadecimal.
std::string HashToken(std::string_view token);

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_CREDENTIALS_H_
