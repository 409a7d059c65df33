#include "server/worker/invocation.h"

namespace gpuwire::worker {

// CUDA keeps the list for the calling thread, and this one serves others too.
Outcome HandleCheckValidDevices(Invocation& invocation) {
  Outcome outcome = RunFunction(invocation);
  if (outcome.ok()) {
    reinterpret_cast<decltype(&cudaSetValidDevices)>(
        invocation.session().functions[invocation.function()])(nullptr, 0);
  }
  return outcome;
}

}  // namespace gpuwire::worker
