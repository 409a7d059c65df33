// Memory and events that several sessions use.

#include <bit>
#include <memory>
#include <optional>

#include "proto/wire/c_function.h"
#include "server/worker/allocation.h"

namespace gpuwire::worker {
namespace {

using wire::Failure;
using Native = decltype(Exports::Entry::native);

Outcome Publish(Invocation& invocation, const void* owner, const Exports::Entry& entry) {
  const std::optional<Exports::Handle> handle = invocation.session().exports.Publish(owner, entry);
  if (!handle) return invocation.Refuse(Failure::kOutOfMemory, "too many IPC handles are live");
  const wire::FieldSpec& field = invocation.operation().response()[0];
  wire::AppendArray(invocation.response(), field.number, field.type, handle->data(),
                    handle->size());
  return {};
}

std::optional<Exports::Entry> Find(Invocation& invocation) {
  Exports::Handle handle = {};
  if (!invocation.Unpack("handle", handle.data(), handle.size())) return std::nullopt;
  return invocation.session().exports.Find(handle);
}

Outcome RefuseHandle(const Invocation& invocation) {
  return invocation.Refuse(
      Failure::kInvalidValue,
      "the handle is not from this server, is of the other kind, or names what "
      "its session has freed or destroyed");
}

}  // namespace

Outcome HandleIpcGetMemHandle(Invocation& invocation) {
  const SessionState& session = invocation.session();
  const DeviceMemory::Lease lease = session.memory.Find(invocation.number("dev_ptr"), 0);
  if (!lease || lease->kind != MemoryKind::kDevice) {
    return invocation.Refuse(Failure::kInvalidValue,
                             "dev_ptr is not from this session's cudaMalloc");
  }
  cudaIpcMemHandle_t native = {};
  const cudaError_t status =
      session.backend.cudaIpcGetMemHandle(&native, wire::FromSlot<void*>(lease->address));
  if (status != cudaSuccess) return invocation.FromBackend(status);
  return Publish(invocation, lease.block().get(), {lease->size, std::bit_cast<Native>(native)});
}

Outcome HandleIpcOpenMemHandle(Invocation& invocation) {
  const std::optional<Exports::Entry> entry = Find(invocation);
  if (!entry || entry->size == 0) return RefuseHandle(invocation);
  Outcome outcome = Allocate(invocation, MemoryKind::kImported, [&](Range& range) {
    void* memory = nullptr;
    const cudaError_t status = invocation.session().backend.cudaIpcOpenMemHandle(
        &memory, std::bit_cast<cudaIpcMemHandle_t>(entry->native), invocation.number("flags"));
    range = {wire::ToSlot(memory), entry->size};
    return invocation.FromBackend(status);
  });
  invocation.Answer("dev_ptr", invocation.number("dev_ptr"));
  return outcome;
}

Outcome HandleIpcCloseMemHandle(Invocation& invocation) {
  const SessionState& session = invocation.session();
  const uint64_t address = invocation.number("dev_ptr");
  return Free(invocation, [&](const DeviceMemory::Block& block) {
    if (block.kind != MemoryKind::kImported) {
      return invocation.Refuse(Failure::kInvalidValue, "dev_ptr is not from cudaIpcOpenMemHandle");
    }
    return invocation.FromBackend(Release(session.backend, MemoryKind::kImported, address));
  });
}

Outcome HandleIpcGetEventHandle(Invocation& invocation) {
  const int field = invocation.operation().Find("event");
  cudaIpcEventHandle_t native = {};
  const cudaError_t status = invocation.session().backend.cudaIpcGetEventHandle(
      &native, static_cast<cudaEvent_t>(invocation.native(field)));
  if (status != cudaSuccess) return invocation.FromBackend(status);
  invocation.effects().dropped_handles.push_back(invocation.number("event"));
  return Publish(invocation, invocation.object(field).get(), {0, std::bit_cast<Native>(native)});
}

Outcome HandleIpcOpenEventHandle(Invocation& invocation) {
  const std::optional<Exports::Entry> entry = Find(invocation);
  if (!entry || entry->size != 0) return RefuseHandle(invocation);
  cudaEvent_t event = nullptr;
  const cudaError_t status = invocation.session().backend.cudaIpcOpenEventHandle(
      &event, std::bit_cast<cudaIpcEventHandle_t>(entry->native));
  if (status != cudaSuccess) return invocation.FromBackend(status);
  invocation.effects().dropped_handles.push_back(invocation.number("event"));
  invocation.session().objects.Insert(
      std::make_shared<Object>(invocation.operation().fields[0].kind, invocation.number("event"),
                               event, invocation.envelope().device));
  return {};
}

}  // namespace gpuwire::worker
