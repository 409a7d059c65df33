// What a call returned.

#ifndef GPUWIRE_SERVER_WORKER_OUTCOME_H_
#define GPUWIRE_SERVER_WORKER_OUTCOME_H_

#include <string>

namespace gpuwire::worker {

struct [[nodiscard]] Outcome {
  bool ok() const { return status == 0; }

  int status = 0;  // In the enum of the call's library.
  std::string detail = {};
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_OUTCOME_H_
