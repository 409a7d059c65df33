#include "proto/wire/grpc_tuning.h"

#include <dlfcn.h>
#include <poll.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>

#include "absl/flags/commandlineflag.h"
#include "absl/flags/reflection.h"
#include "proto/wire/poll.h"

namespace gpuwire::wire {

namespace {

// The flag stands for the variable, which threads could race on and children would inherit.
void SetUnlessGiven(const char* variable, const char* name, const char* value) {
  absl::CommandLineFlag* flag =
      std::getenv(variable) == nullptr ? absl::FindCommandLineFlag(name) : nullptr;
  std::string error;
  if (flag != nullptr) flag->ParseFrom(value, &error);
}

thread_local const Expectation* heeded = nullptr;

int PollEagerly(pollfd* files, nfds_t count, int timeout_ms) {
  const Expectation& expectation = heeded != nullptr ? *heeded : CommonExpectation();
  // After a long sleep: the thread that it hands the message to may be about to expect more.
  thread_local Expectation awakened;
  const auto expects = [&] { return expectation.holds() || awakened.holds(); };
  if (timeout_ms == 0) return poll(files, count, 0);
  int ready = 0;
  if (!expects()) {
    const auto start = std::chrono::steady_clock::now();
    ready = poll(files, count, timeout_ms);
    if (ready > 0 && std::chrono::steady_clock::now() - start > kLongPoll) awakened.For(kShortPoll);
    return ready;
  }
  const std::chrono::microseconds timeout = std::chrono::milliseconds(timeout_ms);
  PollBriefly([&] { return (ready = poll(files, count, 0)) != 0 || !expects(); },
              timeout_ms < 0 ? kReplyPoll : std::min(timeout, kReplyPoll));
  return ready;  // With none, gRPC looks at the time and comes back.
}

}  // namespace

void PollInCallingThreads() {
  SetUnlessGiven("GRPC_EXPERIMENTS", "grpc_experiments",
                 "-event_engine_client,-event_engine_listener");
  // With epoll, one thread polls for all streams, and has to wake the one that a message is for.
  SetUnlessGiven("GRPC_POLL_STRATEGY", "grpc_poll_strategy", "poll");
  // gRPC keeps this for its own tests. Without it, threads sleep at once.
  auto* const hook = static_cast<decltype(&poll)*>(dlsym(RTLD_DEFAULT, "grpc_poll_function"));
  if (hook != nullptr && HasCoresToSpare()) *hook = PollEagerly;
}

Expectation& CommonExpectation() {
  static Expectation common;
  return common;
}

Heeding::Heeding(const Expectation& expectation) : outer_(std::exchange(heeded, &expectation)) {}

Heeding::~Heeding() { heeded = outer_; }

}  // namespace gpuwire::wire
