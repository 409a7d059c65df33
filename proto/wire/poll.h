// Polling that comes before a sleep: waking a thread costs more than most waits last.

#ifndef GPUWIRE_PROTO_WIRE_POLL_H_
#define GPUWIRE_PROTO_WIRE_POLL_H_

#include "absl/functional/function_ref.h"

namespace gpuwire::wire {

// Whether `ready` came true within 200 microseconds. With few cores it asks only once,
// since the thread that would make it true needs the core.
bool PollBriefly(absl::FunctionRef<bool()> ready);

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_POLL_H_
