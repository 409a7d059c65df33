// The generated table of how to run each function.

#ifndef GPUWIRE_SERVER_WORKER_CALLS_H_
#define GPUWIRE_SERVER_WORKER_CALLS_H_

#include <cstdint>

#include "server/worker/outcome.h"

namespace gpuwire::worker {

class Invocation;

// A bulk copy has neither.
struct CallSpec {
  // wire::CFunction::Call for the function's type.
  bool (*call)(void* function, const uint64_t* slots, uint64_t* result);
  // Runs instead, after the usual checks, and writes the response itself.
  Outcome (*irregular)(Invocation& invocation);
};

// Indexed like wire::Functions().
extern const CallSpec kCalls[];

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_CALLS_H_
