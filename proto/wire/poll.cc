#include "proto/wire/poll.h"

#include <sched.h>

#include <chrono>

namespace gpuwire::wire {
namespace {

bool HasCoresToSpare() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) != 0 || CPU_COUNT(&cores) >= 8;
}

}  // namespace

bool PollBriefly(absl::FunctionRef<bool()> ready) {
  static const bool kPolls = HasCoresToSpare();
  if (ready()) return true;
  if (!kPolls) return false;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (std::chrono::steady_clock::now() < deadline) {
    if (ready()) return true;
  }
  return false;
}

}  // namespace gpuwire::wire
