#include "client-cpp/call_link.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"
#include "proto/wire/protocol.h"

namespace gpuwire::client {

void CallLink::BeginClosing() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  context_.TryCancel();
}

CallLink::~CallLink() {
  BeginClosing();
  if (receiver_.joinable()) receiver_.join();
  if (sender_.joinable()) sender_.join();
}

absl::Status CallLink::Connect(const std::string& server) {
  receiver_ = std::thread(&CallLink::Receive, this, server);
  std::unique_lock lock(mutex_);
  if (!changed_.wait_for(lock, std::chrono::seconds(4), [&] { return welcomed_ || !loss_.ok(); })) {
    closing_ = true;
    return absl::UnavailableError("no answer within 4 seconds");
  }
  if (!welcomed_) return loss_;
  sender_ = std::thread(&CallLink::SendWhileIdle, this);
  return absl::OkStatus();
}

uint64_t CallLink::Issue(v1::Call call, Ticket ticket, std::shared_ptr<Exchange> exchange,
                         const std::function<void(uint64_t)>& numbered) {
  const bool waits = exchange != nullptr;
  const uint64_t cost = wire::kCallOverhead + call.request().size();
  std::unique_lock lock(mutex_);
  changed_.wait(
      lock, [&] { return window_used_ < welcome_.limits().call_window_bytes() || !loss_.ok(); });
  if (!loss_.ok()) return 0;
  const uint64_t sequence = ++issued_;
  if (numbered) numbered(sequence);
  if (call.delivery() == v1::DELIVERY_WAITING) ++wait_count_;
  if (ticket.function != nullptr) ++call_count_;
  if (waits) unanswered_[sequence] = {std::move(exchange), ticket, call.eager_bytes()};
  window_used_ += cost;
  unacknowledged_.push_back({cost, std::move(ticket)});
  if (batch_.calls().empty()) batch_.set_first_sequence(sequence);
  *batch_.add_calls() = std::move(call);

  // A caller that is going to wait anyway saves the hand-off to the sender.
  if (waits && !writing_) Flush(lock);
  if (!writing_ && !batch_.calls().empty()) {
    lock.unlock();
    has_batch_.notify_one();
  }
  return sequence;
}

uint64_t CallLink::TakeEagerBytes(uint64_t size) {
  const v1::Limits& limits = welcome_.limits();
  const std::scoped_lock lock(mutex_);
  const uint64_t free = std::min(limits.eager_bytes() - eager_used_, limits.eager_bytes() / 2);
  const uint64_t taken = size <= free ? size : free - (free % limits.chunk_bytes());
  eager_used_ += taken;
  return taken;
}

void CallLink::Abandon(const std::string& reason) {
  std::unique_lock lock(mutex_);
  if (changed_.wait_for(lock, std::chrono::seconds(1), [&] { return !loss_.ok(); })) return;
  abandon_reason_ = reason;
  lock.unlock();
  context_.TryCancel();
}

std::string CallLink::loss_reason() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !loss_.ok(); });
  return std::string(loss_.message());
}

// Whatever is issued during a write goes out together in the next one.
void CallLink::SendWhileIdle() {
  std::unique_lock lock(mutex_);
  while (true) {
    has_batch_.wait(lock, [&] { return !loss_.ok() || (!writing_ && !batch_.calls().empty()); });
    if (!loss_.ok()) return;
    Flush(lock);
  }
}

void CallLink::Flush(std::unique_lock<std::mutex>& lock) {
  v1::RunRequest batch;
  batch.Swap(&batch_);
  batch.set_acknowledged(last_response_);
  writing_ = true;
  lock.unlock();
  stream_->Write(wire::ToBuffer(batch.SerializeAsString()));  // The receiver learns of a failure.
  lock.lock();
  writing_ = false;
}

void CallLink::Receive(const std::string& server) {
  channel_ = wire::OpenChannel(server);
  stream_ = wire::OpenStream(*channel_, context_, wire::kRunMethod);
  grpc::ByteBuffer buffer;
  std::string bytes;
  v1::RunResponse response;
  for (bool open = Greet(); open && stream_->Read(&buffer);) {
    wire::CopyBuffer(buffer, bytes);
    open = response.ParseFromString(bytes) && listener_.on_response(response);
    if (open) Handle(response);
    if (!open) Abandon("the server sent a malformed response");
  }
  Lose(stream_->Finish());
}

bool CallLink::Greet() {
  v1::RunRequest request;
  request.mutable_hello()->set_min_version(wire::kMinVersion);
  request.mutable_hello()->set_max_version(wire::kMaxVersion);
  request.mutable_hello()->set_client(absl::StrCat("gpuwire C++ ", wire::kRelease));
  grpc::ByteBuffer buffer;
  if (!stream_->Write(wire::ToBuffer(request.SerializeAsString())) || !stream_->Read(&buffer)) {
    return false;
  }
  v1::RunResponse response;
  const bool parsed = response.ParseFromString(wire::ToString(buffer));
  const v1::Welcome& welcome = response.welcome();
  if (!parsed || welcome.version() < wire::kMinVersion || welcome.version() > wire::kMaxVersion ||
      welcome.limits().chunk_bytes() == 0 || welcome.limits().call_window_bytes() == 0) {
    Abandon(absl::StrCat("its welcome is not one of protocol versions ", wire::kMinVersion, " to ",
                         wire::kMaxVersion));
    return false;
  }
  const std::scoped_lock lock(mutex_);
  welcome_ = welcome;
  welcomed_ = true;
  changed_.notify_all();
  return true;
}

void CallLink::Handle(v1::RunResponse& response) {
  std::unique_lock lock(mutex_);
  for (const v1::DeferredFailure& failure : response.failures()) {
    if (failure.poisoned()) poisoned_ = true;
    const uint64_t index = failure.call() - acknowledged_ - 1;
    const auto streamed = unanswered_.find(failure.call());
    const Ticket ticket = streamed != unanswered_.end()    ? streamed->second.ticket
                          : index < unacknowledged_.size() ? unacknowledged_[index].ticket
                                                           : Ticket();
    if (ticket.function == nullptr) continue;
    lock.unlock();
    listener_.on_deferred_failure(ticket, failure.status());
    lock.lock();
  }
  last_response_ = response.sequence();
  const bool was_full = window_used_ >= welcome_.limits().call_window_bytes();
  for (; acknowledged_ < std::min(response.acknowledged(), issued_); ++acknowledged_) {
    window_used_ -= unacknowledged_.front().cost;
    unacknowledged_.pop_front();
  }
  if (was_full) changed_.notify_all();
  for (const v1::UploadCredit& credit : response.credits()) {
    const auto upload = unanswered_.find(credit.call());
    if (upload != unanswered_.end()) upload->second.exchange->Grant(credit.limit());
  }
  for (v1::Reply& reply : *response.mutable_replies()) {
    if (reply.poisoned()) poisoned_ = true;
    const auto call = unanswered_.extract(reply.call());
    if (call.empty()) continue;
    eager_used_ -= call.mapped().eager_bytes;
    call.mapped().exchange->Finish(std::move(reply));
  }
}

void CallLink::Lose(const grpc::Status& status) {
  std::unique_lock lock(mutex_);
  std::string reason = abandon_reason_.empty() ? status.error_message() : abandon_reason_;
  if (closing_) reason = "it was closed, or replaced by cudaDeviceReset";
  if (reason.empty()) reason = "the server ended the stream";
  const bool tell = welcomed_ && !closing_;
  lock.unlock();
  if (tell) listener_.on_loss(reason);
  lock.lock();
  const bool refused = status.error_code() == grpc::StatusCode::FAILED_PRECONDITION;
  loss_ = refused ? absl::FailedPreconditionError(reason) : absl::UnavailableError(reason);
  for (const auto& [sequence, call] : unanswered_) call.exchange->Finish(std::nullopt);
  unanswered_.clear();
  changed_.notify_all();
  has_batch_.notify_all();
}

}  // namespace gpuwire::client
