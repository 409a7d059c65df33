// What the driver's memory calls share.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_DRIVER_MEMORY_H_
#define GPUWIRE_SERVER_BACKEND_CPU_DRIVER_MEMORY_H_

#include <bit>

#include "server/backend/cpu/driver.h"

namespace gpuwire::cpu {

inline void* Address(CUdeviceptr address) { return std::bit_cast<void*>(address); }

inline CUresult Refuse(const char* reason) { return AsDriver(InvalidValue(reason)); }

}  // namespace gpuwire::cpu

#endif  // GPUWIRE_SERVER_BACKEND_CPU_DRIVER_MEMORY_H_
