// A session's contexts: the primary one of each device, and those that it has created. A worker
// serves one session, so these are plain functions. Thread-safe.

#ifndef GPUWIRE_SERVER_WORKER_CONTEXTS_H_
#define GPUWIRE_SERVER_WORKER_CONTEXTS_H_

#include <memory>

#include "server/worker/invocation.h"
#include "server/worker/place.h"

namespace gpuwire::worker {

// Has `forget` called whenever a context is about to end. By then its work is done, no other call
// runs, it is current, and its objects and allocations are off the books. For use at namespace
// scope.
struct OnContextEnd {
  explicit OnContextEnd(void (*forget)(SessionState& session, Place place)) noexcept;
};

// Runs those.
void AnnounceContextEnd(SessionState& session, Place place);

// Makes current on this thread the context in which a checked call runs, or refuses the call.
Outcome EnterContext(Invocation& invocation);
// After a call has succeeded, or else has failed with `status`.
void LeaveContext(const Invocation& invocation, int& status);
// Whether a call with this Call.device and Call.context would find its context current.
bool IsCurrent(Place place);

// Makes a live context current.
int SelectContext(SessionState& session, Place place);

// Whether an operation may end a context, so that no other call may run beside it.
bool EndsContexts(uint32_t operation);

// Whether objects of a kind belong to no context.
bool IsBeyondContexts(int kind);

// Stands for a device's primary context as a handle. Null if there is no such device.
std::shared_ptr<Object> PrimaryContext(SessionState& session, int device);

// The worker keeps each primary context for itself, so it counts the program's references apart.
// The runtime takes one with its first call. The device must exist.
void RetainPrimary(int device);
// Gives 1 if some are left, 0 if that was the last, and -1 if there was none.
int ReleasePrimary(int device);
bool IsPrimaryActive(int device);

// Waits for a context's work, drops all that is in it, and ends it. It is in irregular/reset.cc.
Outcome EndContext(Invocation& invocation, Place place);
// Its last step.
void MarkEnded(Place place);

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_CONTEXTS_H_
