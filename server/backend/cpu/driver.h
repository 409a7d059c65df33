// What the driver's exported functions share. Most of them are the runtime's under another name.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_DRIVER_H_
#define GPUWIRE_SERVER_BACKEND_CPU_DRIVER_H_

#include "server/backend/cpu/runtime.h"

namespace gpuwire::cpu {

// The two APIs number their statuses alike.
inline CUresult AsDriver(cudaError_t status) { return static_cast<CUresult>(status); }

}  // namespace gpuwire::cpu

#endif  // GPUWIRE_SERVER_BACKEND_CPU_DRIVER_H_
