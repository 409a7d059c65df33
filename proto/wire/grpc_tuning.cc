#include "proto/wire/grpc_tuning.h"

#include <cstdlib>
#include <string>

#include "absl/flags/commandlineflag.h"
#include "absl/flags/reflection.h"

namespace gpuwire::wire {

namespace {

// The flag stands for the variable, which threads could race on and children would inherit.
void SetUnlessGiven(const char* variable, const char* name, const char* value) {
  absl::CommandLineFlag* flag =
      std::getenv(variable) == nullptr ? absl::FindCommandLineFlag(name) : nullptr;
  std::string error;
  if (flag != nullptr) flag->ParseFrom(value, &error);
}

}  // namespace

void PollInCallingThreads() {
  SetUnlessGiven("GRPC_EXPERIMENTS", "grpc_experiments",
                 "-event_engine_client,-event_engine_listener");
  // With epoll, one thread polls for all streams, and has to wake the one that a message is for.
  SetUnlessGiven("GRPC_POLL_STRATEGY", "grpc_poll_strategy", "poll");
}

}  // namespace gpuwire::wire
