// What the pools of stream-ordered allocation count against the limits: their live allocations, or
// what they have taken from the device beyond one block of 32 MiB, whichever is more. Thread-safe.

#ifndef GPUWIRE_SERVER_WORKER_POOLS_H_
#define GPUWIRE_SERVER_WORKER_POOLS_H_

#include <cstdint>
#include <memory>

#include "server/worker/session_state.h"

namespace gpuwire::worker::pools {

// For an allocation. False if it passes a limit.
bool Charge(uint64_t size);
// The pool keeps the memory, so its charge lasts until Settle finds it released.
void Refund(uint64_t size);

// After a synchronise. It costs nothing unless something is left to release.
void Settle(const SessionState& session);

// The id of the pool that the backend calls `native`.
uint64_t IdOf(SessionState& session, void* native, int device);

}  // namespace gpuwire::worker::pools

#endif  // GPUWIRE_SERVER_WORKER_POOLS_H_
