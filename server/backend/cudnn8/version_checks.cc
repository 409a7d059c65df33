// cuDNN 9 has joined each library's halves for inference and for training.

#include "server/backend/cudnn8/native.h"

extern "C" {

cudnnStatus_t cudnnOpsInferVersionCheck() { return NATIVE(cudnnOpsVersionCheck)(); }
cudnnStatus_t cudnnOpsTrainVersionCheck() { return NATIVE(cudnnOpsVersionCheck)(); }
cudnnStatus_t cudnnCnnInferVersionCheck() { return NATIVE(cudnnCnnVersionCheck)(); }
cudnnStatus_t cudnnCnnTrainVersionCheck() { return NATIVE(cudnnCnnVersionCheck)(); }
cudnnStatus_t cudnnAdvInferVersionCheck() { return NATIVE(cudnnAdvVersionCheck)(); }
cudnnStatus_t cudnnAdvTrainVersionCheck() { return NATIVE(cudnnAdvVersionCheck)(); }

}  // extern "C"
