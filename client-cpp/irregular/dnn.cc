// cuDNN's functions that need no server.

#include "common/cuda_api.h"
#include "common/status_names.h"

extern "C" const char* cudnnGetErrorString(cudnnStatus_t status) {
  return gpuwire::DnnStatusName(status);
}
