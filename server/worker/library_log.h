// The logs of cuBLAS and cuDNN, which the worker keeps until the client takes them. Thread-safe.

#ifndef GPUWIRE_SERVER_WORKER_LIBRARY_LOG_H_
#define GPUWIRE_SERVER_WORKER_LIBRARY_LOG_H_

#include <string>

#include "server/worker/invocation.h"

namespace gpuwire::worker {

// Writes the entry for a call that is about to run, if its library's log is kept and the backend
// has none of its own.
void LogCall(const Invocation& invocation);

// Why this thread's last call of the library has failed. Empty if the backend does not say.
std::string FailureReason(const Backend& backend, const wire::LibrarySpec& library);

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_LIBRARY_LOG_H_
