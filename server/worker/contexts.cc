#include "server/worker/contexts.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"

namespace gpuwire::worker {
namespace {

using wire::kNoContext;
using wire::kPrimaryContext;
using wire::Role;

struct Primary {
  bool active = false;
  bool held_by_runtime = false;
  int64_t references = 0;
  std::shared_ptr<Object> handle;
};

std::mutex mutex;
std::map<int, Primary>& Primaries() {
  static auto& primaries = *new std::map<int, Primary>;
  return primaries;
}

// Goes up when a context ends, which any thread may have had current.
std::atomic<uint64_t> epoch = 1;
// The one in which `current_place` became true of this thread. Zero if it may not be.
thread_local uint64_t selected_in = 0;
// The call's context has ended, so it runs with none.
thread_local bool context_is_gone = false;

std::vector<void (*)(SessionState&, Place)>& Listeners() {
  static auto& listeners = *new std::vector<void (*)(SessionState&, Place)>;
  return listeners;
}

void HoldForRuntime(int device) {
  const std::scoped_lock lock(mutex);
  Primary& primary = Primaries()[device];
  primary.active = true;
  if (!std::exchange(primary.held_by_runtime, true)) ++primary.references;
}

Place Normal(Place place) {
  return {place.device, wire::IsPrimaryContext(place.context) ? kPrimaryContext : place.context};
}

bool IsLive(const SessionState& session, Place place) {
  if (place.context == kPrimaryContext) return true;
  if (wire::IsPrimaryContext(place.context)) return IsPrimaryActive(place.device);
  const std::shared_ptr<Object> context = session.objects.Find(place.context);
  return context != nullptr && context->kind == wire::kContextKind &&
         context->device == place.device;
}

// The call's first stream that the session has created, or what it destroys. Else null.
const Object* AnchorOf(const Invocation& invocation) {
  for (int i = 0; const wire::FieldSpec& field : invocation.operation().request()) {
    const Object* object = invocation.object(i++).get();
    if (object == nullptr || IsBeyondContexts(object->kind)) continue;
    if (object->kind == wire::kStreamKind || field.role == Role::kDestroys) return object;
  }
  return nullptr;
}

uint32_t IdOf(std::string_view name) {
  return std::ranges::find(wire::Operations(), name, &wire::OperationSpec::name)->id;
}

// The driver judges the rest. The runtime would take a primary context, and the books need one.
bool NeedsContext(const wire::OperationSpec& operation) {
  if (operation.library != &wire::kDriverLibrary || operation.bulk != nullptr) return true;
  return std::ranges::any_of(operation.fields, [](const wire::FieldSpec& field) {
    return field.role == Role::kAllocates ||
           ((field.role == Role::kCreates || field.creates) && !IsBeyondContexts(field.kind));
  });
}

Outcome Refuse(const Invocation& invocation, int status, std::string detail) {
  Outcome outcome = invocation.Refuse(wire::Failure::kExecutionFailed, std::move(detail));
  if (wire::HasCudaStatuses(*invocation.operation().library)) outcome.status = status;
  return outcome;
}

}  // namespace

OnContextEnd::OnContextEnd(void (*forget)(SessionState&, Place)) noexcept {
  Listeners().push_back(forget);
}

void AnnounceContextEnd(SessionState& session, Place place) {
  for (const auto forget : Listeners()) forget(session, place);
}

bool IsCurrent(Place place) { return selected_in == epoch && Normal(place) == current_place; }

int SelectContext(SessionState& session, Place place) {
  static const auto set_current = GPUWIRE_FIND(session.backend, cuCtxSetCurrent);
  // With none, any call of the runtime may have taken one since.
  if (IsCurrent(place) && place.context != kNoContext) return 0;
  int status = CUDA_ERROR_NOT_SUPPORTED;
  if (place.context == kPrimaryContext) {
    status = session.backend.cudaSetDevice(place.device);
  } else if (set_current != nullptr) {
    const std::shared_ptr<Object> context = session.objects.Find(place.context);
    status = set_current(context == nullptr ? nullptr : static_cast<CUcontext>(context->native));
  }
  selected_in = status == 0 ? epoch.load() : 0;
  current_place = place;
  return status;
}

Outcome EnterContext(Invocation& invocation) {
  const wire::OperationSpec& operation = invocation.operation();
  SessionState& session = invocation.session();
  static const uint32_t kRetire = IdOf("RetireAddresses");
  context_is_gone = false;
  if (operation.id == kRetire || operation.library == &wire::kNvrtcLibrary ||
      operation.device_selector >= 0 || EndsContexts(operation.id)) {
    return {};
  }
  const Place named = {invocation.envelope().device, invocation.envelope().context};
  const bool is_drivers = operation.library == &wire::kDriverLibrary;
  const bool only_asks = !is_drivers && operation.mode == wire::Mode::kRemembered;
  Place place = Normal(named);
  if (!IsLive(session, named)) place.context = only_asks ? kPrimaryContext : kNoContext;
  // A stream or a block needs no context to be current, and the worker's own events must be in the
  // stream's.
  if (place.context == kNoContext || operation.bulk != nullptr) {
    if (const Object* anchor = AnchorOf(invocation)) place = {anchor->device, anchor->context};
  }
  if (const int field = operation.Find(Role::kFrees); field >= 0 && place.context == kNoContext) {
    const DeviceMemory::Lease block = session.memory.Find(invocation.value(field).number, 0);
    if (block)
      place = {block->device, block->context == kNoContext ? kPrimaryContext : block->context};
  }
  if (place.context == kNoContext) {
    context_is_gone = named.context != kNoContext;
    if (NeedsContext(operation)) {
      return context_is_gone ? Refuse(invocation, CUDA_ERROR_CONTEXT_IS_DESTROYED,
                                      "the thread's context has been destroyed")
                             : Refuse(invocation, CUDA_ERROR_INVALID_CONTEXT,
                                      "the thread has no current context");
    }
  }
  if (const int status = SelectContext(session, place); status != 0) {
    return Refuse(
        invocation, status,
        absl::StrCat("cannot select the thread's device ", place.device, ": ",
                     session.backend.cudaGetErrorString(static_cast<cudaError_t>(status))));
  }
  if (named.context == kPrimaryContext && !only_asks) HoldForRuntime(place.device);
  return {};
}

void LeaveContext(const Invocation& invocation, int& status) {
  if (context_is_gone && status == CUDA_ERROR_INVALID_CONTEXT)
    status = CUDA_ERROR_CONTEXT_IS_DESTROYED;
  const int selector = invocation.operation().device_selector;
  if (selector < 0 || status != 0) return;
  current_place = {static_cast<int>(invocation.Number(selector))};
  selected_in = epoch;
  HoldForRuntime(current_place.device);
}

bool EndsContexts(uint32_t operation) {
  static const uint32_t kIds[] = {IdOf("DeviceReset"), IdOf("CtxDestroy"),
                                  IdOf("PrimaryCtxRelease"), IdOf("PrimaryCtxReset")};
  return std::ranges::count(kIds, operation) != 0;
}

bool IsBeyondContexts(int kind) {
  constexpr std::string_view kKinds[] = {"context",     "graph",           "graph_node",
                                         "memory_pool", "physical_memory", "program"};
  return std::ranges::count(kKinds, wire::HandleKindName(kind)) != 0;
}

std::shared_ptr<Object> PrimaryContext(SessionState& session, int device) {
  static const auto retain = GPUWIRE_FIND(session.backend, cuDevicePrimaryCtxRetain);
  const std::scoped_lock lock(mutex);
  if (const auto known = Primaries().find(device);
      known != Primaries().end() && known->second.handle != nullptr) {
    return known->second.handle;
  }
  CUcontext native = nullptr;
  if (retain == nullptr || retain(&native, device) != CUDA_SUCCESS) return nullptr;
  auto handle = std::make_shared<Object>(wire::kContextKind, wire::kFirstPrimaryContext + device,
                                         native, device);
  handle->context = kPrimaryContext;
  return Primaries()[device].handle = std::move(handle);
}

void RetainPrimary(int device) {
  const std::scoped_lock lock(mutex);
  Primaries()[device].active = true;
  ++Primaries()[device].references;
}

int ReleasePrimary(int device) {
  const std::scoped_lock lock(mutex);
  Primary& primary = Primaries()[device];
  if (primary.references == 0) return -1;
  if (--primary.references == 0) primary.held_by_runtime = false;
  return primary.references == 0 ? 0 : 1;
}

bool IsPrimaryActive(int device) {
  const std::scoped_lock lock(mutex);
  const auto known = Primaries().find(device);
  return known != Primaries().end() && known->second.active;
}

void MarkEnded(Place place) {
  ++epoch;
  const std::scoped_lock lock(mutex);
  if (place.context == kPrimaryContext) Primaries()[place.device].active = false;
}

}  // namespace gpuwire::worker
