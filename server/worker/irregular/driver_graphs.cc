// The driver's graphs, their edges and children, and executable graphs.

#include <algorithm>
#include <memory>
#include <vector>

#include "absl/strings/str_cat.h"
#include "proto/wire/c_function.h"
#include "server/worker/driver_graph.h"
#include "server/worker/quota.h"

namespace gpuwire::worker {
namespace {

using absl::StrCat;
using wire::Failure;

// A child is a copy, so a few calls could otherwise make a graph of any size.
constexpr uint64_t kMostChildNodes = 1 << 16;
constexpr int kMostDepth = 32;
// A response has room for this many edges.
constexpr size_t kMostListed = 1 << 17;
// An estimate of the device memory that an executable graph takes.
constexpr uint64_t kBytesPerNode = 4096;

enum Listing : uint8_t { kNodes = 1, kRoots, kEdges, kDependencies, kDependents };

CUgraph GraphOf(const Invocation& invocation, std::string_view field = "h_graph") {
  return Native<CUgraph>(invocation, field);
}

Outcome RunAlone(Invocation& invocation) {
  return WithGraphs(invocation, [&](const GraphApi& /*api*/, GraphNeeds& /*needs*/) {
    return RunFunction(invocation);
  });
}

// The object's last reference destroys what CUDA has of it.
Outcome Drop(Invocation& invocation) {
  const std::shared_ptr<Object>& object = invocation.object(0);
  if (object == nullptr || object->is_piece) {
    return invocation.Refuse(Failure::kInvalidValue, "it is null, or a graph that a node owns");
  }
  if (invocation.session().objects.Remove(*object)) return {};
  return invocation.Refuse(Failure::kInvalidHandle, "another thread has just destroyed it");
}

CUresult List(const GraphApi& api, const Invocation& invocation, CUgraphNode* nodes,
              CUgraphNode* targets, CUgraphEdgeData* data, size_t* count) {
  switch (invocation.number("list")) {
    case kNodes:
      return api.cuGraphGetNodes(GraphOf(invocation), nodes, count);
    case kRoots:
      return api.cuGraphGetRootNodes(GraphOf(invocation), nodes, count);
    case kEdges:
      return api.cuGraphGetEdges(GraphOf(invocation), nodes, targets, data, count);
    case kDependencies:
      return api.cuGraphNodeGetDependencies(NodeOf(invocation), nodes, data, count);
    case kDependents:
      return api.cuGraphNodeGetDependentNodes(NodeOf(invocation), nodes, data, count);
    default:
      return CUDA_ERROR_INVALID_VALUE;
  }
}

void AnswerArray(Invocation& invocation, std::string_view name, const void* array, size_t count) {
  const wire::FieldSpec& field = invocation.operation().fields[invocation.operation().Find(name)];
  wire::AppendArray(invocation.response(), field.number, field.type, array, count);
}

void AnswerNodes(Invocation& invocation, std::string_view name, const CUgraphNode* nodes,
                 size_t count) {
  const std::shared_ptr<Object>& node = ObjectOf(invocation, "h_node");
  const std::shared_ptr<Object>& graph =
      node == nullptr ? ObjectOf(invocation, "h_graph") : node->references.at(0).object;
  std::vector<uint64_t> ids(count);
  for (size_t i = 0; i < count; ++i) ids[i] = NameNode(invocation.session(), graph, nodes[i]);
  AnswerArray(invocation, name, ids.data(), count);
}

}  // namespace

Outcome HandleGraphCreate(Invocation& invocation) {
  CUgraph graph = nullptr;
  const CUresult status =
      Graphs(invocation.session().backend).cuGraphCreate(&graph, invocation.number("flags"));
  return status != CUDA_SUCCESS ? invocation.FromBackend(status)
                                : Adopt(invocation, graph, GraphNeeds::Make());
}

Outcome HandleGraphDestroy(Invocation& invocation) { return Drop(invocation); }
Outcome HandleGraphExecDestroy(Invocation& invocation) { return Drop(invocation); }
Outcome HandleGraphAddEmptyNode(Invocation& invocation) { return RunAlone(invocation); }
Outcome HandleGraphNodeGetType(Invocation& invocation) { return RunAlone(invocation); }
Outcome HandleGraphGetMemsetNode(Invocation& invocation) { return RunAlone(invocation); }
Outcome HandleGraphKernelNodeCopyAttributes(Invocation& invocation) { return RunAlone(invocation); }
Outcome HandleGraphLaunch(Invocation& invocation) { return Launch(invocation); }
Outcome HandleGraphUpload(Invocation& invocation) { return Launch(invocation); }

Outcome HandleGraphClone(Invocation& invocation) {
  return WithGraphs(invocation, [&](const GraphApi& api, GraphNeeds& needs) {
    CUgraph clone = nullptr;
    Outcome outcome = needs.CheckMemory(invocation);
    if (outcome.ok())
      outcome = invocation.FromBackend(api.cuGraphClone(&clone, GraphOf(invocation)));
    if (!outcome.ok()) return outcome;
    const std::shared_ptr<GraphNeeds> own = GraphNeeds::Make();
    own->Include(needs);
    own->NoteAll(invocation.session(), clone);
    return Adopt(invocation, clone, own);
  });
}

Outcome HandleGraphNodeFindInClone(Invocation& invocation) {
  return WithGraphs(invocation, [&](const GraphApi& api, GraphNeeds& /*needs*/) {
    CUgraphNode copy = nullptr;
    const CUresult status =
        api.cuGraphNodeFindInClone(&copy, NodeOf(invocation), GraphOf(invocation));
    invocation.Answer("ph_graph_node",
                      FindNode(invocation.session(), ObjectOf(invocation, "h_graph"), copy));
    return invocation.FromBackend(status);
  });
}

Outcome HandleGraphAddChildGraphNode(Invocation& invocation) {
  return WithGraphs(invocation, [&](const GraphApi& api, GraphNeeds& needs) {
    uint64_t count = 0;
    int depth = 0;
    ForEachNode(api, GraphOf(invocation, "child_graph"),
                [&](CUgraphNode /*node*/, CUgraphNodeType /*type*/, int level) {
                  ++count;
                  depth = std::max(depth, level);
                });
    for (const Object* graph = ObjectOf(invocation, "h_graph").get();; ++depth) {
      if (graph == ObjectOf(invocation, "child_graph").get()) {
        return invocation.Refuse(Failure::kInvalidValue, "a graph cannot be its own child");
      }
      if (!graph->is_piece) break;
      graph = graph->references.at(0).object->references.at(0).object.get();
    }
    if (count > kMostChildNodes || depth >= kMostDepth) {
      return invocation.Refuse(Failure::kOutOfMemory,
                               StrCat("a child graph may have ", kMostChildNodes,
                                      " nodes, and children may be nested ", kMostDepth, " deep"));
    }
    const GraphNeeds& childs = GraphNeeds::Of(*ObjectOf(invocation, "child_graph"));
    Outcome outcome = childs.CheckMemory(invocation);
    if (outcome.ok()) outcome = RunFunction(invocation);
    if (!outcome.ok()) return outcome;
    needs.Include(childs);
    if (const auto node = invocation.session().objects.Find(invocation.number("ph_graph_node"))) {
      needs.NoteAll(invocation.session(), ChildOf(api, static_cast<CUgraphNode>(node->native)));
    }
    return outcome;
  });
}

Outcome HandleGraphChildGraphNodeGetGraph(Invocation& invocation) {
  return WithGraphs(invocation, [&](const GraphApi& api, GraphNeeds& /*needs*/) {
    return ChildOf(api, NodeOf(invocation)) != nullptr
               ? RunFunction(invocation)
               : invocation.Refuse(Failure::kInvalidValue, "the node has no child graph");
  });
}

Outcome HandleGraphDestroyNode(Invocation& invocation) {
  return WithGraphs(invocation, [&](const GraphApi& api, GraphNeeds& needs) {
    SessionState& session = invocation.session();
    CUgraph child = ChildOf(api, NodeOf(invocation));
    if (child != nullptr) needs.NoteAll(session, child, /*forget=*/true);
    const CUresult status = api.cuGraphDestroyNode(NodeOf(invocation));
    if (status == CUDA_SUCCESS) {
      needs.Note(session, NodeOf(invocation), {});
      session.objects.Remove(*ObjectOf(invocation, "h_node"));
    } else if (child != nullptr) {
      needs.NoteAll(session, child);
    }
    return invocation.FromBackend(status);
  });
}

Outcome HandleGraphList(Invocation& invocation) {
  return WithGraphs(invocation, [&](const GraphApi& api, GraphNeeds& /*needs*/) {
    size_t count = 0;
    CUresult status = List(api, invocation, nullptr, nullptr, nullptr, &count);
    if (status != CUDA_SUCCESS || invocation.number("lists") == 0) {
      invocation.Answer("count", count);
      return invocation.FromBackend(status);
    }
    count = std::min(count + 1, invocation.number("capacity"));
    if (count > kMostListed) {
      return invocation.Refuse(Failure::kOutOfMemory, StrCat("a list ends at ", kMostListed));
    }
    std::vector<CUgraphNode> nodes(count + 1);
    std::vector<CUgraphNode> targets(count + 1);
    std::vector<CUgraphEdgeData> data(count + 1);
    const bool with_data = invocation.number("with_edge_data") != 0;
    status = List(api, invocation, nodes.data(), targets.data(), with_data ? data.data() : nullptr,
                  &count);
    if (status != CUDA_SUCCESS) return invocation.FromBackend(status);
    count = std::min(count, nodes.size() - 1);
    invocation.Answer("count", count);
    AnswerNodes(invocation, "nodes", nodes.data(), count);
    if (invocation.number("list") == kEdges)
      AnswerNodes(invocation, "targets", targets.data(), count);
    if (with_data) AnswerArray(invocation, "edge_data", data.data(), count);
    return Outcome();
  });
}

Outcome HandleGraphChangeEdges(Invocation& invocation) {
  return WithGraphs(invocation, [&](const GraphApi& api, GraphNeeds& /*needs*/) {
    const wire::OperationSpec& operation = invocation.operation();
    const std::vector<void*> from = invocation.natives(operation.Find("from"));
    const std::vector<void*> to = invocation.natives(operation.Find("to"));
    std::vector<CUgraphEdgeData> data(
        invocation.value(operation.Find("edge_data")).bytes.empty() ? 0 : from.size());
    if (!invocation.Unpack("edge_data", data.data(), data.size())) {
      return invocation.Refuse(Failure::kInvalidValue, "edge_data has another length than from");
    }
    const auto change = invocation.number("removes") != 0 ? api.cuGraphRemoveDependencies
                                                          : api.cuGraphAddDependencies;
    return invocation.FromBackend(
        change(GraphOf(invocation), reinterpret_cast<const CUgraphNode*>(from.data()),
               reinterpret_cast<const CUgraphNode*>(to.data()), data.data(), from.size()));
  });
}

Outcome HandleGraphInstantiate(Invocation& invocation) {
  return WithGraphs(invocation, [&](const GraphApi& api, GraphNeeds& needs) {
    if (Outcome outcome = needs.CheckMemory(invocation); !outcome.ok()) return outcome;
    uint64_t size = 0;
    ForEachNode(api, GraphOf(invocation), [&](auto... /*node*/) { size += kBytesPerNode; });
    if (!quota::SetAside(Resource::kDeviceMemory, size)) {
      return invocation.Refuse(
          Failure::kOutOfMemory,
          StrCat("the executable graph takes about ", size, " bytes, more than ",
                 quota::WhatIsLeft(Resource::kDeviceMemory)));
    }
    const std::shared_ptr<GraphNeeds> own = GraphNeeds::Make();
    own->footprint = std::shared_ptr<void>(
        nullptr, [size](void*) { quota::GiveBack(Resource::kDeviceMemory, size); });
    CUgraphExec exec = nullptr;
    const CUresult status =
        api.cuGraphInstantiate(&exec, GraphOf(invocation), invocation.number("flags"));
    if (status != CUDA_SUCCESS) return invocation.FromBackend(status);
    own->Include(needs);
    own->NoteAll(invocation.session(), GraphOf(invocation));
    // Whether it can be launched depends on what has been freed since the last time.
    if (own->allocates()) {
      invocation.effects().dropped_handles.push_back(invocation.number("ph_graph_exec"));
    }
    return Adopt(invocation, exec, own);
  });
}

Outcome HandleGraphExecUpdate(Invocation& invocation) {
  return WithGraphs(invocation, [&](const GraphApi& api, GraphNeeds& needs) {
    SessionState& session = invocation.session();
    const std::shared_ptr<Object>& graph = ObjectOf(invocation, "h_graph");
    if (Outcome outcome = GraphNeeds::Of(*graph).CheckMemory(invocation); !outcome.ok())
      return outcome;
    CUgraphExecUpdateResultInfo info = {};
    const CUresult status = api.cuGraphExecUpdate(Native<CUgraphExec>(invocation, "h_graph_exec"),
                                                  GraphOf(invocation), &info);
    if (status == CUDA_SUCCESS) {
      needs.Clear();
      needs.Include(GraphNeeds::Of(*graph));
      needs.NoteAll(session, GraphOf(invocation));
    } else if (status != CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE) {
      return invocation.FromBackend(status);
    }
    invocation.Answer("result", status == CUDA_SUCCESS
                                    ? CU_GRAPH_EXEC_UPDATE_SUCCESS
                                    : std::max(info.result, CU_GRAPH_EXEC_UPDATE_ERROR));
    invocation.Answer("error_node", FindNode(session, graph, info.errorNode));
    invocation.Answer("error_from_node", FindNode(session, graph, info.errorFromNode));
    return Outcome();
  });
}

Outcome HandleGraphExecChildGraphNodeSetParams(Invocation& invocation) {
  return WithGraphs(invocation, [&](const GraphApi& api, GraphNeeds& needs) {
    const GraphNeeds& childs = GraphNeeds::Of(*ObjectOf(invocation, "child_graph"));
    Outcome outcome = childs.CheckMemory(invocation);
    if (outcome.ok()) outcome = RunFunction(invocation);
    if (!outcome.ok()) return outcome;
    needs.Include(childs);
    needs.NoteAll(invocation.session(), ChildOf(api, NodeOf(invocation)), /*forget=*/true);
    needs.NoteAll(invocation.session(), GraphOf(invocation, "child_graph"));
    return outcome;
  });
}

}  // namespace gpuwire::worker
