#include "server/worker/executor.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "gpuwire/v1/session.pb.h"
#include "server/log.h"
#include "server/worker/lifeline.h"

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

void Executor::Execute(uint64_t sequence, const v1::Call& call) {
  const wire::OperationSpec& operation = OperationOf(call);
  const bool waits = call.delivery() == v1::DELIVERY_WAITING;
  v1::RunResponse response;
  v1::Reply* reply = waits || call.chunked() ? response.add_replies() : nullptr;

  Outcome outcome;
  const char* function = nullptr;
  if (std::optional<DeferredFailures::Report> report =
          waits ? failures_.Take(call.thread(), call.failures_seen(), operation) : std::nullopt) {
    outcome = std::move(report->outcome);
    if (sticky_error_ != 0 && operation.library == &wire::kRuntimeLibrary) {
      outcome.status = sticky_error_;
    }
    reply->set_deferred(true);
    reply->set_failures_seen(report->seen);
    reply->set_device(call.device());
  } else {
    Invocation invocation(session_, operation,
                          {.sequence = sequence,
                           .chunked = call.chunked(),
                           .eager_bytes = call.eager_bytes(),
                           .wants_extents = waits && operation.has_shape()});
    outcome = Run(call, invocation, reply);
    function = invocation.name();
  }
  if (call.chunked()) session_.transfers.Close(sequence);

  if (!waits && !outcome.ok()) {
    LogWarning(absl::StrCat(function, " failed after it had returned: ",
                            operation.library->status_name(outcome.status), " ", outcome.detail));
    failures_.Record(call.thread(), *operation.library, function, outcome);
    v1::DeferredFailure& failure = *response.add_failures();
    failure.set_call(sequence);
    failure.set_poisoned(sticky_error_ != 0);
    Describe(outcome, *failure.mutable_status());
  }
  if (reply != nullptr) {
    reply->set_call(sequence);
    reply->set_poisoned(sticky_error_ != 0);
    if (!outcome.ok()) Describe(outcome, *reply->mutable_status());
  }
  if (reply != nullptr || !outcome.ok()) responder_.Send(response);
}

Outcome Executor::Run(const v1::Call& call, Invocation& invocation, v1::Reply* reply) {
  int device = call.device();
  Outcome outcome = invocation.Check(call.request());
  if (outcome.ok()) {
    const auto run = [&] { outcome = RunOnThisThread(device, invocation); };
    if (!invocation.uses_per_thread_stream()) {
      run();
    } else if (!own_threads_.Run(call.thread(), run)) {
      outcome = invocation.Refuse(Failure::kOutOfMemory, "too many threads use per-thread streams");
    }
  }
  if (reply == nullptr) return outcome;
  reply->set_device(device);
  if (!outcome.ok()) return outcome;
  reply->set_response(std::move(invocation.response()));
  if (invocation.envelope().wants_extents) {
    reply->mutable_extents()->Assign(invocation.extents().begin(), invocation.extents().end());
  }
  return outcome;
}

Outcome Executor::RunOnThisThread(int& device, Invocation& invocation) {
  // CUDA's own default. Selecting a device creates its context, so that is done only when needed.
  thread_local int current_device = 0;
  const wire::OperationSpec& operation = invocation.operation();
  const std::span<const wire::FieldSpec> request = operation.request();
  const auto selector = std::ranges::find(request, true, &wire::FieldSpec::selects_device);

  Outcome outcome;
  if (selector == request.end() && device != current_device) {
    if (const cudaError_t status = session_.backend.cudaSetDevice(device); status != cudaSuccess) {
      LookForStickyError(wire::kRuntimeLibrary, status);
      outcome = invocation.Refuse(Failure::kExecutionFailed,
                                  absl::StrCat("cannot select the thread's device ", device, ": ",
                                               session_.backend.cudaGetErrorString(status)));
      if (operation.library == &wire::kRuntimeLibrary) outcome.status = status;
      return outcome;
    }
    current_device = device;
  }
  outcome = invocation.Run();
  if (!outcome.ok()) {
    LookForStickyError(*operation.library, outcome.status);
  } else if (selector != request.end()) {
    device = static_cast<int>(invocation.Number(static_cast<int>(selector - request.begin())));
    current_device = device;
  }
  return outcome;
}

void Executor::LookForStickyError(const wire::LibrarySpec& library, int status) {
  // The libraries have no status for it, so after one that might hide it the runtime is asked.
  if (&library != &wire::kRuntimeLibrary) {
    const bool harmless = status == library.Status(Failure::kInvalidValue) ||
                          status == library.Status(Failure::kNotSupported);
    status = harmless ? cudaSuccess : session_.backend.cudaStreamQuery(nullptr);
  }
  // The last error belongs to the client's thread, not to this one.
  session_.backend.cudaGetLastError();
  session_.backend.TakeFailureReason();
  if (IsSticky(status) && sticky_error_.exchange(status) == 0) {
    LogError(absl::StrCat("the device has faulted: ", wire::kRuntimeLibrary.status_name(status)));
  }
}

}  // namespace gpuwire::worker
