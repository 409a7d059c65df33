// Where cuDNN's log goes, which is one setting for the process, and each thread's last error.
// Thread-safe.

#ifndef GPUWIRE_CLIENT_CPP_DNN_LOG_H_
#define GPUWIRE_CLIENT_CPP_DNN_LOG_H_

#include <cstddef>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "common/cuda_api.h"

namespace gpuwire::client {

struct Caller;
struct Outcome;

struct DnnLogSettings {
  unsigned mask = 0;
  void* udata = nullptr;
  cudnnCallback_t callback = nullptr;  // Without one, entries go to stderr.
};

void SetDnnLog(DnnLogSettings settings);
DnnLogSettings GetDnnLog();

// Makes a call of cuDNN, named `name`, and delivers its entries on this thread.
Outcome WithDnnLog(const char* name, const Caller& caller, absl::FunctionRef<Outcome()> call);

void SetLastDnnError(std::string_view reason);
// Stores as much as fits, and forgets it.
void TakeLastDnnError(char* message, size_t size);

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_DNN_LOG_H_
