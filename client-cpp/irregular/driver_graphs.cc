// Stream capture, and the functions on graphs whose arguments do not travel as they are.

#include <algorithm>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "client-cpp/in_session.h"
#include "client-cpp/invoke.h"
#include "client-cpp/irregular/node_target.h"
#include "client-cpp/kernel_parameters.h"
#include "client_helpers.h"
#include "common/cuda_api.h"

namespace gpuwire::client {
namespace {

using wire::FromSlot;
using wire::ToSlot;

// As GraphListing.
enum Listing : uint8_t { kNodes = 1, kRoots, kEdges, kDependencies, kDependents };

template <typename... Arguments>
CUresult Call(const char* name, size_t function, Arguments... arguments) {
  return static_cast<CUresult>(InvokeAs(name, function, arguments...).status);
}

CUresult List(const char* name, Listing listing, CUgraph graph, CUgraphNode node,
              CUgraphNode* nodes, CUgraphNode* targets, CUgraphEdgeData* data, size_t* count) {
  if (count == nullptr || (listing == kEdges && (nodes == nullptr) != (targets == nullptr)) ||
      (nodes == nullptr && data != nullptr)) {
    return RefuseInvalid(name, "the count is null, or only some of the arrays are");
  }
  const size_t capacity = nodes == nullptr ? 0 : *count;
  const CUresult status =
      Call(name, helper::kGraphList, static_cast<int>(listing), graph, node, nodes != nullptr,
           capacity, data != nullptr, count, nodes, targets, data);
  for (CUgraphNode* array : {nodes, targets}) {
    if (status == CUDA_SUCCESS && array != nullptr) {
      std::fill(array + std::min(*count, capacity), array + capacity, nullptr);
    }
  }
  return status;
}

CUresult PutHostNode(const NodeTarget& target, const CUDA_HOST_NODE_PARAMS* host) {
  return target.Put(host, [&](const Caller& caller) -> Outcome {
    if (host->fn == nullptr) return {CUDA_ERROR_INVALID_VALUE, "fn is null"};
    return target.Call(caller, helper::kGraphPutHostNode,
                       caller.connection.stops().AddFunction({host->fn, host->userData}));
  });
}

CUresult PutMemcpyNode(const NodeTarget& target, const CUDA_MEMCPY3D* copy, CUcontext context) {
  return target.Put(copy, [&](const Caller& caller) -> Outcome {
    bool pageable = false;
    const auto address = [&](CUmemorytype type, const void* host, uint64_t device) -> uint64_t {
      if (type == CU_MEMORYTYPE_ARRAY) return 0;
      const uint64_t place = type == CU_MEMORYTYPE_HOST ? ToSlot(host) : device;
      pageable |= (type == CU_MEMORYTYPE_HOST || type == CU_MEMORYTYPE_UNIFIED) && place != 0 &&
                  !IsDeviceAddress(place) && !caller.connection.mirror.regions.AtHost(place);
      return place;
    };
    const auto array = [](CUmemorytype type, CUarray one) {
      return type == CU_MEMORYTYPE_ARRAY ? one : nullptr;
    };
    const CUDA_MEMCPY3D& c = *copy;
    const uint64_t from = address(c.srcMemoryType, c.srcHost, c.srcDevice);
    const uint64_t to = address(c.dstMemoryType, c.dstHost, c.dstDevice);
    if (pageable) {
      return {CUDA_ERROR_NOT_SUPPORTED, "a graph can copy host memory only if it is pinned"};
    }
    return target.Call(caller, helper::kGraphPutMemcpyNode, copy, from,
                       array(c.srcMemoryType, c.srcArray), to, array(c.dstMemoryType, c.dstArray),
                       context);
  });
}

template <typename Host>
void StoreSide(const Caller& caller, CUmemorytype type, uint64_t address, Host& host,
               CUdeviceptr& device) {
  const std::shared_ptr<HostRegion> region = caller.connection.mirror.regions.AtMirror(address);
  if (type != CU_MEMORYTYPE_HOST) {
    device = address;
  } else if (region != nullptr) {
    host = FromSlot<Host>(address - region->mirror->address + region->address);
  }
}

CUresult PutKernelNode(const NodeTarget& target, const CUDA_KERNEL_NODE_PARAMS* launch) {
  return target.Put(launch, [&](const Caller& caller) -> Outcome {
    if (launch->func == nullptr) return {CUDA_ERROR_INVALID_VALUE, "func is null"};
    KernelParameters p;
    const Outcome outcome = p.Gather(caller, launch->func, launch->kernelParams, launch->extra);
    return outcome.ok()
               ? target.Call(caller, helper::kGraphPutKernelNode, launch->func, launch,
                             p.table.data(), p.table.size(), p.packed.data(), p.packed.size())
               : outcome;
  });
}

// As in CUDA, the table is valid until the node is given other parameters.
void** KeepTable(CUgraphNode node, const Kernel& kernel, std::string bytes) {
  struct Table {
    std::vector<char> bytes;
    std::vector<void*> pointers;
  };
  static auto& mutex = *new std::mutex;
  static auto& tables = *new std::map<CUgraphNode, Table>;
  bytes.resize(kernel.size);
  const std::scoped_lock lock(mutex);
  Table& table = tables[node];
  table.bytes.assign(bytes.begin(), bytes.end());
  table.pointers.clear();
  for (const Kernel::Parameter& one : kernel.parameters) {
    table.pointers.push_back(table.bytes.data() + one.offset);
  }
  return table.pointers.data();
}

}  // namespace

extern "C" {

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  if (mode == nullptr) return RefuseInvalid(__func__, "mode is null");
  return Call(__func__, helper::kExchangeCaptureMode, *mode, mode);
}

CUresult cuStreamGetCaptureInfo(CUstream hStream, CUstreamCaptureStatus* captureStatus_out,
                                cuuint64_t* id_out, CUgraph* graph_out,
                                const CUgraphNode** dependencies_out,
                                const CUgraphEdgeData** edgeData_out, size_t* numDependencies_out) {
  cuuint64_t id = 0;
  size_t count = 0;
  const CUresult status =
      Call(__func__, helper::kStreamGetCaptureInfo, hStream, captureStatus_out, &id, &count);
  if (status != CUDA_SUCCESS || *captureStatus_out != CU_STREAM_CAPTURE_STATUS_ACTIVE)
    return status;
  if (graph_out != nullptr || dependencies_out != nullptr || edgeData_out != nullptr) {
    return static_cast<CUresult>(RefuseRuntimeCall(
        __func__, CUDA_ERROR_NOT_SUPPORTED, "a graph has no handle until its capture has ended"));
  }
  if (id_out != nullptr) *id_out = id;
  if (numDependencies_out != nullptr) *numDependencies_out = count;
  return status;
}

CUresult cuGraphGetNodes(CUgraph hGraph, CUgraphNode* nodes, size_t* numNodes) {
  return List(__func__, kNodes, hGraph, nullptr, nodes, nullptr, nullptr, numNodes);
}

CUresult cuGraphGetRootNodes(CUgraph hGraph, CUgraphNode* rootNodes, size_t* numRootNodes) {
  return List(__func__, kRoots, hGraph, nullptr, rootNodes, nullptr, nullptr, numRootNodes);
}

CUresult cuGraphGetEdges(CUgraph hGraph, CUgraphNode* from, CUgraphNode* to,
                         CUgraphEdgeData* edgeData, size_t* numEdges) {
  return List(__func__, kEdges, hGraph, nullptr, from, to, edgeData, numEdges);
}

CUresult cuGraphNodeGetDependencies(CUgraphNode hNode, CUgraphNode* dependencies,
                                    CUgraphEdgeData* edgeData, size_t* numDependencies) {
  return List(__func__, kDependencies, nullptr, hNode, dependencies, nullptr, edgeData,
              numDependencies);
}

CUresult cuGraphNodeGetDependentNodes(CUgraphNode hNode, CUgraphNode* dependentNodes,
                                      CUgraphEdgeData* edgeData, size_t* numDependentNodes) {
  return List(__func__, kDependents, nullptr, hNode, dependentNodes, nullptr, edgeData,
              numDependentNodes);
}

CUresult cuGraphAddDependencies(CUgraph hGraph, const CUgraphNode* from, const CUgraphNode* to,
                                const CUgraphEdgeData* edgeData, size_t numDependencies) {
  return Call(__func__, helper::kGraphChangeEdges, hGraph, from, to, edgeData, numDependencies,
              false);
}

CUresult cuGraphRemoveDependencies(CUgraph hGraph, const CUgraphNode* from, const CUgraphNode* to,
                                   const CUgraphEdgeData* edgeData, size_t numDependencies) {
  return Call(__func__, helper::kGraphChangeEdges, hGraph, from, to, edgeData, numDependencies,
              true);
}

CUresult cuGraphExecUpdate(CUgraphExec hGraphExec, CUgraph hGraph,
                           CUgraphExecUpdateResultInfo* resultInfo) {
  if (resultInfo == nullptr) return RefuseInvalid(__func__, "resultInfo is null");
  *resultInfo = {CU_GRAPH_EXEC_UPDATE_ERROR, nullptr, nullptr};
  const CUresult status =
      Call(__func__, helper::kGraphExecUpdate, hGraphExec, hGraph, &resultInfo->result,
           &resultInfo->errorNode, &resultInfo->errorFromNode);
  if (status != CUDA_SUCCESS || resultInfo->result == CU_GRAPH_EXEC_UPDATE_SUCCESS) return status;
  return static_cast<CUresult>(
      RefuseRuntimeCall(__func__, CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE, ""));
}

CUresult cuGraphAddHostNode(CUgraphNode* phGraphNode, CUgraph hGraph,
                            const CUgraphNode* dependencies, size_t numDependencies,
                            const CUDA_HOST_NODE_PARAMS* nodeParams) {
  return PutHostNode({__func__, phGraphNode, hGraph, dependencies, numDependencies}, nodeParams);
}

CUresult cuGraphHostNodeSetParams(CUgraphNode hNode, const CUDA_HOST_NODE_PARAMS* nodeParams) {
  return PutHostNode({__func__, hNode}, nodeParams);
}

CUresult cuGraphExecHostNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                      const CUDA_HOST_NODE_PARAMS* nodeParams) {
  return PutHostNode({__func__, hGraphExec, hNode}, nodeParams);
}

CUresult cuGraphHostNodeGetParams(CUgraphNode hNode, CUDA_HOST_NODE_PARAMS* nodeParams) {
  return OnNode(__func__, nodeParams, [&](const Caller& caller) {
    uint64_t number = 0;
    Outcome outcome = caller.Call(helper::kGraphGetHostNode, hNode, &number);
    const auto [function, data] = caller.connection.stops().FindFunction(number);
    if (outcome.ok()) *nodeParams = {function, data};
    return outcome;
  });
}

CUresult cuGraphAddMemcpyNode(CUgraphNode* phGraphNode, CUgraph hGraph,
                              const CUgraphNode* dependencies, size_t numDependencies,
                              const CUDA_MEMCPY3D* copyParams, CUcontext ctx) {
  return PutMemcpyNode({__func__, phGraphNode, hGraph, dependencies, numDependencies}, copyParams,
                       ctx);
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode hNode, const CUDA_MEMCPY3D* nodeParams) {
  return PutMemcpyNode({__func__, hNode}, nodeParams, nullptr);
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                        const CUDA_MEMCPY3D* copyParams, CUcontext ctx) {
  return PutMemcpyNode({__func__, hGraphExec, hNode}, copyParams, ctx);
}

CUresult cuGraphMemcpyNodeGetParams(CUgraphNode hNode, CUDA_MEMCPY3D* nodeParams) {
  return OnNode(__func__, nodeParams, [&](const Caller& caller) {
    CUDA_MEMCPY3D& c = *nodeParams;
    uint64_t from = 0;
    uint64_t to = 0;
    Outcome outcome =
        caller.Call(helper::kGraphGetMemcpyNode, hNode, &c, &from, &c.srcArray, &to, &c.dstArray);
    if (!outcome.ok()) return outcome;
    StoreSide(caller, c.srcMemoryType, from, c.srcHost, c.srcDevice);
    StoreSide(caller, c.dstMemoryType, to, c.dstHost, c.dstDevice);
    return outcome;
  });
}

CUresult cuGraphAddKernelNode(CUgraphNode* phGraphNode, CUgraph hGraph,
                              const CUgraphNode* dependencies, size_t numDependencies,
                              const CUDA_KERNEL_NODE_PARAMS* nodeParams) {
  return PutKernelNode({__func__, phGraphNode, hGraph, dependencies, numDependencies}, nodeParams);
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode hNode, const CUDA_KERNEL_NODE_PARAMS* nodeParams) {
  return PutKernelNode({__func__, hNode}, nodeParams);
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                        const CUDA_KERNEL_NODE_PARAMS* nodeParams) {
  return PutKernelNode({__func__, hGraphExec, hNode}, nodeParams);
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode hNode, CUDA_KERNEL_NODE_PARAMS* nodeParams) {
  return OnNode(__func__, nodeParams, [&](const Caller& caller) {
    Extras extras;
    CUfunction function = nullptr;
    Outcome outcome =
        caller.Call(extras, helper::kGraphGetKernelNode, hNode, &function, nodeParams);
    if (!outcome.ok() || function == nullptr) return outcome;
    Kernel kernel;
    outcome = kernel.Describe(caller, function);
    nodeParams->func = function;
    if (outcome.ok()) nodeParams->kernelParams = KeepTable(hNode, kernel, extras.returned.text);
    return outcome;
  });
}

}  // extern "C"

}  // namespace gpuwire::client
