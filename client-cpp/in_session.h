// For functions that take more than one call, or the session's books.

#ifndef GPUWIRE_CLIENT_CPP_IN_SESSION_H_
#define GPUWIRE_CLIENT_CPP_IN_SESSION_H_

#include "absl/functional/function_ref.h"
#include "client-cpp/call.h"

namespace gpuwire::client {

// Runs `body` in the calling thread's session, which it connects, and keeps the thread's last
// error. `name` is the function that the program called. Gives the status.
int InSession(const char* name, const wire::LibrarySpec& serving,
              absl::FunctionRef<Outcome(const Caller&)> body);

inline int InRuntime(const char* name, absl::FunctionRef<Outcome(const Caller&)> body) {
  return InSession(name, wire::kRuntimeLibrary, body);
}

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_IN_SESSION_H_
