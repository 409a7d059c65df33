// The end of a context, as in cudaDeviceReset, and the start of a session that replaces another.

#include <algorithm>
#include <memory>
#include <string_view>
#include <vector>

#include "proto/wire/protocol.h"
#include "server/worker/allocation.h"
#include "server/worker/contexts.h"
#include "server/worker/graph_node.h"

namespace gpuwire::worker {
namespace {

using wire::Role;

// The operation that destroys objects of a kind, or null.
const wire::OperationSpec* DestroyerOf(int kind) {
  for (const wire::OperationSpec& operation : wire::Operations()) {
    const int field = operation.Find(Role::kDestroys);
    if (field >= 0 && operation.fields[field].kind == kind) return &operation;
  }
  return nullptr;
}

bool IsDnns(int kind) {
  const wire::OperationSpec* destroyer = DestroyerOf(kind);
  return destroyer != nullptr && destroyer->library == &wire::kDnnLibrary;
}

// Most of cuDNN's descriptors belong to no context.
bool IsIn(const Object& object, Place place) {
  if (Place{object.device, object.context} != place || IsBeyondContexts(object.kind)) return false;
  const std::string_view kind = wire::HandleKindName(object.kind);
  if (kind == "backend") return GraphNeedsContext(object);
  return kind == "dnn" || kind == "fused_plan" || !IsDnns(object.kind);
}

// CUDA's objects go with their context, but a library's handle has host memory too. The CPU backend
// does not know what is in which context.
bool NeedsDestroying(const SessionState& session, const Object& object) {
  const std::string_view kind = wire::HandleKindName(object.kind);
  return kind == "blas" || kind == "dnn" || kind == "fused_plan" || kind == "event" ||
         (session.backend.runs_on_host() && !object.is_piece);
}

// Such as a cuBLAS handle of another context that has one of this context's streams.
bool WouldDangle(const Object& object, Place place) {
  return std::ranges::any_of(object.references, [&](const auto& entry) {
    const Object* used = entry.second.object.get();
    return used != nullptr && !IsDnns(used->kind) &&
           (IsIn(*used, place) || WouldDangle(*used, place));
  });
}

void DropObjects(Invocation& invocation, Place place) {
  SessionState& session = invocation.session();
  int devices = 0;
  session.backend.cudaGetDeviceCount(&devices);
  for (int device = 0; device < devices; ++device) {
    for (const std::shared_ptr<Object>& object : session.objects.CreatedOn(device)) {
      if (!IsIn(*object, place) && !WouldDangle(*object, place)) continue;
      const wire::OperationSpec* destroyer = DestroyerOf(object->kind);
      if (destroyer != nullptr && NeedsDestroying(session, *object)) {
        object->destroy =
            reinterpret_cast<int (*)(void*)>(session.functions[destroyer->first_function]);
      }
      session.objects.Remove(*object);
      session.exports.Withdraw(object.get());
      invocation.effects().dropped_handles.push_back(object->id);
    }
  }
}

void DropMemory(Invocation& invocation, Place place) {
  SessionState& session = invocation.session();
  for (const uint64_t address : session.memory.AddressesOn(place.device)) {
    if (session.memory.Find(address, 0)->context != place.context) continue;
    const std::shared_ptr<DeviceMemory::Block> block = session.memory.Remove(address);
    Forget(session, block);
    if (session.backend.runs_on_host() && block->pages == nullptr) {
      for (int i = 0; i < block->opens; ++i) Release(session.backend, block->kind, address);
    }
    invocation.effects().dropped_allocations.push_back(address);
  }
  session.staging.Reset();
}

}  // namespace

// No other call is running.
Outcome EndContext(Invocation& invocation, Place place) {
  SessionState& session = invocation.session();
  int status = SelectContext(session, place);
  if (status == 0) status = session.backend.cudaDeviceSynchronize();
  if (status != 0) return invocation.FromBackend(status);
  session.downloads.Drain();
  DropObjects(invocation, place);
  DropMemory(invocation, place);
  AnnounceContextEnd(session, place);
  if (place.context == wire::kPrimaryContext) {
    status = session.backend.cudaDeviceReset();
  } else {
    const std::shared_ptr<Object> context = session.objects.Find(place.context);
    session.objects.Remove(*context);
    invocation.effects().dropped_handles.push_back(context->id);
    status = GPUWIRE_FIND(session.backend, cuCtxDestroy)(static_cast<CUcontext>(context->native));
  }
  MarkEnded(place);
  return invocation.FromBackend(status);
}

// As in CUDA, it does nothing while a created context is current.
Outcome HandleDeviceReset(Invocation& invocation) {
  if (invocation.envelope().context != wire::kPrimaryContext) return {};
  return EndContext(invocation, {invocation.envelope().device});
}

Outcome HandleRetireAddresses(Invocation& invocation) {
  const uint64_t count = invocation.number("count");
  std::vector<uint64_t> addresses(count);
  std::vector<uint64_t> sizes(count);
  if (!invocation.Unpack("addresses", addresses.data(), count) ||
      !invocation.Unpack("sizes", sizes.data(), count)) {
    return invocation.Refuse(wire::Failure::kInvalidValue,
                             "an array does not have `count` elements");
  }
  constexpr uint64_t kLargest = uint64_t{1} << 42;  // It bounds the time that a fence takes.
  constexpr uint64_t kGranule = 2 * wire::kMiB;
  uint64_t fenced = 0;
  for (uint64_t i = 0; i < count; ++i) {
    if (sizes[i] > kLargest || !invocation.session().memory.Retire(addresses[i], sizes[i])) {
      return invocation.Refuse(wire::Failure::kInvalidValue,
                               "a range is too large, overlaps another, or is one too many");
    }
    const uint64_t end = (addresses[i] + sizes[i] + kGranule - 1) / kGranule * kGranule;
    Fence(std::max(addresses[i], fenced), end);
    fenced = end;
  }
  return {};
}

}  // namespace gpuwire::worker
