// Takes one call to the worker and back, waiting only if its shape does not tell its status.

#ifndef GPUWIRE_CLIENT_CPP_CALL_H_
#define GPUWIRE_CLIENT_CPP_CALL_H_

#include <cstdint>

#include "client-cpp/request.h"
#include "client-cpp/thread_state.h"

namespace gpuwire::client {

// The session must be connected. Sets `returned` as Result::number says.
Outcome MakeCall(SessionCore& session, ThreadState& thread, Request& request, uint64_t& returned);

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_CALL_H_
