// cuBLAS's functions that need no server.

#include "common/cuda_api.h"
#include "common/status_names.h"

extern "C" {

const char* cublasGetStatusName(cublasStatus_t status) { return gpuwire::BlasStatusName(status); }

const char* cublasGetStatusString(cublasStatus_t status) { return gpuwire::BlasStatusText(status); }

}  // extern "C"
