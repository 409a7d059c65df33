#include "proto/wire/poll.h"

#include <sched.h>

#include <algorithm>
#include <thread>

namespace gpuwire::wire {

using std::chrono::microseconds;

int Cores() {
  static const int kCores = [] {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
  }();
  return kCores;
}

bool PollBriefly(absl::FunctionRef<bool()> ready, microseconds limit) {
  // Where many sessions poll at once, a thread with real work must not wait long for a core.
  constexpr microseconds kYieldPeriod{50};
  if (ready()) return true;
  if (!HasCoresToSpare()) return false;
  const auto start = std::chrono::steady_clock::now();
  for (auto now = start, next_yield = start + kYieldPeriod; now - start < limit;
       now = std::chrono::steady_clock::now()) {
    if (ready()) return true;
#ifdef __x86_64__
    // The core's other hardware thread may be the one with the work, so a long wait looks seldom.
    for (int i = now - start < kYieldPeriod ? 1 : 16; i > 0; --i) __builtin_ia32_pause();
#endif
    if (now < next_yield) continue;
    sched_yield();
    next_yield = now + kYieldPeriod;
  }
  return false;
}

void PollUntil(absl::FunctionRef<bool()> ready) {
  if (PollBriefly(ready, kLongPoll)) return;
  for (microseconds nap{20}; !ready(); nap = std::min(2 * nap, microseconds{2000})) {
    std::this_thread::sleep_for(nap);
  }
}

}  // namespace gpuwire::wire
