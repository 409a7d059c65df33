// Small files that people edit: settings, tokens and certificates.

#ifndef GPUWIRE_PROTO_WIRE_TEXT_FILE_H_
#define GPUWIRE_PROTO_WIRE_TEXT_FILE_H_

#include <string>

#include "absl/status/statusor.h"

namespace gpuwire::wire {

// Without a byte-order mark. A failure names the file.
absl::StatusOr<std::string> ReadTextFile(const std::string& path);

// False for a pipe, which can be read only once.
bool CanReadAgain(const std::string& path);

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_TEXT_FILE_H_
