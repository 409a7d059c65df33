// What the worker knows of a program's kernels, and their parameters as the driver takes them.

#ifndef GPUWIRE_SERVER_WORKER_KERNEL_H_
#define GPUWIRE_SERVER_WORKER_KERNEL_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "server/worker/dnn_function.h"
#include "server/worker/invocation.h"

namespace gpuwire::worker {

// The attachment of a function's object. Immutable.
struct Kernel {
  struct Parameter {
    uint32_t offset;
    uint32_t size;
  };

  // Null for a null function. The call must hold the object.
  static const Kernel* Of(const Object* function) {
    return function == nullptr ? nullptr : static_cast<const Kernel*>(function->attachment.get());
  }

  std::vector<Parameter> parameters;
  uint32_t size = 0;  // Where the last one ends.
  bool clustered = false;
};

// Refuses a call unless the backend can run kernels. If so, it has all of the driver's functions.
Outcome RequireKernels(const Invocation& invocation);

// A launch's `kernelParams` and `extra`. They point into `cells`, which may be moved.
class KernelArguments {
 public:
  // `table` has the values of all parameters, each at its offset, and `packed` is a buffer of the
  // program's. An empty one becomes null.
  Outcome Bind(const Invocation& invocation, const Object* function, std::string_view table,
               std::string_view packed);

  void** kernel_params() const { return kernel_params_; }
  void** extra() const { return extra_; }
  BoundCall::Payload values() const { return values_; }

  std::vector<Cell> cells;

 private:
  void** kernel_params_ = nullptr;
  void** extra_ = nullptr;
  BoundCall::Payload values_ = {};
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_KERNEL_H_
