// A session's contexts: the primary one of each device, and those that it has created.

#ifndef GPUWIRE_SERVER_WORKER_CONTEXTS_H_
#define GPUWIRE_SERVER_WORKER_CONTEXTS_H_

#include "server/worker/invocation.h"
#include "server/worker/place.h"

namespace gpuwire::worker {

// Has `forget` called whenever a context is about to end. By then its work is done, no other call
// runs, it is current, and its objects and allocations are off the books. For use at namespace
// scope.
struct OnContextEnd {
  explicit OnContextEnd(void (*forget)(SessionState& session, Place place));
};

// Runs those.
void AnnounceContextEnd(SessionState& session, Place place);

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_CONTEXTS_H_
