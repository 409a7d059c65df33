// Puts a response's fields where the C caller asked for them.

#ifndef GPUWIRE_CLIENT_CPP_RESPONSE_H_
#define GPUWIRE_CLIENT_CPP_RESPONSE_H_

#include <cstdint>
#include <string_view>

#include "client-cpp/request.h"

namespace gpuwire::client {

// Sets `returned` as Result::number says. False if the response is malformed; it never writes more
// than the caller has room for.
bool StoreResponse(const Request& request, std::string_view response, bool chunked,
                   uint64_t& returned);

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_RESPONSE_H_
