#include "client-cpp/call.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "client-cpp/call_link.h"
#include "client-cpp/chunk_link.h"
#include "client-cpp/response.h"
#include "proto/wire/c_function.h"

namespace gpuwire::client {
namespace {

using wire::Failure;
using wire::Role;

class Call {
 public:
  Call(SessionCore& session, ThreadState& thread, Request& request, uint64_t& returned)
      : connection_(*session.connection()),
        link_(connection_.calls()),
        mirror_(connection_.mirror),
        thread_id_(thread.id),
        thread_(thread.In(session)),
        request_(request),
        operation_(request.operation()),
        returned_(returned) {}

  Outcome Run() {
    const int device = thread_.device;
    std::unique_lock lock(mirror_.mutex);
    if (Outcome outcome = request_.Describe(mirror_, device); !outcome.ok()) return outcome;
    if (!request_.shape().empty() && connection_.trusts_shapes()) {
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
    chunked_ = rows && rows->packed_size() > (overruns_ ? 0 : limits.inline_bytes());
    call_.set_operation(operation_.id);
    call_.set_request(request_.Encode(chunked_));
    call_.set_thread(thread_id_);
    call_.set_device(device);
    call_.set_chunked(chunked_);
    if (call_.request().size() > limits.max_request_bytes()) {
      return Fail(Failure::kInvalidValue,
                  absl::StrCat("the request has ", call_.request().size(),
                               " bytes, and the server's limit is ", limits.max_request_bytes()));
    }
    if (known_ == nullptr) return Wait();
    return chunked_ ? Stream() : Pipeline();
  }

 private:
  Outcome Fail(Failure failure, std::string detail) const {
    return {operation_.library->Status(failure), std::move(detail)};
  }

  Outcome Lost() const {
    Outcome outcome = Fail(Failure::kSessionLost, "the session is lost: " + link_.loss_reason());
    outcome.logged = true;
    return outcome;
  }

  Outcome Store(std::string_view response) {
    if (StoreResponse(request_, response, chunked_, returned_)) return {};
    return Fail(Failure::kExecutionFailed, "the server's response is malformed");
  }

  Ticket MakeTicket() {
    return {&request_.function(), std::move(known_), request_.target_field(), request_.target()};
  }

  char* host() const { return wire::FromSlot<char*>(request_.slot(operation_.bulk->field)); }

  Outcome Pipeline() {
    call_.set_delivery(v1::DELIVERY_PIPELINED);
    return link_.Issue(std::move(call_), MakeTicket(), nullptr) != 0 ? Outcome() : Lost();
  }

  Outcome Stream() {
    call_.set_delivery(v1::DELIVERY_STREAMED);
    v1::Call notice;
    notice.set_delivery(v1::DELIVERY_PIPELINED);
    notice.set_returned(IssueUpload(std::make_shared<Exchange>(), *request_.rows()));
    const bool sent = notice.returned() != 0 && link_.Issue(std::move(notice), {}, nullptr) != 0;
    return sent ? Outcome() : Lost();
  }

  Outcome Wait() {
    call_.set_delivery(v1::DELIVERY_WAITING);
    call_.set_failures_seen(thread_.failures_seen);
    // Forgotten first: another thread may be given the same address before the reply is here.
    std::shared_ptr<Allocation> freed;
    if (const int field = operation_.Find(Role::kFrees); field >= 0) {
      const std::scoped_lock lock(mirror_.mutex);
      freed = mirror_.allocations.Remove(request_.slot(field));
    }
    const auto exchange = std::make_shared<Exchange>();
    const v1::Reply* reply = AwaitReply(exchange);
    const Outcome outcome = reply == nullptr ? Lost() : Settle(*reply);
    if (!outcome.ok() && freed != nullptr) {
      const std::scoped_lock lock(mirror_.mutex);
      mirror_.allocations.Insert(std::move(freed));
    }
    return outcome;
  }

  // Null if the session is lost.
  const v1::Reply* AwaitReply(const std::shared_ptr<Exchange>& exchange) {
    const std::optional<wire::Rows>& rows = request_.rows();
    if (chunked_ && rows && operation_.Find(Role::kDownload) >= 0) return Download(exchange, *rows);
    const uint64_t sequence = chunked_ && rows
                                  ? IssueUpload(exchange, *rows)
                                  : link_.Issue(std::move(call_), MakeTicket(), exchange);
    return sequence == 0 ? nullptr : exchange->AwaitReply();
  }

  // Gives the call's sequence number, or zero if the session is lost.
  uint64_t IssueUpload(const std::shared_ptr<Exchange>& exchange, const wire::Rows& rows) {
    ChunkLink& chunks = connection_.chunks();
    if (!overruns_) call_.set_eager_bytes(link_.TakeEagerBytes(rows.packed_size()));
    exchange->Grant(call_.eager_bytes());
    const uint64_t sequence = link_.Issue(std::move(call_), MakeTicket(), exchange);
    return sequence != 0 && chunks.Upload(sequence, *exchange, rows, host()) ? sequence : 0;
  }

  const v1::Reply* Download(const std::shared_ptr<Exchange>& exchange, const wire::Rows& rows) {
    ChunkLink& chunks = connection_.chunks();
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
      uint64_t highest = connection_.failures_seen;
      while (highest < reply.failures_seen() &&
             !connection_.failures_seen.compare_exchange_weak(highest, reply.failures_seen())) {
      }
    }
    std::unique_lock lock(mirror_.mutex);
    if (reply.status().code() != 0) {
      if (!reply.deferred()) request_.ApplyFailure(mirror_);
      return {reply.status().code(), reply.status().detail(), reply.deferred()};
    }
    request_.ApplySuccess(mirror_, thread_.device);
    if (!request_.shape().empty() && connection_.trusts_shapes()) {
      auto known = std::make_shared<KnownShape>();
      known->extents.assign(reply.extents().begin(), reply.extents().end());
      known->response = reply.response();
      mirror_.shapes.Insert(request_.shape(), std::move(known));
    }
    lock.unlock();
    return Store(reply.response());
  }

  Connection& connection_;
  CallLink& link_;
  Connection::Mirror& mirror_;
  const uint64_t thread_id_;
  ThreadState::InSession& thread_;
  Request& request_;
  const wire::OperationSpec& operation_;
  uint64_t& returned_;
  std::shared_ptr<KnownShape> known_;
  bool chunked_ = false;
  bool overruns_ = false;
  v1::Call call_;
};

}  // namespace

Outcome MakeCall(SessionCore& session, ThreadState& thread, Request& request, uint64_t& returned) {
  return Call(session, thread, request, returned).Run();
}

}  // namespace gpuwire::client
