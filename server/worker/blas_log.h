// cuBLAS's log of its calls, which the worker keeps until the client takes it.

#ifndef GPUWIRE_SERVER_WORKER_BLAS_LOG_H_
#define GPUWIRE_SERVER_WORKER_BLAS_LOG_H_

#include "server/worker/invocation.h"

namespace gpuwire::worker {

// Writes the entry for a call that is about to run, if the log is kept and the backend has none of
// its own. Thread-safe.
void LogBlasCall(const Invocation& invocation);

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_BLAS_LOG_H_
