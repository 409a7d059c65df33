#include "server/worker/executor.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "gpuwire/v1/session.pb.h"
#include "server/log.h"
#include "server/worker/calls.h"
#include "server/worker/capture.h"
#include "server/worker/contexts.h"
#include "server/worker/library_log.h"
#include "server/worker/lifeline.h"
#include "server/worker/meter.h"
#include "server/worker/pools.h"

namespace gpuwire::worker {
namespace {

using wire::Failure;

// The errors after which a CUDA process is of no more use.
bool IsSticky(int status) {
  constexpr int kSticky[] = {
      cudaErrorECCUncorrectable,    cudaErrorNvlinkUncorrectable, cudaErrorContained,
      cudaErrorIllegalAddress,      cudaErrorLaunchTimeout,       cudaErrorAssert,
      cudaErrorHardwareStackError,  cudaErrorIllegalInstruction,  cudaErrorMisalignedAddress,
      cudaErrorInvalidAddressSpace, cudaErrorInvalidPc,           cudaErrorLaunchFailure,
      cudaErrorTensorMemoryLeak,    cudaErrorExternalDevice};
  return std::ranges::count(kSticky, status) != 0;
}

// Whether it can make a call fail checks that it has passed.
bool Upsets(const wire::OperationSpec& operation) {
  using wire::Role;
  constexpr uint32_t kRoles =
      RoleBit(Role::kChanges) | RoleBit(Role::kDestroys) | RoleBit(Role::kFrees);
  return (operation.roles & kRoles) != 0 ||
         (kCalls[operation.first_function].irregular != nullptr && !OnlyQueuesWork(operation));
}

void Describe(const Outcome& outcome, v1::CallStatus& status) {
  status.set_code(outcome.status);
  status.set_detail(outcome.detail);
}

const wire::OperationSpec& OperationOf(const v1::Call& call) {
  const wire::OperationSpec* operation = wire::FindOperation(call.operation());
  if (operation == nullptr) {
    ProtocolError(absl::StrCat("this server has no operation ", call.operation(),
                               "; is the client newer than the server?"));
  }
  return *operation;
}

}  // namespace

void Executor::Announce(const v1::Call& call) {
  if (call.window() > (session_.same_host == nullptr ? 0 : wire::kWindows)) {
    ProtocolError("a call names a window that the session does not have");
  }
  session_.shared.AwaitDifferences(call.differences());
  if (Upsets(OperationOf(call))) ready_calls_.BeginUpset();
}

bool Executor::RunsAlone(const v1::Call& call) { return EndsContexts(call.operation()); }

void Executor::Execute(uint64_t sequence, const v1::Call& call) {
  const wire::OperationSpec& operation = OperationOf(call);
  const bool waits = call.delivery() == v1::DELIVERY_WAITING;
  const bool reads_back = waits && call.mirror() == 0 && ReadsBack(operation, call.request());
  const uint64_t start = waits ? meter::Now() : 0;
  Ending ending = {.device = call.device()};
  if (std::optional<DeferredFailures::Report> report =
          waits ? failures_.Take(call.thread(), call.failures_seen(), operation, reads_back)
                : std::nullopt) {
    ending.outcome = std::move(report->outcome);
    ending.failures_seen = report->seen;
    if (sticky_error_ != 0 && wire::HasCudaStatuses(*operation.library)) {
      ending.outcome.status = sticky_error_;
    }
  } else {
    Run(sequence, call, operation, ending);
    if (reads_back && ending.outcome.ok()) {
      session_.downloads.SendComplete();
      pools::Settle(session_);
      ending.synchronized = session_.shared.WriteBack();
    }
  }
  if (Upsets(operation)) ready_calls_.EndUpset();
  if (call.chunked()) session_.transfers.Close(sequence);
  if (waits) meter::CountRunTime(meter::Now() - start);
  if (!ending.outcome.ok() && !ending.failures_seen) {
    meter::CountFailure(operation.id, ending.outcome.status, /*deferred=*/!waits);
  }
  if (waits || call.chunked() || !ending.outcome.ok()) Respond(sequence, call, ending);
}

void Executor::Run(uint64_t sequence, const v1::Call& call, const wire::OperationSpec& operation,
                   Ending& ending) {
  const bool waits = call.delivery() == v1::DELIVERY_WAITING;
  const ReadyCalls::Key key = {call.operation(), {call.device(), call.context()}, call.request()};
  ReadyCalls::Entry* ready =
      call.delivery() == v1::DELIVERY_PIPELINED && OnlyQueuesWork(operation) && !AnyCapture()
          ? ready_calls_.PlaceOf(key)
          : nullptr;
  if (ready != nullptr) {
    if (ready_calls_.Adapt(*ready, key) && Repeat(call, ready->call, ending)) return;
    ready->era = 0;
  }
  Invocation invocation(session_, operation,
                        {.sequence = sequence,
                         .device = call.device(),
                         .context = call.context(),
                         .chunked = call.chunked(),
                         .eager_bytes = call.eager_bytes(),
                         .window = call.window(),
                         .mirror = call.mirror(),
                         .stop = call.stop(),
                         .wants_extents = waits && (operation.has_shape() || call.mirror() != 0),
                         .bound = ready == nullptr ? nullptr : &ready->call});
  Outcome& outcome = ending.outcome = invocation.Check(call.request());
  if (outcome.ok()) {
    const auto run = [&] {
      outcome = RunOnThisThread(ending.device, invocation);
      if (AnyCapture()) NoteCallInCapture(invocation);
    };
    if (!invocation.uses_per_thread_stream() && !SetsCaptureState(operation) &&
        !(AnyCapture() && own_threads_.Has(call.thread()))) {
      run();
      if (ready != nullptr && outcome.ok()) ready_calls_.Keep(*ready, key);
    } else if (!own_threads_.Run(call.thread(), run)) {
      outcome = invocation.Refuse(Failure::kOutOfMemory,
                                  "too many threads use per-thread streams or captures");
    }
  }
  if (outcome.ok() || operation.Find(wire::Role::kOverwrites) >= 0) {
    ending.response = std::move(invocation.response());
  }
  if (outcome.ok() && waits) {
    ending.effects = std::move(invocation.effects());
    if (invocation.envelope().wants_extents) {
      ending.extents.assign(invocation.extents().begin(), invocation.extents().end());
    }
  } else if (!outcome.ok() && !waits) {
    Defer(call, invocation.name(), outcome);
  }
}

bool Executor::Repeat(const v1::Call& call, const BoundCall& bound, Ending& ending) {
  uint64_t status = 0;
  if (!IsCurrent({call.device(), call.context()}) ||
      !kCalls[bound.function].call(session_.functions[bound.function], bound.arguments.data(),
                                   &status)) {
    return false;
  }
  if (status == 0) return true;
  ending.outcome = {static_cast<int>(status), session_.backend.TakeFailureReason()};
  LookForStickyError(*OperationOf(call).library, ending.outcome.status);
  Defer(call, wire::Functions()[bound.function].name, ending.outcome);
  return true;
}

void Executor::Defer(const v1::Call& call, const char* function, const Outcome& outcome) {
  const wire::LibrarySpec& library = *OperationOf(call).library;
  LogWarning(absl::StrCat(function, " failed after it had returned: ",
                          library.status_name(outcome.status), " ", outcome.detail));
  failures_.Record(call.thread(), library, function, outcome);
}

void Executor::Respond(uint64_t sequence, const v1::Call& call, Ending& ending) {
  const bool waits = call.delivery() == v1::DELIVERY_WAITING;
  v1::RunResponse response;
  if (!waits && !ending.outcome.ok()) {
    v1::DeferredFailure& failure = *response.add_failures();
    failure.set_call(sequence);
    failure.set_poisoned(sticky_error_ != 0);
    Describe(ending.outcome, *failure.mutable_status());
  }
  if (waits || call.chunked()) {
    v1::Reply& reply = *response.add_replies();
    reply.set_call(sequence);
    if (!ending.outcome.ok()) Describe(ending.outcome, *reply.mutable_status());
    reply.set_response(std::move(ending.response));
    reply.mutable_extents()->Assign(ending.extents.begin(), ending.extents.end());
    reply.set_deferred(ending.failures_seen.has_value());
    reply.set_failures_seen(ending.failures_seen.value_or(0));
    reply.set_poisoned(sticky_error_ != 0);
    reply.set_capture_changes(CaptureChanges());
    reply.set_device(ending.device);
    const Effects& effects = ending.effects;
    reply.set_allocated_bytes(effects.allocated_bytes);
    reply.set_file_offset(effects.file_offset);
    reply.set_synchronized(ending.synchronized);
    reply.mutable_dropped_handles()->Assign(effects.dropped_handles.begin(),
                                            effects.dropped_handles.end());
    reply.mutable_dropped_allocations()->Assign(effects.dropped_allocations.begin(),
                                                effects.dropped_allocations.end());
  }
  responder_.Send(response);
}

Outcome Executor::RunOnThisThread(int& device, Invocation& invocation) {
  const wire::OperationSpec& operation = invocation.operation();
  Outcome outcome = EnterContext(invocation);
  if (!outcome.ok()) {
    LookForStickyError(*operation.library, outcome.status);
    return outcome;
  }
  LogCall(invocation);
  outcome = invocation.Run();
  LeaveContext(invocation, outcome.status);
  if (!outcome.ok()) {
    LookForStickyError(*operation.library, outcome.status);
  } else if (operation.device_selector >= 0) {
    device = current_place.device;
  }
  return outcome;
}

void Executor::LookForStickyError(const wire::LibrarySpec& library, int status) {
  if (&library == &wire::kNvrtcLibrary) return;
  // The libraries have no status for it, so after one that might hide it the runtime is asked.
  if (!wire::HasCudaStatuses(library)) {
    const bool harmless = status == library.Status(Failure::kInvalidValue) ||
                          status == library.Status(Failure::kNotSupported);
    // The question would break a capture, so then the next synchronise has to find it.
    status = harmless || AnyCapture() ? cudaSuccess : session_.backend.cudaStreamQuery(nullptr);
  }
  // The last error belongs to the client's thread, not to this one.
  session_.backend.cudaGetLastError();
  session_.backend.TakeFailureReason();
  if (IsSticky(status) && sticky_error_.exchange(status) == 0) {
    LogError(absl::StrCat("the device has faulted: ", wire::kRuntimeLibrary.status_name(status)));
  }
}

}  // namespace gpuwire::worker
