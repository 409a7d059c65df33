// A callback, which runs in the client while its stream waits.

#include "server/worker/invocation.h"

namespace gpuwire::worker {

Outcome HandleStreamStop(Invocation& invocation) {
  const uint64_t stop = invocation.envelope().stop;
  if (stop == 0) {
    return invocation.Refuse(wire::Failure::kInvalidValue,
                             "the call names no stop, which only the call stream can");
  }
  return invocation.FromBackend(invocation.session().stops.Enqueue(stop, invocation.stream()));
}

}  // namespace gpuwire::worker
