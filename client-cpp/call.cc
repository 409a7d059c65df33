#include "client-cpp/call.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "client-cpp/call_link.h"
#include "client-cpp/chunk_link.h"
#include "client-cpp/contexts.h"
#include "client-cpp/host_side.h"
#include "client-cpp/response.h"
#include "client-cpp/wait_report.h"
#include "client-cpp/window_copy.h"
#include "client_helpers.h"
#include "proto/wire/c_function.h"

namespace gpuwire::client {
namespace {

using wire::Failure;
using wire::Role;

void Raise(std::atomic<uint64_t>& highest, uint64_t number) {
  uint64_t old = highest;
  while (old < number && !highest.compare_exchange_weak(old, number)) {
  }
}

class OneCall {
 public:
  OneCall(const Caller& caller, Request& request, Extras& extras)
      : connection_(caller.connection),
        link_(connection_.calls()),
        mirror_(connection_.mirror),
        thread_id_(caller.thread),
        thread_(caller.state),
        request_(request),
        operation_(request.operation()),
        extras_(extras),
        host_side_(caller, request) {
    call_.set_context(ContextOfCall(caller, operation_));
  }

  Outcome Run() {
    std::unique_lock lock(mirror_.mutex);
    Outcome outcome = request_.Describe(mirror_, thread_.device, call_.context());
    if (!outcome.ok()) return outcome;
    if (!extras_.callback && mirror_.regions.empty() && connection_.stops().empty()) {
      return Send(std::move(lock));
    }
    lock.unlock();
    outcome = host_side_.Plan(std::move(extras_.callback));
    return host_side_.Finish(outcome.ok() ? Send(std::unique_lock(mirror_.mutex)) : outcome);
  }

 private:
  bool GoesByShape() const {
    return (operation_.has_shape() || host_side_.mirror() != 0) && !request_.shape().empty() &&
           connection_.trusts_shapes();
  }

  Outcome Send(std::unique_lock<std::mutex> lock) {
    const int device = thread_.device;
    if (GoesByShape()) {
      known_ = mirror_.shapes.Find(request_.shape());
      if (known_ != nullptr && !request_.Fits(mirror_, known_->extents)) known_ = nullptr;
    }
    if (known_ != nullptr) request_.ApplySuccess(mirror_, thread_.device);
    overruns_ = known_ == nullptr && request_.OverrunsDevice(mirror_);
    lock.unlock();
    if (known_ != nullptr && operation_.mode == wire::Mode::kRemembered) {
      return Store(known_->response);
    }

    const v1::Limits& limits = link_.welcome().limits();
    const std::optional<wire::Rows>& rows = request_.rows();
    // A count that is too large for the device is likely too large for the host too, so such an
    // upload reads nothing until the worker asks for it.
    chunked_ = rows && host_side_.mirror() == 0 &&
               rows->packed_size() > (overruns_ ? 0 : limits.inline_bytes());
    call_.set_operation(operation_.id);
    call_.set_request(request_.Encode(BytesTravelApart()));
    call_.set_thread(thread_id_);
    call_.set_device(device);
    call_.set_chunked(chunked_);
    if (call_.request().size() > limits.max_request_bytes()) {
      return Fail(Failure::kInvalidValue,
                  absl::StrCat("the request has ", call_.request().size(),
                               " bytes, and the server's limit is ", limits.max_request_bytes()));
    }
    call_.set_mirror(host_side_.mirror());
    call_.set_stop(host_side_.stop());
    call_.set_differences(host_side_.SendDifferences(known_ ? &known_->extents : nullptr));
    if (known_ == nullptr) return Wait();
    return chunked_ ? Stream() : Pipeline();
  }

  bool BytesTravelApart() const { return chunked_ || host_side_.mirror() != 0; }

  Outcome Fail(Failure failure, std::string detail) const {
    return {operation_.library->Status(failure), std::move(detail)};
  }

  Outcome Lost() const {
    Outcome outcome = Fail(Failure::kSessionLost, "the session is lost: " + link_.loss_reason());
    outcome.logged = true;
    return outcome;
  }

  Outcome Store(std::string_view response) {
    if (StoreResponse(request_, response, BytesTravelApart(), extras_.returned)) return {};
    return Fail(Failure::kExecutionFailed, "the server's response is malformed");
  }

  Ticket MakeTicket() {
    return {&request_.function(), std::move(known_), request_.targets(), host_side_.stop()};
  }

  char* host() const { return wire::FromSlot<char*>(request_.slot(operation_.bulk->field)); }

  Outcome Pipeline() {
    call_.set_delivery(v1::DELIVERY_PIPELINED);
    const Outcome stored = request_.targets().empty() ? Outcome() : Store(known_->response);
    return link_.Issue(std::move(call_), MakeTicket(), nullptr) != 0 ? stored : Lost();
  }

  Outcome Stream() {
    call_.set_delivery(v1::DELIVERY_STREAMED);
    v1::Call notice;
    notice.set_delivery(v1::DELIVERY_PIPELINED);
    const auto exchange = std::make_shared<Exchange>();
    const std::optional<uint64_t> windowed = IssueThroughWindow(exchange, *request_.rows());
    notice.set_returned(windowed ? *windowed : IssueUpload(exchange, *request_.rows()));
    const bool sent = notice.returned() != 0 && link_.Issue(std::move(notice), {}, nullptr) != 0;
    return sent ? Outcome() : Lost();
  }

  Outcome Wait() {
    const TimedWait timed(/*avoidable=*/GoesByShape());
    call_.set_delivery(v1::DELIVERY_WAITING);
    call_.set_failures_seen(thread_.failures_seen);
    // Forgotten first: another thread may be given the same address before the reply is here.
    const int field = operation_.Find(Role::kFrees);
    const Forgotten freed = field < 0 ? Forgotten() : Forget(request_.slot(field));
    const auto exchange = std::make_shared<Exchange>();
    const v1::Reply* reply = AwaitReply(exchange);
    const Outcome outcome = reply == nullptr ? Lost() : Settle(*reply);
    if (freed.allocation != nullptr && (!outcome.ok() || reply->allocated_bytes() != 0)) {
      if (freed.region != nullptr) mirror_.regions.Add(freed.region);
      const std::scoped_lock lock(mirror_.mutex);
      mirror_.allocations.Insert(freed.allocation);
    }
    return outcome;
  }

  struct Forgotten {
    std::shared_ptr<HostRegion> region;
    std::shared_ptr<Allocation> allocation;
  };

  Forgotten Forget(uint64_t address) {
    std::shared_ptr<HostRegion> region = mirror_.regions.Remove(address);
    const std::scoped_lock lock(mirror_.mutex);
    return {std::move(region), mirror_.allocations.Remove(address)};
  }

  // Null if the session is lost.
  const v1::Reply* AwaitReply(const std::shared_ptr<Exchange>& exchange) {
    const std::optional<wire::Rows>& rows = request_.rows();
    if (const auto windowed =
            chunked_ && rows ? IssueThroughWindow(exchange, *rows) : std::nullopt) {
      return *windowed == 0 ? nullptr : exchange->AwaitReply();
    }
    if (chunked_ && rows && operation_.Find(Role::kDownload) >= 0) return Download(exchange, *rows);
    const uint64_t sequence = chunked_ && rows
                                  ? IssueUpload(exchange, *rows)
                                  : link_.Issue(std::move(call_), MakeTicket(), exchange);
    return sequence == 0 ? nullptr : exchange->AwaitReply();
  }

  // Like IssueUpload, for either direction. Nothing if the copy has to take the other way.
  std::optional<uint64_t> IssueThroughWindow(const std::shared_ptr<Exchange>& exchange,
                                             const wire::Rows& rows) {
    SameHost* same_host = link_.same_host();
    const std::shared_ptr<const uint32_t> window =
        same_host == nullptr || overruns_ ? nullptr : same_host->TakeWindow();
    if (window == nullptr) return std::nullopt;
    exchange->kept = window;
    call_.set_window(*window);
    const uint64_t sequence = link_.Issue(std::move(call_), MakeTicket(), exchange);
    if (sequence != 0) {
      CopyThroughWindow(connection_.crew(), same_host->lanes().window(*window), *exchange, rows,
                        host(), operation_.Find(Role::kUpload) >= 0);
    }
    return sequence;
  }

  // Gives the call's sequence number, or zero if the session is lost.
  uint64_t IssueUpload(const std::shared_ptr<Exchange>& exchange, const wire::Rows& rows) {
    ChunkLink& chunks = connection_.chunks();
    chunks.Widen(rows.packed_size());
    if (!overruns_) call_.set_eager_bytes(link_.TakeEagerBytes(rows.packed_size()));
    exchange->Grant(call_.eager_bytes());
    const uint64_t sequence = link_.Issue(std::move(call_), MakeTicket(), exchange);
    return sequence != 0 && chunks.Upload(sequence, *exchange, rows, host()) ? sequence : 0;
  }

  const v1::Reply* Download(const std::shared_ptr<Exchange>& exchange, const wire::Rows& rows) {
    ChunkLink& chunks = connection_.chunks();
    chunks.Widen(rows.packed_size());
    const uint64_t sequence =
        link_.Issue(std::move(call_), MakeTicket(), exchange,
                    [&](uint64_t number) { chunks.ExpectDownload(number, rows, host()); });
    if (sequence == 0) return nullptr;
    const v1::Reply* reply = exchange->AwaitReply();
    const bool succeeded = reply != nullptr && reply->status().code() == 0;
    return chunks.EndDownload(sequence, succeeded) || !succeeded ? reply : nullptr;
  }

  Outcome Settle(const v1::Reply& reply) {
    if (reply.failures_seen() != 0) {
      thread_.failures_seen = reply.failures_seen();
      Raise(connection_.failures_seen, reply.failures_seen());
    }
    Raise(connection_.capture_changes, reply.capture_changes());
    if (reply.synchronized()) mirror_.regions.MarkSynchronized();
    for (const uint64_t address : reply.dropped_allocations()) Forget(address);
    extras_.allocated_bytes = reply.allocated_bytes();
    extras_.file_offset = reply.file_offset();
    std::unique_lock lock(mirror_.mutex);
    if (reply.status().code() != 0) {
      if (!reply.deferred()) request_.ApplyFailure(mirror_);
      if (!reply.response().empty())
        StoreResponse(request_, reply.response(), true, extras_.returned);
      return {reply.status().code(), reply.status().detail(), reply.deferred()};
    }
    request_.ApplySuccess(mirror_, thread_.device);
    for (const uint64_t id : reply.dropped_handles()) mirror_.handles.erase(id);
    if (GoesByShape()) {
      auto known = std::make_shared<KnownShape>();
      known->extents.assign(reply.extents().begin(), reply.extents().end());
      known->response = reply.response();
      mirror_.shapes.Insert(request_.shape(), std::move(known));
    }
    lock.unlock();
    Outcome outcome = Store(reply.response());
    if (outcome.ok() && operation_.mode == wire::Mode::kRemembered) AdoptPiece();
    return outcome;
  }

  void AdoptPiece() {
    const int field = operation_.Find(Role::kHandleOutput);
    if (field < 0) return;
    const std::scoped_lock lock(mirror_.mutex);
    mirror_.handles.try_emplace(*wire::FromSlot<const uint64_t*>(request_.slot(field)),
                                operation_.fields[field].kind, NewId());
  }

  Connection& connection_;
  CallLink& link_;
  Connection::Mirror& mirror_;
  const uint64_t thread_id_;
  ThreadState::InSession& thread_;
  Request& request_;
  const wire::OperationSpec& operation_;
  Extras& extras_;
  HostSide host_side_;
  std::shared_ptr<KnownShape> known_;
  bool chunked_ = false;
  bool overruns_ = false;
  v1::Call call_;
};

}  // namespace

size_t FunctionNamed(std::string_view name) {
  return std::ranges::find(wire::Functions(), name, &wire::FunctionSpec::name) -
         wire::Functions().begin();
}

Outcome Caller::Call(Request& request, Extras& extras) const {
  CatchUp(*this);
  Outcome outcome = OneCall(*this, request, extras).Run();
  FollowCall(*this, request.operation(), outcome.ok());
  constexpr uint32_t kMakes = RoleBit(Role::kCreates) | RoleBit(Role::kAllocates);
  if (state.home == 0 || (outcome.ok() && (request.operation().roles & kMakes) != 0)) {
    state.home = connection.id();
  }
  return outcome;
}

Outcome Caller::SynchronizeStream(uint64_t stream) const {
  static const size_t kFunction = FunctionNamed("cudaStreamSynchronize");
  return connection.capturing() ? Call(helper::kSynchronizeBesideCapture, stream, false)
                                : Call(kFunction, stream);
}

Outcome Caller::SynchronizeDevice() const {
  static const size_t kFunction = FunctionNamed("cudaDeviceSynchronize");
  return connection.capturing() ? Call(helper::kSynchronizeBesideCapture, 0, true)
                                : Call(kFunction);
}

}  // namespace gpuwire::client
