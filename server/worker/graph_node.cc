#include "server/worker/graph_node.h"

#include <algorithm>

#include "server/worker/dnn_function.h"

namespace gpuwire::worker {

Outcome GraphNode::DependOn(const std::shared_ptr<GraphNode>& source) {
  constexpr int kMaxDepth = 64;  // Destruction is recursive.
  if (source->depth >= kMaxDepth) {
    return {CUDNN_STATUS_NOT_SUPPORTED, "too many descriptors are made from one another"};
  }
  depth = std::max(depth, source->depth + 1);
  sources.insert(source);
  handles.insert(source->handles.begin(), source->handles.end());
  by_value.insert(source->by_value.begin(), source->by_value.end());
  return {};
}

std::shared_ptr<GraphNode> NodeOf(const Invocation& invocation, std::string_view field) {
  const std::shared_ptr<Object>& object = invocation.object(invocation.operation().Find(field));
  return object == nullptr ? nullptr : SlotOf(*object).load();
}

Outcome NewNode(const Invocation& invocation, int type, std::shared_ptr<GraphNode>& node) {
  void* native = nullptr;
  const cudnnStatus_t status = GPUWIRE_FIND_ONCE(invocation, cudnnBackendCreateDescriptor)(
      wire::FromSlot<cudnnBackendDescriptorType_t>(type), &native);
  if (status != CUDNN_STATUS_SUCCESS) return invocation.FromBackend(status);
  node = std::make_shared<GraphNode>(type, native,
                                     GPUWIRE_FIND_ONCE(invocation, cudnnBackendDestroyDescriptor));
  return {};
}

bool GraphNeedsContext(const Object& object) {
  const std::shared_ptr<GraphNode> node = SlotOf(object);
  return !node->handles.empty() || node->type == CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR ||
         node->type == CUDNN_BACKEND_KERNEL_CACHE_DESCRIPTOR;
}

}  // namespace gpuwire::worker
