// cuDNN's fused operations.

#include "client-cpp/dnn_fused.h"

#include "client-cpp/invoke.h"
#include "client_helpers.h"

namespace client = gpuwire::client;

extern "C" {

cudnnStatus_t cudnnSetFusedOpsConstParamPackAttribute(cudnnFusedOpsConstParamPack_t constPack,
                                                      cudnnFusedOpsConstParamLabel_t paramLabel,
                                                      const void* param) {
  return client::SetFusedConst(__func__, constPack, paramLabel, param);
}

cudnnStatus_t cudnnGetFusedOpsConstParamPackAttribute(cudnnFusedOpsConstParamPack_t constPack,
                                                      cudnnFusedOpsConstParamLabel_t paramLabel,
                                                      void* param, int* isNULL) {
  return client::GetFusedConst(__func__, constPack, paramLabel, param, isNULL);
}

cudnnStatus_t cudnnDestroyFusedOpsVariantParamPack(cudnnFusedOpsVariantParamPack_t varPack) {
  return client::DestroyFusedVariant(__func__, varPack);
}

cudnnStatus_t cudnnSetFusedOpsVariantParamPackAttribute(cudnnFusedOpsVariantParamPack_t varPack,
                                                        cudnnFusedOpsVariantParamLabel_t paramLabel,
                                                        void* ptr) {
  return client::SetFusedVariant(__func__, varPack, paramLabel, ptr);
}

cudnnStatus_t cudnnGetFusedOpsVariantParamPackAttribute(cudnnFusedOpsVariantParamPack_t varPack,
                                                        cudnnFusedOpsVariantParamLabel_t paramLabel,
                                                        void* ptr) {
  return static_cast<cudnnStatus_t>(client::InvokeAs(__func__,
                                                     client::helper::kGetFusedVariantAttribute,
                                                     varPack, paramLabel, ptr)
                                        .status);
}

cudnnStatus_t cudnnFusedOpsExecute(cudnnHandle_t handle, cudnnFusedOpsPlan_t plan,
                                   cudnnFusedOpsVariantParamPack_t varPack) {
  return client::ExecuteFused(__func__, handle, plan, varPack);
}

}  // extern "C"
