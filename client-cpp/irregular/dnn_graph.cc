// cuDNN's backend API.

#include "client-cpp/dnn_graph.h"

namespace client = gpuwire::client;

extern "C" {

cudnnStatus_t cudnnBackendDestroyDescriptor(cudnnBackendDescriptor_t descriptor) {
  return client::DestroyGraphDescriptor(__func__, descriptor);
}

cudnnStatus_t cudnnBackendSetAttribute(cudnnBackendDescriptor_t descriptor,
                                       cudnnBackendAttributeName_t attributeName,
                                       cudnnBackendAttributeType_t attributeType,
                                       int64_t elementCount, const void* arrayOfElements) {
  return client::SetGraphAttribute(
      __func__, {descriptor, attributeName, attributeType, elementCount}, arrayOfElements);
}

cudnnStatus_t cudnnBackendGetAttribute(cudnnBackendDescriptor_t descriptor,
                                       cudnnBackendAttributeName_t attributeName,
                                       cudnnBackendAttributeType_t attributeType,
                                       int64_t requestedElementCount, int64_t* elementCount,
                                       void* arrayOfElements) {
  return client::GetGraphAttribute(
      __func__, {descriptor, attributeName, attributeType, requestedElementCount}, elementCount,
      arrayOfElements);
}

cudnnStatus_t cudnnBackendExecute(cudnnHandle_t handle, cudnnBackendDescriptor_t executionPlan,
                                  cudnnBackendDescriptor_t variantPack) {
  return client::ExecuteGraph(__func__, handle, executionPlan, variantPack);
}

}  // extern "C"
