// What the driver's exported functions share. Most of them are the runtime's under another name.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_DRIVER_H_
#define GPUWIRE_SERVER_BACKEND_CPU_DRIVER_H_

#include "server/backend/cpu/runtime.h"

namespace gpuwire::cpu {

// The two APIs number their statuses alike.
inline CUresult AsDriver(cudaError_t status) { return static_cast<CUresult>(status); }

// Contexts have settings of their own, and share all else. A thread starts with the primary one.
CUcontext PrimaryContext();
CUcontext& CurrentContext();
bool HasCreatedContexts();
// Takes the current context's flags, limits and cache configuration back to their defaults.
void ForgetSettings();

// Runs `body`, which gives a cudaError_t, if the thread has a context.
template <typename Body>
CUresult InContext(const Body& body) {
  if (CurrentContext() != nullptr) return AsDriver(body());
  return Fail(CUDA_ERROR_INVALID_CONTEXT, "the thread has no current context");
}

}  // namespace gpuwire::cpu

#endif  // GPUWIRE_SERVER_BACKEND_CPU_DRIVER_H_
