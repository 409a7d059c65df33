// The mock server's view of requests and responses.

#ifndef GPUWIRE_TESTS_PARITY_MESSAGES_H_
#define GPUWIRE_TESTS_PARITY_MESSAGES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "proto/wire/spec.h"

namespace gpuwire::parity {

// The size of every allocation, and the distance between them.
inline constexpr uint64_t kAllocationBytes = uint64_t{1} << 22;

// Every field in the order it was sent, but an upload last, so that equal text means equal bytes. A
// handle's id is written as <ID>, or as <new ID> if the call creates it.
std::string DescribeRequest(const wire::OperationSpec& operation, std::string_view request);

// A response in which no two values are the same. `serial` picks them, and a new allocation's
// address. Nothing for a copy whose sizes make no sense or are large.
std::optional<std::string> MakeResponse(const wire::OperationSpec& operation,
                                        std::string_view request, uint64_t serial);

}  // namespace gpuwire::parity

#endif  // GPUWIRE_TESTS_PARITY_MESSAGES_H_
