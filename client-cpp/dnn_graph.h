// The calls of cuDNN's backend API whose arguments depend on an attribute's type.
// `function` is the name that the program called.

#ifndef GPUWIRE_CLIENT_CPP_DNN_GRAPH_H_
#define GPUWIRE_CLIENT_CPP_DNN_GRAPH_H_

#include <cstdint>

#include "common/cuda_api.h"

namespace gpuwire::client {

struct GraphAttribute {
  void* descriptor;
  int name;
  int type;
  int64_t count;
};

cudnnStatus_t SetGraphAttribute(const char* function, const GraphAttribute& attribute,
                                const void* array);
cudnnStatus_t GetGraphAttribute(const char* function, const GraphAttribute& attribute,
                                int64_t* count, void* array);
cudnnStatus_t ExecuteGraph(const char* function, cudnnHandle_t handle, void* plan,
                           void* variant_pack);
cudnnStatus_t DestroyGraphDescriptor(const char* function, const void* descriptor);

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_DNN_GRAPH_H_
