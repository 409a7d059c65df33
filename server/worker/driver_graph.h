// What the operations on the driver's graphs share. The files graph_* are about cuDNN's graphs.

#ifndef GPUWIRE_SERVER_WORKER_DRIVER_GRAPH_H_
#define GPUWIRE_SERVER_WORKER_DRIVER_GRAPH_H_

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "server/worker/dnn_function.h"
#include "server/worker/invocation.h"

#define GPUWIRE_GRAPH_FUNCTIONS(X)  \
  X(cuDeviceGraphMemTrim)           \
  X(cuGraphAddDependencies)         \
  X(cuGraphAddHostNode)             \
  X(cuGraphAddKernelNode)           \
  X(cuGraphAddMemcpyNode)           \
  X(cuGraphChildGraphNodeGetGraph)  \
  X(cuGraphClone)                   \
  X(cuGraphCreate)                  \
  X(cuGraphDestroy)                 \
  X(cuGraphDestroyNode)             \
  X(cuGraphEventRecordNodeGetEvent) \
  X(cuGraphEventWaitNodeGetEvent)   \
  X(cuGraphExecDestroy)             \
  X(cuGraphExecHostNodeSetParams)   \
  X(cuGraphExecKernelNodeSetParams) \
  X(cuGraphExecMemcpyNodeSetParams) \
  X(cuGraphExecUpdate)              \
  X(cuGraphGetEdges)                \
  X(cuGraphGetNodes)                \
  X(cuGraphGetRootNodes)            \
  X(cuGraphHostNodeGetParams)       \
  X(cuGraphHostNodeSetParams)       \
  X(cuGraphInstantiate)             \
  X(cuGraphKernelNodeGetParams)     \
  X(cuGraphKernelNodeSetParams)     \
  X(cuGraphMemAllocNodeGetParams)   \
  X(cuGraphMemcpyNodeGetParams)     \
  X(cuGraphMemcpyNodeSetParams)     \
  X(cuGraphMemsetNodeGetParams)     \
  X(cuGraphNodeFindInClone)         \
  X(cuGraphNodeGetDependencies)     \
  X(cuGraphNodeGetDependentNodes)   \
  X(cuGraphNodeGetType)             \
  X(cuGraphRemoveDependencies)      \
  X(cuLaunchHostFunc)               \
  X(cuPointerGetAttribute)          \
  X(cuStreamEndCapture)             \
  X(cuStreamGetCaptureInfo)         \
  X(cuStreamIsCapturing)            \
  X(cuThreadExchangeStreamCaptureMode)

namespace gpuwire::worker {

// Each is null if the backend lacks it. One that can make a graph has them all.
struct GraphApi {
#define X(function) decltype(&::function) function;  // NOLINT(bugprone-macro-parentheses)
  GPUWIRE_GRAPH_FUNCTIONS(X)
#undef X
};
const GraphApi& Graphs(const Backend& backend);

// What the nodes of a graph, with its children, or of an executable graph point to. CUDA would
// follow those pointers whatever has become of them.
class GraphNeeds {
 public:
  static std::shared_ptr<GraphNeeds> Make();
  // Of a graph, a node or an executable graph.
  static GraphNeeds& Of(const Object& object);

  // Keeps the call's kernels, events, arrays and library objects alive.
  void KeepObjectsOf(const Invocation& invocation);
  // Everything of the other's but its nodes' memory.
  void Include(const GraphNeeds& other);
  // The id of a kept object, or zero.
  uint64_t IdOf(std::string_view kind, const void* native) const;

  // From now on the node touches the memory at these addresses.
  void Note(const SessionState& session, CUgraphNode node, const std::vector<uint64_t>& addresses);
  // The same for a whole graph, or with `forget` the opposite.
  void NoteAll(const SessionState& session, CUgraph graph, bool forget = false);
  // Refuses a graph that copies the worker's own memory, and charges for its allocations.
  Outcome TakeOnCaptured(const Invocation& invocation, CUgraph graph);
  // Refuses if the memory of a copy or a fill has been freed. A launch makes do with any device
  // memory at the same address.
  Outcome CheckMemory(const Invocation& invocation, bool launches = false) const;
  bool allocates() const { return allocations_.use_count() != 0; }

  // Lets go of everything if a node belongs to that context, which leaves the graph unusable.
  void Lose(Place place);
  bool lost() const { return lost_; }
  void Clear();

  std::mutex launching;             // Held during any call on an executable graph.
  std::shared_ptr<void> footprint;  // The charge for its own device memory.

 private:
  struct Use {
    std::weak_ptr<DeviceMemory::Block> block;
    uint64_t device_address;  // Zero on the host.
  };

  std::set<std::shared_ptr<Object>> objects_;
  std::set<Place> places_;
  std::map<CUgraphNode, std::vector<Use>> memory_;
  std::shared_ptr<void> allocations_;
  bool lost_ = false;
};

inline bool IsKind(int kind, std::string_view name) { return wire::HandleKindName(kind) == name; }

inline const std::shared_ptr<Object>& ObjectOf(const Invocation& invocation,
                                               std::string_view field) {
  return invocation.object(invocation.operation().Find(field));
}

inline CUgraphNode NodeOf(const Invocation& invocation) {
  return Native<CUgraphNode>(invocation, "h_node");
}

// A field that is a `c_struct`.
Outcome ReadStruct(const Invocation& invocation, std::string_view name, void* to);
void AnswerStruct(Invocation& invocation, std::string_view name, const void* from);

// CUDA's graphs are not thread-safe, so this runs `body` alone among the calls on them. By then the
// call has each graph, node and executable graph that it needs and no other, and they are live.
// `needs` are those of the executable graph, or else of the first graph or node.
Outcome WithGraphs(Invocation& invocation,
                   absl::FunctionRef<Outcome(const GraphApi& api, GraphNeeds& needs)> body);

// A launch may block, so it holds up only the calls on the same executable graph.
Outcome Launch(Invocation& invocation);

// Puts a new graph or executable graph in the table, under the id that the call creates.
Outcome Adopt(Invocation& invocation, void* native, std::shared_ptr<GraphNeeds> needs);

// The id of a node that lies directly in `graph`.
uint64_t NameNode(SessionState& session, const std::shared_ptr<Object>& graph, CUgraphNode node);
// The same at any depth. Zero if it is not there.
uint64_t FindNode(SessionState& session, const std::shared_ptr<Object>& graph, CUgraphNode node);

// Null if the node has none.
CUgraph ChildOf(const GraphApi& api, CUgraphNode node);

// Visits the nodes of child graphs too, which have a `depth` above zero.
void ForEachNode(const GraphApi& api, CUgraph graph,
                 absl::FunctionRef<void(CUgraphNode, CUgraphNodeType, int depth)> visit,
                 int depth = 0);

// A copy's source and destination. Zero for an array.
std::vector<uint64_t> AddressesOf(const CUDA_MEMCPY3D& copy);

// The ways of an operation that has a NodeAction.
struct NodeCalls {
  absl::FunctionRef<CUresult(CUgraphNode*, CUgraph, const CUgraphNode*, size_t)> add;
  absl::FunctionRef<CUresult(CUgraphNode)> set;
  absl::FunctionRef<CUresult(CUgraphExec, CUgraphNode)> set_in_exec;
};
// Within WithGraphs. `addresses` are those that the node will touch.
Outcome PutNode(Invocation& invocation, GraphNeeds& needs, const NodeCalls& calls,
                const std::vector<uint64_t>& addresses = {});

// What has the client run the request's `callee`.
Outcome ReadHostNode(Invocation& invocation, CUDA_HOST_NODE_PARAMS& host);

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_DRIVER_GRAPH_H_
