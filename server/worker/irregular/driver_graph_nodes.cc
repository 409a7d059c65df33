// The parameters of the nodes of the driver's graphs. Only addresses that the books know reach a
// node, and only those come back.

#include <algorithm>
#include <atomic>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "proto/wire/c_function.h"
#include "proto/wire/saturating.h"
#include "server/worker/driver_graph.h"
#include "server/worker/kernel.h"

namespace gpuwire::worker {
namespace {

using absl::StrCat;
using wire::Failure;
using wire::FromSlot;
using wire::ToSlot;

enum Action : uint8_t { kAdd = 1, kSet, kSetInExec };

std::atomic<Stops*> host_stops = nullptr;

void RunInClient(void* function) { host_stops.load()->RunFunction(ToSlot(function)); }

// After a node has been added or changed.
void Record(Invocation& invocation, GraphNeeds& needs, const std::vector<uint64_t>& addresses) {
  const SessionState& session = invocation.session();
  const std::shared_ptr<Object> node = session.objects.Find(
      invocation.number(invocation.number("action") == kAdd ? "ph_graph_node" : "h_node"));
  needs.KeepObjectsOf(invocation);
  if (node != nullptr) needs.Note(session, static_cast<CUgraphNode>(node->native), addresses);
}

// The lease keeps the memory until the node has it.
Outcome Hold(const Invocation& invocation, const char* field, uint64_t extent,
             std::vector<DeviceMemory::Lease>& leases) {
  const DeviceMemory& memory = invocation.session().memory;
  const uint64_t address = invocation.number(field);
  if (leases.emplace_back(memory.Find(address, extent))) return {};
  return invocation.Refuse(Failure::kInvalidValue,
                           StrCat(field, " ", memory.Explain(address, extent)));
}

// One side of a CUDA_MEMCPY3D.
struct Side {
  // The most that the copy may touch from its address on.
  uint64_t Extent(const CUDA_MEMCPY3D& copy) const {
    using wire::add;
    using wire::multiply;
    const auto n = [](uint64_t size) { return wire::RuleNumber(wire::Type::kUint64, size); };
    const int64_t right = add(n(x), n(copy.WidthInBytes));
    const int64_t bottom = add(n(y), std::max<int64_t>(n(copy.Height), 1));
    const int64_t last_slice = add(n(z), std::max<int64_t>(n(copy.Depth), 1) - 1);
    const int64_t last_row = add(multiply(last_slice, std::max(n(rows), bottom)), bottom - 1);
    return add(multiply(last_row, std::max(n(pitch), right)), right);
  }

  const char* name;
  CUmemorytype type;
  uint64_t x, y, z, pitch, rows;
};

template <typename Host>
Outcome ReadSide(const Invocation& invocation, const CUDA_MEMCPY3D& copy, const Side& side,
                 Host& host, CUdeviceptr& device, CUarray& array,
                 std::vector<DeviceMemory::Lease>& leases) {
  if (side.type == CU_MEMORYTYPE_ARRAY) {
    array = Native<CUarray>(invocation, StrCat(side.name, "_array"));
    return {};
  }
  const uint64_t address = invocation.number(side.name);
  if (side.type == CU_MEMORYTYPE_HOST) {
    host = FromSlot<Host>(address);
  } else {
    device = address;
  }
  return Hold(invocation, side.name, side.Extent(copy), leases);
}

std::string ValuesOf(const Kernel& kernel, const CUDA_KERNEL_NODE_PARAMS& launch) {
  std::string values(kernel.size, 0);
  for (size_t i = 0; launch.kernelParams != nullptr && i < kernel.parameters.size(); ++i) {
    std::memcpy(&values[kernel.parameters[i].offset], launch.kernelParams[i],
                kernel.parameters[i].size);
  }
  const void* packed = nullptr;
  size_t size = 0;
  for (void** option = launch.extra; option != nullptr && *option != CU_LAUNCH_PARAM_END;
       option += 2) {
    if (*option == CU_LAUNCH_PARAM_BUFFER_POINTER) packed = option[1];
    if (*option == CU_LAUNCH_PARAM_BUFFER_SIZE) size = *static_cast<const size_t*>(option[1]);
  }
  if (packed != nullptr) std::memcpy(values.data(), packed, std::min(size, values.size()));
  return values;
}

}  // namespace

Outcome ReadStruct(const Invocation& invocation, std::string_view name, void* to) {
  const int i = invocation.operation().Find(name);
  if (wire::DecodeStruct(*invocation.operation().fields[i].c_struct, invocation.value(i).bytes, to))
    return {};
  return invocation.Refuse(Failure::kInvalidValue, StrCat(name, " is malformed"));
}

void AnswerStruct(Invocation& invocation, std::string_view name, const void* from) {
  const wire::FieldSpec& field = invocation.operation().fields[invocation.operation().Find(name)];
  wire::AppendBytes(invocation.response(), field.number, wire::EncodeStruct(*field.c_struct, from));
}

Outcome PutNode(Invocation& invocation, GraphNeeds& needs, const NodeCalls& calls,
                const std::vector<uint64_t>& addresses) {
  const std::vector<void*> after = invocation.natives(invocation.operation().Find("dependencies"));
  CUgraphNode added = nullptr;
  CUresult status = CUDA_ERROR_INVALID_VALUE;
  if (const uint64_t action = invocation.number("action"); action == kAdd) {
    status = calls.add(&added, Native<CUgraph>(invocation, "h_graph"),
                       reinterpret_cast<const CUgraphNode*>(after.data()), after.size());
  } else if (action == kSet) {
    status = calls.set(NodeOf(invocation));
  } else if (action == kSetInExec) {
    status = calls.set_in_exec(Native<CUgraphExec>(invocation, "h_graph_exec"), NodeOf(invocation));
  }
  if (status != CUDA_SUCCESS) return invocation.FromBackend(status);
  if (added != nullptr) {
    const uint64_t id = NameNode(invocation.session(), ObjectOf(invocation, "h_graph"), added);
    invocation.value(invocation.operation().Find("ph_graph_node")).number = id;
    invocation.Answer("ph_graph_node", id);
  }
  Record(invocation, needs, addresses);
  return {};
}

Outcome ReadHostNode(Invocation& invocation, CUDA_HOST_NODE_PARAMS& host) {
  if (invocation.number("callee") == 0) {
    return invocation.Refuse(Failure::kInvalidValue, "callee is zero");
  }
  host_stops = &invocation.session().stops;
  host = {RunInClient, FromSlot<void*>(invocation.number("callee"))};
  return {};
}

Outcome HandleGraphPutEventNode(Invocation& invocation) {
  return WithGraphs(invocation, [&](const GraphApi& /*api*/, GraphNeeds& needs) {
    Outcome outcome = ObjectOf(invocation, "event") == nullptr
                          ? invocation.Refuse(Failure::kInvalidValue, "event is null")
                          : RunFunction(invocation);
    if (outcome.ok()) Record(invocation, needs, {});
    return outcome;
  });
}

Outcome HandleGraphGetEventNode(Invocation& invocation) {
  return WithGraphs(invocation, [&](const GraphApi& api, GraphNeeds& needs) {
    const auto get = invocation.number("waits") != 0 ? api.cuGraphEventWaitNodeGetEvent
                                                     : api.cuGraphEventRecordNodeGetEvent;
    CUevent event = nullptr;
    const CUresult status = get(NodeOf(invocation), &event);
    invocation.Answer("event", needs.IdOf("event", event));
    return invocation.FromBackend(status);
  });
}

Outcome HandleGraphPutMemsetNode(Invocation& invocation) {
  return WithGraphs(invocation, [&](const GraphApi& /*api*/, GraphNeeds& needs) {
    const wire::OperationSpec& operation = invocation.operation();
    const uint64_t extent =
        wire::EvaluateSize(operation.fields[operation.Find("dst")].size, invocation);
    std::vector<DeviceMemory::Lease> leases;
    Outcome outcome = Hold(invocation, "dst", extent, leases);
    if (outcome.ok()) outcome = RunFunction(invocation);
    if (outcome.ok()) Record(invocation, needs, {invocation.number("dst")});
    return outcome;
  });
}

Outcome HandleGraphPutMemcpyNode(Invocation& invocation) {
  return WithGraphs(invocation, [&](const GraphApi& api, GraphNeeds& needs) {
    auto c = CUDA_MEMCPY3D();
    std::vector<DeviceMemory::Lease> leases;
    Outcome outcome = ReadStruct(invocation, "box", &c);
    if (outcome.ok()) {
      outcome =
          ReadSide(invocation, c,
                   {"src", c.srcMemoryType, c.srcXInBytes, c.srcY, c.srcZ, c.srcPitch, c.srcHeight},
                   c.srcHost, c.srcDevice, c.srcArray, leases);
    }
    if (outcome.ok()) {
      outcome =
          ReadSide(invocation, c,
                   {"dst", c.dstMemoryType, c.dstXInBytes, c.dstY, c.dstZ, c.dstPitch, c.dstHeight},
                   c.dstHost, c.dstDevice, c.dstArray, leases);
    }
    if (!outcome.ok()) return outcome;
    auto* const context = Native<CUcontext>(invocation, "ctx");
    return PutNode(
        invocation, needs,
        {[&](auto... place) { return api.cuGraphAddMemcpyNode(place..., &c, context); },
         [&](auto node) { return api.cuGraphMemcpyNodeSetParams(node, &c); },
         [&](auto... node) { return api.cuGraphExecMemcpyNodeSetParams(node..., &c, context); }},
        AddressesOf(c));
  });
}

Outcome HandleGraphGetMemcpyNode(Invocation& invocation) {
  return WithGraphs(invocation, [&](const GraphApi& api, GraphNeeds& needs) {
    auto copy = CUDA_MEMCPY3D();
    const CUresult status = api.cuGraphMemcpyNodeGetParams(NodeOf(invocation), &copy);
    const std::vector<uint64_t> addresses = AddressesOf(copy);
    const auto answer = [&](const char* side, uint64_t address, CUarray array) {
      invocation.Answer(side, invocation.session().memory.Find(address, 0) ? address : 0);
      invocation.Answer(StrCat(side, "_array"), needs.IdOf("array", array));
    };
    AnswerStruct(invocation, "box", &copy);
    answer("src", addresses[0], copy.srcArray);
    answer("dst", addresses[1], copy.dstArray);
    return invocation.FromBackend(status);
  });
}

Outcome HandleGraphPutKernelNode(Invocation& invocation) {
  return WithGraphs(invocation, [&](const GraphApi& api, GraphNeeds& needs) {
    const auto bytes = [&](const char* field) {
      return invocation.value(invocation.operation().Find(field)).bytes;
    };
    const Object* function = ObjectOf(invocation, "f").get();
    if (function == nullptr) return invocation.Refuse(Failure::kInvalidValue, "f is null");
    CUDA_KERNEL_NODE_PARAMS k = {};
    KernelArguments arguments;
    Outcome outcome = ReadStruct(invocation, "grid", &k);
    if (outcome.ok())
      outcome = arguments.Bind(invocation, function, bytes("kernel_params"), bytes("extra"));
    if (!outcome.ok()) return outcome;
    k.func = static_cast<CUfunction>(function->native);
    k.kernelParams = arguments.kernel_params();
    k.extra = arguments.extra();
    return PutNode(invocation, needs,
                   {[&](auto... place) { return api.cuGraphAddKernelNode(place..., &k); },
                    [&](auto node) { return api.cuGraphKernelNodeSetParams(node, &k); },
                    [&](auto... node) { return api.cuGraphExecKernelNodeSetParams(node..., &k); }});
  });
}

Outcome HandleGraphGetKernelNode(Invocation& invocation) {
  return WithGraphs(invocation, [&](const GraphApi& api, GraphNeeds& needs) {
    CUDA_KERNEL_NODE_PARAMS launch = {};
    const CUresult status = api.cuGraphKernelNodeGetParams(NodeOf(invocation), &launch);
    if (status != CUDA_SUCCESS) return invocation.FromBackend(status);
    const std::shared_ptr<Object> function =
        invocation.session().objects.Find(needs.IdOf("function", launch.func));
    invocation.Answer("f", function == nullptr ? 0 : function->id);
    AnswerStruct(invocation, "grid", &launch);
    if (const Kernel* kernel = Kernel::Of(function.get())) {
      wire::AppendBytes(invocation.response(), invocation.operation().fields.back().number,
                        ValuesOf(*kernel, launch));
    }
    return Outcome();
  });
}

// The other attributes have pointers in their first bytes, or more bytes than travel.
Outcome HandleGraphKernelNodeSetAttribute(Invocation& invocation) {
  return WithGraphs(invocation, [&](const GraphApi& /*api*/, GraphNeeds& /*needs*/) {
    switch (invocation.number("attr")) {
      case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW:
      case CU_LAUNCH_ATTRIBUTE_COOPERATIVE:
      case CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE:
      case CU_LAUNCH_ATTRIBUTE_PRIORITY:
      case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP:
      case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN:
      case CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
        return RunFunction(invocation);
      default:
        return invocation.Refuse(Failure::kInvalidValue,
                                 "attr is neither the access policy window nor a single number");
    }
  });
}

Outcome HandleGraphKernelNodeGetAttribute(Invocation& invocation) {
  return HandleGraphKernelNodeSetAttribute(invocation);
}

Outcome HandleGraphPutHostNode(Invocation& invocation) {
  return WithGraphs(invocation, [&](const GraphApi& api, GraphNeeds& needs) {
    CUDA_HOST_NODE_PARAMS host = {};
    if (Outcome outcome = ReadHostNode(invocation, host); !outcome.ok()) return outcome;
    return PutNode(
        invocation, needs,
        {[&](auto... place) { return api.cuGraphAddHostNode(place..., &host); },
         [&](auto node) { return api.cuGraphHostNodeSetParams(node, &host); },
         [&](auto... node) { return api.cuGraphExecHostNodeSetParams(node..., &host); }});
  });
}

Outcome HandleGraphGetHostNode(Invocation& invocation) {
  return WithGraphs(invocation, [&](const GraphApi& api, GraphNeeds& /*needs*/) {
    CUDA_HOST_NODE_PARAMS host = {};
    const CUresult status = api.cuGraphHostNodeGetParams(NodeOf(invocation), &host);
    invocation.Answer("callee", host.fn == RunInClient ? ToSlot(host.userData) : 0);
    return invocation.FromBackend(status);
  });
}

}  // namespace gpuwire::worker
