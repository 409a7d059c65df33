// The driver's device queries.

#include "server/backend/cpu/device.h"
#include "server/backend/cpu/driver.h"

namespace gpuwire::cpu {

extern "C" {

CUresult cuInit(unsigned flags) {
  return AsDriver(flags == 0 ? cudaSuccess : InvalidValue("the flags must be 0"));
}

CUresult cuDeviceGetCount(int* count) { return AsDriver(cudaGetDeviceCount(count)); }

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  if (const cudaError_t status = CheckDevice(ordinal)) return AsDriver(status);
  return AsDriver(Answer<cudaError_t>(device, ordinal));
}

}  // extern "C"

}  // namespace gpuwire::cpu
