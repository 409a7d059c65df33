// Where cuBLAS's log goes. As in cuBLAS, that is one setting for the process. Thread-safe.

#ifndef GPUWIRE_CLIENT_CPP_BLAS_LOG_H_
#define GPUWIRE_CLIENT_CPP_BLAS_LOG_H_

#include "absl/functional/function_ref.h"
#include "common/cuda_api.h"

namespace gpuwire::client {

struct Caller;
struct Outcome;

// False, with nothing changed, if the file cannot be opened. `file` may be null.
bool ConfigureBlasLog(bool on, bool to_stdout, bool to_stderr, const char* file);
void SetBlasLogCallback(cublasLogCallback callback);
cublasLogCallback BlasLogCallback();

// Makes a call of cuBLAS and, while the log is on, delivers its entries on this thread.
Outcome WithBlasLog(const Caller& caller, absl::FunctionRef<Outcome()> call);

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_BLAS_LOG_H_
