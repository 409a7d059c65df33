#include "client-cpp/invoke.h"
#include "client_helpers.h"
#include "common/cuda_api.h"

namespace client = gpuwire::client;

extern "C" {

// CUDA gives the list's first device to a thread that has used none. Here that is any thread whose
// device is still 0.
cudaError_t cudaSetValidDevices(int* device_arr, int len) {
  const int status =
      client::InvokeAs(__func__, client::helper::kCheckValidDevices, device_arr, len).status;
  int current = 0;
  if (status != cudaSuccess || len == 0 || device_arr[0] == 0)
    return static_cast<cudaError_t>(status);
  if (const cudaError_t failure = cudaGetDevice(&current)) return failure;
  return current == 0 ? cudaSetDevice(device_arr[0]) : cudaSuccess;
}

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind f) {
  return {x, y, z, w, f};
}

}  // extern "C"
