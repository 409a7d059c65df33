// Collects a launch's parameters, whose sizes only the worker knows.

#ifndef GPUWIRE_CLIENT_CPP_KERNEL_PARAMETERS_H_
#define GPUWIRE_CLIENT_CPP_KERNEL_PARAMETERS_H_

#include <cstdint>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "client-cpp/in_session.h"
#include "common/cuda_api.h"

namespace gpuwire::client {

inline CUresult InKernelCall(const char* name, absl::FunctionRef<Outcome(const Caller&)> body) {
  return static_cast<CUresult>(InSession(name, wire::kDriverLibrary, body));
}

struct Kernel {
  struct Parameter {
    uint32_t offset;
    uint32_t size;
  };

  // It waits only the first time that it is asked about a function.
  Outcome Describe(const Caller& caller, const void* function);

  absl::InlinedVector<Parameter, 16> parameters;
  uint32_t size = 0;  // Where the last one ends.
  int clustered = 0;
};

class KernelParameters {
 public:
  KernelParameters() = default;
  KernelParameters(const KernelParameters&) = delete;
  KernelParameters& operator=(const KernelParameters&) = delete;

  // The last two arguments are cuLaunchKernel's.
  Outcome Gather(const Caller& caller, const void* function, void** kernel_params, void** extra);

  Kernel kernel;
  std::string_view table;   // The values that `kernel_params` points to, each at its offset.
  std::string_view packed;  // The program's own buffer that `extra` names.

 private:
  Outcome GatherTable(const Caller& caller, void** kernel_params);
  Outcome GatherExtra(void** extra);

  absl::InlinedVector<char, 256> values_;
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_KERNEL_PARAMETERS_H_
