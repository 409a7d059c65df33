// cuDNN's log and its errors.

#include "client-cpp/dnn_log.h"
#include "client-cpp/invoke.h"
#include "client_helpers.h"

namespace client = gpuwire::client;

extern "C" {

cudnnStatus_t cudnnSetCallback(unsigned mask, void* udata, cudnnCallback_t fptr) {
  client::SetDnnLog({mask, udata, fptr});
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetCallback(unsigned* mask, void** udata, cudnnCallback_t* fptr) {
  if (mask == nullptr || udata == nullptr || fptr == nullptr) {
    client::SetLastDnnError("mask, udata or fptr is null");
    return CUDNN_STATUS_BAD_PARAM;
  }
  const client::DnnLogSettings settings = client::GetDnnLog();
  *mask = settings.mask;
  *udata = settings.udata;
  *fptr = settings.callback;
  return CUDNN_STATUS_SUCCESS;
}

void cudnnGetLastErrorString(char* message, size_t max_size) {
  client::TakeLastDnnError(message, max_size);
}

cudnnStatus_t cudnnQueryRuntimeError(cudnnHandle_t handle, cudnnStatus_t* rstatus,
                                     cudnnErrQueryMode_t mode, cudnnRuntimeTag_t* /*tag*/) {
  return static_cast<cudnnStatus_t>(
      client::InvokeAs(__func__, client::helper::kDnnQueryRuntimeError, handle, rstatus, mode)
          .status);
}

}  // extern "C"
