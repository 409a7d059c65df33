#include "proto/wire/grpc_tuning.h"

#include <cstdlib>
#include <string>

#include "absl/flags/commandlineflag.h"
#include "absl/flags/reflection.h"

namespace gpuwire::wire {

void PollInCallingThreads() {
  if (std::getenv("GRPC_EXPERIMENTS") != nullptr) return;
  // The flag stands for the variable, which threads could race on and children would inherit.
  absl::CommandLineFlag* flag = absl::FindCommandLineFlag("grpc_experiments");
  std::string error;
  if (flag != nullptr) flag->ParseFrom("-event_engine_client,-event_engine_listener", &error);
}

}  // namespace gpuwire::wire
