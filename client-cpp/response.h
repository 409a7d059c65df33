// Puts a response's fields where the C caller asked for them.

#ifndef GPUWIRE_CLIENT_CPP_RESPONSE_H_
#define GPUWIRE_CLIENT_CPP_RESPONSE_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "client-cpp/request.h"

namespace gpuwire::client {

// What a C function returns in place of a status.
struct Returned {
  uint64_t number = 0;
  std::string text = {};
};

// Sets `returned` as Result::number says. False if the response is malformed; it never writes more
// than the caller has room for.
bool StoreResponse(const Request& request, std::string_view response, bool chunked,
                   Returned& returned);

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_RESPONSE_H_
