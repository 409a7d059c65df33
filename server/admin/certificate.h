// Self-signed certificates, for those who have no authority.

#ifndef GPUWIRE_SERVER_ADMIN_CERTIFICATE_H_
#define GPUWIRE_SERVER_ADMIN_CERTIFICATE_H_

#include <span>
#include <string>

#include "absl/status/status.h"

namespace gpuwire::admin {

// Writes STEM.crt and STEM.key, which must not exist. `names` are host names, IP addresses or URIs.
// The certificate serves a server or a client, and cannot sign others.
absl::Status WriteCertificate(const std::string& stem, std::span<const std::string> names,
                              int days);

}  // namespace gpuwire::admin

#endif  // GPUWIRE_SERVER_ADMIN_CERTIFICATE_H_
