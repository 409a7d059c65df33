// Polling that comes before a sleep: waking a thread costs more than most waits last.

#ifndef GPUWIRE_PROTO_WIRE_POLL_H_
#define GPUWIRE_PROTO_WIRE_POLL_H_

#include <chrono>

#include "absl/functional/function_ref.h"

namespace gpuwire::wire {

// For the next message, which may be long in coming, and for the end of work that is under way.
inline constexpr std::chrono::microseconds kShortPoll{200};
inline constexpr std::chrono::microseconds kLongPoll{5000};
// For a reply. Waking all who pass it on takes under a hundredth of this.
inline constexpr std::chrono::microseconds kReplyPoll{50000};

// The cores that this process may use.
int Cores();
inline bool HasCoresToSpare() { return Cores() >= 8; }

// Whether `ready` came true within `limit`. With few cores it asks only once, since the thread that
// would make it true needs the core.
bool PollBriefly(absl::FunctionRef<bool()> ready, std::chrono::microseconds limit = kShortPoll);

// Polls, and then sleeps for up to 2 ms at a time, until `ready`.
void PollUntil(absl::FunctionRef<bool()> ready);

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_POLL_H_
