// The backend's one device.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_DEVICE_H_
#define GPUWIRE_SERVER_BACKEND_CPU_DEVICE_H_

#include "server/backend/cpu/runtime.h"

namespace gpuwire::cpu {

cudaError_t CheckDevice(int device);

int DeviceAttribute(cudaDeviceAttr attribute);

}  // namespace gpuwire::cpu

#endif  // GPUWIRE_SERVER_BACKEND_CPU_DEVICE_H_
