// Facts about the machine that stands in for the device. Thread-safe; each is read once.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_HOST_H_
#define GPUWIRE_SERVER_BACKEND_CPU_HOST_H_

#include <cstddef>

namespace gpuwire::cpu {

// Physical memory in bytes, or the container's limit if that is lower.
size_t HostMemory();

// The cores that the process may run on.
int HostCores();

// The processor's clock in kHz, or 0 where the system does not tell.
int HostClockRate();

}  // namespace gpuwire::cpu

#endif  // GPUWIRE_SERVER_BACKEND_CPU_HOST_H_
