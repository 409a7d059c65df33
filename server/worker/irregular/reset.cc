// cudaDeviceReset on a healthy session, and the start of one that replaces another.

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

// Most of cuDNN's descriptors belong to no device.
bool OutlivesContext(const Object& object, std::string_view kind) {
  if (kind == "backend") return !GraphNeedsContext(object);
  return kind != "dnn" && kind != "fused_plan";
}

// The runtime's objects go with the context, but a library's handle has host memory too.
void DropObjects(Invocation& invocation) {
  SessionState& session = invocation.session();
  for (const std::shared_ptr<Object>& object :
       session.objects.CreatedOn(invocation.envelope().device)) {
    const wire::OperationSpec* destroyer = DestroyerOf(object->kind);
    const std::string_view kind = wire::HandleKindName(object->kind);
    if (destroyer != nullptr && destroyer->library == &wire::kDnnLibrary &&
        OutlivesContext(*object, kind))
      continue;
    if (kind == "blas" || kind == "dnn" || kind == "fused_plan" || kind == "event") {
      object->destroy =
          reinterpret_cast<int (*)(void*)>(session.functions[destroyer->first_function]);
    }
    session.objects.Remove(*object);
    session.exports.Withdraw(object.get());
    invocation.effects().dropped_handles.push_back(object->id);
  }
}

void DropMemory(Invocation& invocation) {
  SessionState& session = invocation.session();
  std::vector<uint64_t>& addresses = invocation.effects().dropped_allocations;
  addresses = session.memory.AddressesOn(invocation.envelope().device);
  for (const uint64_t address : addresses) Forget(session, session.memory.Remove(address));
  ForgetHeldBlocks(invocation.envelope().device);
  ForgetDeviceLimits(invocation.envelope().device);
  session.staging.Reset();
}

}  // namespace

// No other call is running.
Outcome HandleDeviceReset(Invocation& invocation) {
  SessionState& session = invocation.session();
  const cudaError_t status = session.backend.cudaDeviceSynchronize();
  if (status != cudaSuccess) return invocation.FromBackend(status);
  session.downloads.Drain();
  DropObjects(invocation);
  DropMemory(invocation);
  AnnounceContextEnd(session, current_place);
  return invocation.FromBackend(session.backend.cudaDeviceReset());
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
