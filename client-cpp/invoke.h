// The one way in: generated and hand-written C functions both call through here.

#ifndef GPUWIRE_CLIENT_CPP_INVOKE_H_
#define GPUWIRE_CLIENT_CPP_INVOKE_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "proto/wire/c_function.h"

namespace gpuwire::client {

struct Result {
  int status = 0;
  // What a function returns in place of a status. Zero after a failure. A string is given by its
  // address, and lives as long as the process.
  uint64_t number = 0;
};

// Runs wire::Functions()[function] in the calling thread's session, and keeps the thread's last
// error. `arguments` are its C arguments as slots. `name` is the function that the program called,
// if that was another. A driver function may run the runtime's operations and helpers under its own
// name, and then leaves the last error alone.
Result InvokeSlots(size_t function, const uint64_t* arguments, const char* name);

template <typename... Arguments>
Result InvokeAs(const char* name, size_t function, Arguments... arguments) {
  const uint64_t slots[] = {wire::ToSlot(arguments)..., 0};
  return InvokeSlots(function, slots, name);
}

template <typename... Arguments>
Result Invoke(size_t function, Arguments... arguments) {
  return InvokeAs(nullptr, function, arguments...);
}

// For hand-written functions of the runtime and the driver.
int RefuseRuntimeCall(const char* name, int status, const std::string& detail);
int& LastRuntimeError();

// Before a copy from host to host: waits for what `stream` may still do to host memory, and refuses
// a side that leaves pinned or managed memory. The extents are in bytes.
int PrepareHostCopy(const char* name, const void* to, size_t to_extent, const void* from,
                    size_t from_extent, void* stream);
// The backend's description of a status, or null if no session is connected. It leaves the thread's
// last error alone.
const char* AskForErrorString(int status);

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_INVOKE_H_
