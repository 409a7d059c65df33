// Sends one call, and waits for it or not.

#ifndef GPUWIRE_CLIENT_CPP_CALL_H_
#define GPUWIRE_CLIENT_CPP_CALL_H_

#include <cstdint>
#include <string_view>

#include "client-cpp/request.h"
#include "client-cpp/response.h"
#include "client-cpp/thread_state.h"
#include "proto/wire/c_function.h"

namespace gpuwire::client {

// What a call takes and gives beside its C arguments.
struct Extras {
  Stops::Callback callback = nullptr;  // For the call's stop.
  Returned returned = {};
  uint64_t allocated_bytes = 0;  // These two as in the reply.
  uint64_t file_offset = 0;
};

// The index in wire::Functions() of a C function that is there.
size_t FunctionNamed(std::string_view name);

// A thread's way to a connection.
struct Caller {
  Outcome Call(Request& request, Extras& extras) const;

  // Calls wire::Functions()[function] with these C arguments.
  template <typename... Arguments>
  Outcome Call(size_t function, Arguments... arguments) const {
    Extras unused;
    return Call(unused, function, arguments...);
  }

  template <typename... Arguments>
  Outcome Call(Extras& extras, size_t function, Arguments... arguments) const {
    const uint64_t slots[] = {wire::ToSlot(arguments)..., 0};
    Request request(wire::Functions()[function], slots);
    return Call(request, extras);
  }

  Outcome SynchronizeStream(uint64_t stream) const;
  Outcome SynchronizeDevice() const;

  Connection& connection;
  uint64_t thread;
  ThreadState::InSession& state;
  // The program has called the driver, which takes no context by itself, whatever operations serve
  // it.
  bool for_driver = false;
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_CALL_H_
