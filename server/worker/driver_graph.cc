#include "server/worker/driver_graph.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "absl/strings/str_cat.h"
#include "proto/wire/c_function.h"
#include "server/worker/contexts.h"
#include "server/worker/quota.h"

namespace gpuwire::worker {
namespace {

using wire::Failure;
using wire::Role;

std::mutex graphs_mutex;

struct Registry {
  std::mutex mutex;
  std::set<GraphNeeds*> live;
};

Registry& AllNeeds() {
  static auto& registry = *new Registry;
  return registry;
}

// A graph outlives its context, but not what its nodes use.
const OnContextEnd kLose([](SessionState& /*session*/, Place place) {
  const std::scoped_lock lock(AllNeeds().mutex);
  for (GraphNeeds* needs : AllNeeds().live) needs->Lose(place);
});

bool IsOfGraphs(int kind) {
  return kind != 0 && std::string_view(wire::HandleKindName(kind)).starts_with("graph");
}

std::vector<CUgraphNode> NodesOf(const GraphApi& api, CUgraph graph) {
  size_t count = 0;
  api.cuGraphGetNodes(graph, nullptr, &count);
  std::vector<CUgraphNode> nodes(count);
  if (count != 0 && api.cuGraphGetNodes(graph, nodes.data(), &count) != CUDA_SUCCESS) return {};
  return nodes;
}

std::vector<uint64_t> AddressesOf(const GraphApi& api, CUgraphNode node, CUgraphNodeType type) {
  if (auto copy = CUDA_MEMCPY3D(); type == CU_GRAPH_NODE_TYPE_MEMCPY &&
                                   api.cuGraphMemcpyNodeGetParams(node, &copy) == CUDA_SUCCESS) {
    return worker::AddressesOf(copy);
  }
  if (CUDA_MEMSET_NODE_PARAMS fill = {};
      type == CU_GRAPH_NODE_TYPE_MEMSET &&
      api.cuGraphMemsetNodeGetParams(node, &fill) == CUDA_SUCCESS) {
    return {fill.dst};
  }
  return {};
}

// Whether a handle field must be set, or else must be null.
bool IsWanted(const Invocation& invocation, std::string_view field) {
  if (invocation.operation().Find("list") >= 0) {
    return (field == "h_node") == (invocation.number("list") > 3);
  }
  if (invocation.operation().Find("action") < 0) return true;
  const uint64_t action = invocation.number("action");
  return field == "h_graph_exec" ? action == 3 : (field == "h_graph") == (action == 1);
}

// Another thread may have destroyed a handle since Invocation::Check found it.
Outcome CheckHandles(const Invocation& invocation, GraphNeeds*& needs) {
  const wire::OperationSpec& operation = invocation.operation();
  for (int i = 0; i < static_cast<int>(operation.request_fields); ++i) {
    const wire::FieldSpec& field = operation.fields[i];
    if (!IsOfGraphs(field.kind) || field.role == Role::kCreates) continue;
    const bool many = field.role == Role::kUsesMany;
    const bool wanted = many || IsWanted(invocation, field.name);
    for (const auto& object : many ? invocation.objects(i) : std::vector{invocation.object(i)}) {
      if (wanted != (object != nullptr)) {
        return invocation.Refuse(Failure::kInvalidValue,
                                 absl::StrCat(field.name, wanted ? " is null" : " must be null"));
      }
      if (object == nullptr) continue;
      if (invocation.session().objects.Find(object->id) != object) {
        return invocation.Refuse(Failure::kInvalidHandle, "another thread has just destroyed it");
      }
      if (GraphNeeds::Of(*object).lost()) {
        return {CUDA_ERROR_CONTEXT_IS_DESTROYED, "a context of the graph's nodes has ended"};
      }
      if (needs == nullptr || IsKind(field.kind, "graph_exec")) needs = &GraphNeeds::Of(*object);
    }
  }
  return {};
}

std::unique_lock<std::mutex> LockExec(const Invocation& invocation) {
  const int field = invocation.operation().Find("h_graph_exec");
  if (field < 0 || invocation.object(field) == nullptr) return {};
  return std::unique_lock(GraphNeeds::Of(*invocation.object(field)).launching);
}

int KindNamed(std::string_view name) {
  for (const wire::OperationSpec& operation : wire::Operations()) {
    for (const wire::FieldSpec& field : operation.fields) {
      if (field.kind != 0 && IsKind(field.kind, name)) return field.kind;
    }
  }
  return 0;
}

}  // namespace

const GraphApi& Graphs(const Backend& backend) {
#define X(function) GPUWIRE_FIND(backend, function),
  static const GraphApi kApi = {GPUWIRE_GRAPH_FUNCTIONS(X)};
#undef X
  return kApi;
}

std::shared_ptr<GraphNeeds> GraphNeeds::Make() {
  std::shared_ptr<GraphNeeds> needs(new GraphNeeds, [](GraphNeeds* dead) {
    const std::unique_ptr<GraphNeeds> owner(dead);
    const std::scoped_lock lock(AllNeeds().mutex);
    AllNeeds().live.erase(dead);
  });
  const std::scoped_lock lock(AllNeeds().mutex);
  AllNeeds().live.insert(needs.get());
  return needs;
}

GraphNeeds& GraphNeeds::Of(const Object& object) {
  const Object* whole = &object;
  while (whole->is_piece) whole = whole->references.at(0).object.get();
  return *static_cast<GraphNeeds*>(whole->attachment.get());
}

void GraphNeeds::KeepObjectsOf(const Invocation& invocation) {
  const wire::OperationSpec& operation = invocation.operation();
  places_.insert(current_place);
  for (int i = 0; i < static_cast<int>(operation.request_fields); ++i) {
    const std::shared_ptr<Object>& object = invocation.object(i);
    if (object == nullptr || operation.fields[i].role != Role::kUses || IsOfGraphs(object->kind))
      continue;
    if (IsKind(object->kind, "context")) continue;
    places_.insert({object->device, object->context});
    if (object->kind != wire::kStreamKind) objects_.insert(object);
  }
}

void GraphNeeds::Include(const GraphNeeds& other) {
  if (&other == this) return;
  objects_.insert(other.objects_.begin(), other.objects_.end());
  places_.insert(other.places_.begin(), other.places_.end());
  if (other.allocates()) allocations_ = other.allocations_;
  lost_ |= other.lost_;
}

uint64_t GraphNeeds::IdOf(std::string_view kind, const void* native) const {
  const auto found = std::ranges::find_if(objects_, [&](const auto& object) {
    return object->native == native && IsKind(object->kind, kind);
  });
  return found == objects_.end() ? 0 : (*found)->id;
}

void GraphNeeds::Note(const SessionState& session, CUgraphNode node,
                      const std::vector<uint64_t>& addresses) {
  memory_.erase(node);
  for (const uint64_t address : addresses) {
    const DeviceMemory::Lease lease = session.memory.Find(address, 0);
    // What a graph allocates itself comes and goes.
    if (!lease || (allocates() && !IsOnHost(lease->kind))) continue;
    memory_[node].push_back({lease.block(), IsOnHost(lease->kind) ? 0 : address});
  }
}

void GraphNeeds::NoteAll(const SessionState& session, CUgraph graph, bool forget) {
  const GraphApi& api = Graphs(session.backend);
  ForEachNode(api, graph, [&](CUgraphNode node, CUgraphNodeType type, int /*depth*/) {
    Note(session, node, forget ? std::vector<uint64_t>() : AddressesOf(api, node, type));
  });
}

// Allocations whose lives do not overlap share addresses, and memory.
Outcome GraphNeeds::TakeOnCaptured(const Invocation& invocation, CUgraph graph) {
  const SessionState& session = invocation.session();
  const GraphApi& api = Graphs(session.backend);
  std::multimap<uint64_t, uint64_t> ends;
  std::set<uint64_t> strangers;
  ForEachNode(api, graph, [&](CUgraphNode node, CUgraphNodeType type, int /*depth*/) {
    if (CUDA_MEM_ALLOC_NODE_PARAMS allocation = {};
        type == CU_GRAPH_NODE_TYPE_MEM_ALLOC &&
        api.cuGraphMemAllocNodeGetParams(node, &allocation) == CUDA_SUCCESS) {
      ends.emplace(allocation.dptr, allocation.dptr + allocation.bytesize);
    }
    for (const uint64_t address : AddressesOf(api, node, type)) {
      unsigned memory_type = 0;
      if (address != 0 && !session.memory.Find(address, 0) &&
          api.cuPointerGetAttribute(&memory_type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) != 0) {
        strangers.insert(address);
      }
    }
  });
  uint64_t size = 0;
  for (uint64_t covered = 0; const auto& [start, end] : ends) {
    strangers.erase(strangers.lower_bound(start), strangers.lower_bound(end));
    if (end > covered) size += end - std::max(start, covered);
    covered = std::max(covered, end);
  }
  if (!strangers.empty()) {
    return {CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
            "a captured call copies a host array, which the server no longer has at a launch"};
  }
  if (!quota::Charge(Resource::kDeviceMemory, size)) {
    return invocation.Refuse(Failure::kOutOfMemory,
                             absl::StrCat("the graph allocates ", size, " bytes, more than ",
                                          quota::WhatIsLeft(Resource::kDeviceMemory)));
  }
  if (size != 0) {
    allocations_ =
        std::shared_ptr<void>(nullptr, [size, &api, device = current_place.device](void*) {
          api.cuDeviceGraphMemTrim(device);
          quota::Refund(Resource::kDeviceMemory, size);
        });
  }
  NoteAll(session, graph);
  return {};
}

Outcome GraphNeeds::CheckMemory(const Invocation& invocation, bool launches) const {
  const auto freed = [&](const Use& use) {
    return use.block.expired() &&
           !(launches && invocation.session().memory.Find(use.device_address, 0));
  };
  if (std::ranges::none_of(memory_ | std::views::values | std::views::join, freed)) return {};
  return invocation.Refuse(Failure::kInvalidValue,
                           "a node copies or fills memory that has been freed");
}

void GraphNeeds::Lose(Place place) {
  if (!places_.contains(place)) return;
  Clear();
  lost_ = true;
}

void GraphNeeds::Clear() {
  objects_.clear();
  places_.clear();
  memory_.clear();
}

Outcome WithGraphs(Invocation& invocation,
                   absl::FunctionRef<Outcome(const GraphApi& api, GraphNeeds& needs)> body) {
  const std::unique_lock exec = LockExec(invocation);
  const std::scoped_lock lock(graphs_mutex);
  GraphNeeds* needs = nullptr;
  const Outcome outcome = CheckHandles(invocation, needs);
  return outcome.ok() ? body(Graphs(invocation.session().backend), *needs) : outcome;
}

Outcome Launch(Invocation& invocation) {
  const std::unique_lock exec = LockExec(invocation);
  GraphNeeds* needs = nullptr;
  Outcome outcome = CheckHandles(invocation, needs);
  if (outcome.ok()) outcome = needs->CheckMemory(invocation, /*launches=*/true);
  return outcome.ok() ? RunFunction(invocation) : outcome;
}

Outcome Adopt(Invocation& invocation, void* native, std::shared_ptr<GraphNeeds> needs) {
  const GraphApi& api = Graphs(invocation.session().backend);
  const int field = invocation.operation().Find(Role::kCreates);
  const int kind = invocation.operation().fields[field].kind;
  const auto object = std::make_shared<Object>(kind, invocation.value(field).number, native,
                                               invocation.envelope().device);
  using Destroy = int (*)(void*);
  object->destroy = IsKind(kind, "graph") ? reinterpret_cast<Destroy>(api.cuGraphDestroy)
                                          : reinterpret_cast<Destroy>(api.cuGraphExecDestroy);
  object->attachment = std::move(needs);
  if (invocation.session().objects.Insert(object)) return {};
  return invocation.Refuse(Failure::kInvalidValue, "another thread has just taken the id");
}

uint64_t NameNode(SessionState& session, const std::shared_ptr<Object>& graph, CUgraphNode node) {
  static const int kNode = KindNamed("graph_node");
  return session.objects.InsertPiece(graph, kNode, node);
}

uint64_t FindNode(SessionState& session, const std::shared_ptr<Object>& graph, CUgraphNode node) {
  if (node == nullptr || graph == nullptr) return 0;
  const GraphApi& api = Graphs(session.backend);
  for (CUgraphNode one : NodesOf(api, static_cast<CUgraph>(graph->native))) {
    if (one == node) return NameNode(session, graph, node);
    CUgraph child = ChildOf(api, one);
    if (child == nullptr) continue;
    const std::shared_ptr<Object> owner = session.objects.Find(NameNode(session, graph, one));
    if (owner == nullptr) return 0;
    const uint64_t inner = session.objects.InsertPiece(owner, graph->kind, child);
    if (const uint64_t id = FindNode(session, session.objects.Find(inner), node)) return id;
  }
  return 0;
}

CUgraph ChildOf(const GraphApi& api, CUgraphNode node) {
  CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
  CUgraph child = nullptr;
  api.cuGraphNodeGetType(node, &type);
  if (type == CU_GRAPH_NODE_TYPE_GRAPH) api.cuGraphChildGraphNodeGetGraph(node, &child);
  return child;
}

void ForEachNode(const GraphApi& api, CUgraph graph,
                 absl::FunctionRef<void(CUgraphNode, CUgraphNodeType, int depth)> visit,
                 int depth) {
  for (CUgraphNode node : NodesOf(api, graph)) {
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    api.cuGraphNodeGetType(node, &type);
    visit(node, type, depth);
    if (CUgraph child = ChildOf(api, node)) ForEachNode(api, child, visit, depth + 1);
  }
}

std::vector<uint64_t> AddressesOf(const CUDA_MEMCPY3D& copy) {
  const auto address = [](CUmemorytype type, const void* host, uint64_t device) {
    return type == CU_MEMORYTYPE_HOST    ? wire::ToSlot(host)
           : type == CU_MEMORYTYPE_ARRAY ? 0
                                         : device;
  };
  return {address(copy.srcMemoryType, copy.srcHost, copy.srcDevice),
          address(copy.dstMemoryType, copy.dstHost, copy.dstDevice)};
}

}  // namespace gpuwire::worker
