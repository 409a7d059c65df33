// cuDNN's backend descriptors. cuDNN trusts their kinds and keeps pointers from one to another, so
// the worker holds them in a graph without cycles in which each keeps what it was made from.

#ifndef GPUWIRE_SERVER_WORKER_GRAPH_NODE_H_
#define GPUWIRE_SERVER_WORKER_GRAPH_NODE_H_

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string_view>
#include <vector>

#include "server/worker/invocation.h"

namespace gpuwire::worker {

// The bytes in each tensor that cuDNN reads on the host, by its unique id.
using ByValue = std::map<int64_t, size_t>;

// One native descriptor. Until it is finalized, only a call that holds its Object exclusively
// touches it, and no other node refers to it. From then on its members are constant.
struct GraphNode {
  GraphNode(int type, void* native, decltype(&cudnnBackendDestroyDescriptor) destroy)
      : type(type), native(native), destroy(destroy) {}
  GraphNode(const GraphNode&) = delete;
  GraphNode& operator=(const GraphNode&) = delete;
  ~GraphNode() { destroy(native); }

  // Keeps a finalized node alive, and takes over what it knows. Fails if the chain gets too long.
  Outcome DependOn(const std::shared_ptr<GraphNode>& source);

  const int type;  // A cudnnBackendDescriptorType_t.
  void* const native;
  const decltype(&cudnnBackendDestroyDescriptor) destroy;
  std::atomic<bool> finalized = false;
  std::mutex asking;  // cuDNN works some attributes out when they are first asked for.

  std::set<std::shared_ptr<Object>> handles;
  std::set<std::shared_ptr<GraphNode>> sources;
  int depth = 0;
  ByValue by_value;
  // The attributes that have been set, as words. A descriptor or a handle leaves an empty entry.
  std::map<int, std::vector<uint64_t>> attributes;
};

// The attachment of a descriptor's Object. A call that would overwrite the node puts a new one here
// instead, since others may refer to the old.
using GraphSlot = std::atomic<std::shared_ptr<GraphNode>>;

inline GraphSlot& SlotOf(const Object& object) {
  return *static_cast<GraphSlot*>(object.attachment.get());
}

// Null for a null descriptor.
std::shared_ptr<GraphNode> NodeOf(const Invocation& invocation, std::string_view field);
inline void* NativeOf(const std::shared_ptr<GraphNode>& node) {
  return node == nullptr ? nullptr : node->native;
}

Outcome NewNode(const Invocation& invocation, int type, std::shared_ptr<GraphNode>& node);

// Whether a descriptor's Object is of no use once its device has been reset.
bool GraphNeedsContext(const Object& object);

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_GRAPH_NODE_H_
