// cudnnQueryRuntimeError, whose tag is a host pointer that cuDNN reserves.

#include "server/worker/dnn_function.h"

namespace gpuwire::worker {

Outcome HandleDnnQueryRuntimeError(Invocation& invocation) {
  const auto query = GPUWIRE_FIND_ONCE(invocation, cudnnQueryRuntimeError);
  if (query == nullptr) return Lacking(invocation);
  cudnnStatus_t found = CUDNN_STATUS_SUCCESS;
  const cudnnStatus_t status = query(Native<cudnnHandle_t>(invocation, "handle"), &found,
                                     Integer<cudnnErrQueryMode_t>(invocation, "mode"), nullptr);
  invocation.Answer("rstatus", wire::ToSlot(found));
  return invocation.FromBackend(status);
}

}  // namespace gpuwire::worker
