// The calls of cuDNN's fused operations whose arguments depend on a label.
// `function` is the name that the program called.

#ifndef GPUWIRE_CLIENT_CPP_DNN_FUSED_H_
#define GPUWIRE_CLIENT_CPP_DNN_FUSED_H_

#include "common/cuda_api.h"

namespace gpuwire::client {

cudnnStatus_t SetFusedConst(const char* function, const void* pack, int label, const void* param);
cudnnStatus_t GetFusedConst(const char* function, const void* pack, int label, void* param,
                            int* is_null);
cudnnStatus_t SetFusedVariant(const char* function, const void* pack, int label, const void* ptr);
cudnnStatus_t ExecuteFused(const char* function, cudnnHandle_t handle, const void* plan,
                           const void* pack);
cudnnStatus_t DestroyFusedVariant(const char* function, const void* pack);

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_DNN_FUSED_H_
