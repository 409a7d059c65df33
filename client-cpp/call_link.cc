#include "client-cpp/call_link.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client-cpp/open_links.h"
#include "proto/wire/features.h"
#include "proto/wire/poll.h"
#include "proto/wire/protocol.h"

namespace gpuwire::client {

void CallLink::BeginClosing() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  stream_.Close();
}

CallLink::~CallLink() {
  OpenLinks::Get().Remove(stream_);
  BeginClosing();
  if (receiver_.joinable()) receiver_.join();
  if (sender_.joinable()) sender_.join();
}

absl::Status CallLink::Connect(const Settings& settings) {
  receiver_ = std::thread(&CallLink::Receive, this, settings);
  std::unique_lock lock(mutex_);
  if (!changed_.wait_for(lock, std::chrono::seconds(4), [&] { return answered_ || !loss_.ok(); })) {
    closing_ = true;
    return absl::UnavailableError("no answer within 4 seconds");
  }
  changed_.wait(lock, [&] { return welcomed_ || !loss_.ok(); });  // Its worker may be starting.
  if (!welcomed_) return refusal_.ok() ? loss_ : refusal_;
  OpenLinks::Get().Add(stream_);
  if (same_host_ == nullptr) sender_ = std::thread(&CallLink::SendWhileIdle, this);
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
  awaited_ = static_cast<int>(unanswered_.size());
  window_used_ += cost;
  unacknowledged_.push_back({cost, std::move(ticket)});
  if (batch_.calls().empty()) batch_.set_first_sequence(sequence);
  // During a large copy, threads that poll would take the cores of those that move its bytes.
  if (waits && same_host_ == nullptr && !call.chunked()) {
    batch_.set_awaited(true);
    expectation_.For(wire::kReplyPoll);
  }
  if (waits && same_host_ != nullptr) {
    batch_.set_arrived_ns(std::chrono::steady_clock::now().time_since_epoch().count());
  }
  *batch_.add_calls() = std::move(call);

  has_calls_ = true;
  while (same_host_ != nullptr && !writing_ && has_calls_) Flush(lock);
  // A caller that is going to wait anyway saves the hand-off to the sender.
  if (waits && !writing_ && has_calls_) Flush(lock);
  if (!writing_ && has_calls_) {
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
  stream_.Close();
}

std::string CallLink::loss_reason() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !loss_.ok(); });
  return std::string(loss_.message());
}

// Whatever is issued during a write goes out together in the next one.
void CallLink::SendWhileIdle() {
  // Long enough for a call that waits to come, and to take those before it along.
  constexpr std::chrono::microseconds kLinger{4};
  std::unique_lock lock(mutex_);
  while (loss_.ok()) {
    lock.unlock();
    const bool busy = wire::PollBriefly([&] { return has_calls_.load(); });
    const bool taken = busy && wire::PollBriefly([&] { return !has_calls_; }, kLinger);
    lock.lock();
    if (taken) continue;
    // Once woken it polls again, even if a caller has sent the batch meanwhile.
    if (loss_.ok() && (writing_ || (!busy && !has_calls_))) has_batch_.wait(lock);
    if (loss_.ok() && !writing_ && has_calls_) Flush(lock);
  }
}

// The receiver learns of a failure.
void CallLink::Flush(std::unique_lock<std::mutex>& lock) {
  sending_.Swap(&batch_);
  sending_.set_acknowledged(last_response_);
  has_calls_ = false;
  writing_ = true;
  lock.unlock();
  if (same_host_ != nullptr) {
    if (sending_.SerializeToString(&message_)) same_host_->lanes().calls.Write(message_);
  } else {
    stream_.Write(sending_.SerializeAsString());
  }
  sending_.Clear();
  lock.lock();
  writing_ = false;
}

void CallLink::Receive(const Settings& settings) {
  const wire::Heeding heeding(expectation_);
  stream_.Open();
  bool open = Greet(settings);
  std::thread reader;
  if (open && same_host_ != nullptr) reader = std::thread(&CallLink::ReceiveOnSameHost, this);
  std::string bytes;
  v1::RunResponse response;
  while (Read(bytes)) {
    if (!open || (!reader.joinable() && Deliver(bytes, response))) continue;
    open = false;
    Abandon("the server sent a malformed response");
  }
  if (reader.joinable()) {
    stream_ended_ = true;
    same_host_->lanes().Close();
    reader.join();
  }
  Lose(stream_.status());
}

void CallLink::ReceiveOnSameHost() {
  wire::Ring& replies = same_host_->lanes().replies;
  std::string bytes;
  v1::RunResponse response;
  const auto awaited = [&] { return awaited_ != 0; };
  while (replies.Read(bytes, awaited) && Deliver(bytes, response)) {
  }
  if (!stream_ended_) Abandon("the shared memory is corrupt");
}

bool CallLink::Deliver(const std::string& message, v1::RunResponse& response) {
  if (!response.ParseFromString(message) || !listener_.on_response(response)) return false;
  Handle(response);
  return true;
}

bool CallLink::Read(std::string& message) {
  if (!stream_.Read(slices_)) return false;
  wire::Join(slices_, message);
  return true;
}

bool CallLink::Ask(const v1::RunRequest& request, v1::RunResponse& response) {
  std::string bytes;
  stream_.Write(request.SerializeAsString());  // The read learns of a failure.
  if (!Read(bytes)) return false;
  if (!response.ParseFromString(bytes)) response.Clear();
  return true;
}

absl::Status CallLink::NegotiateSameHost(const Settings& settings) {
  if (!wire::HasFeature(welcome_, v1::FEATURE_SHARED_MEMORY)) {
    return absl::UnavailableError("the server offers no shared memory");
  }
  absl::StatusOr<std::unique_ptr<SameHost>> same_host =
      SameHost::Negotiate(settings.shm_dir, [&](const v1::SharedMemoryRequest& question) {
        v1::RunRequest request;
        *request.mutable_shared_memory() = question;
        v1::RunResponse response;
        if (!Ask(request, response) || !response.has_shared_memory()) {
          response.mutable_shared_memory()->set_refusal("the session ended while it was opening");
        }
        return response.shared_memory();
      });
  if (!same_host.ok()) return same_host.status();
  same_host_ = *std::move(same_host);
  return absl::OkStatus();
}

bool CallLink::Greet(const Settings& settings) {
  v1::RunRequest request;
  if (!settings.shm_dir.empty()) request.mutable_hello()->add_features(v1::FEATURE_SHARED_MEMORY);
  request.mutable_hello()->add_features(v1::FEATURE_RESUMPTION);
  request.mutable_hello()->set_gpus(settings.gpus);
  request.mutable_hello()->set_min_version(wire::kMinVersion);
  request.mutable_hello()->set_max_version(wire::kMaxVersion);
  request.mutable_hello()->set_client(absl::StrCat("gpuwire C++ ", wire::kRelease));
  v1::RunResponse response;
  if (!Ask(request, response)) return false;
  const v1::Welcome& welcome = response.welcome();
  if (welcome.version() < wire::kMinVersion || welcome.version() > wire::kMaxVersion ||
      welcome.limits().chunk_bytes() == 0 || welcome.limits().call_window_bytes() == 0) {
    Abandon(absl::StrCat("its welcome is not one of protocol versions ", wire::kMinVersion, " to ",
                         wire::kMaxVersion));
    return false;
  }
  stream_.Begin(welcome, listener_.on_draining);
  std::unique_lock lock(mutex_);
  welcome_ = welcome;
  answered_ = true;
  lock.unlock();
  const absl::Status direct =
      settings.shm_dir.empty() ? absl::OkStatus() : NegotiateSameHost(settings);
  lock.lock();
  welcomed_ = direct.ok() || !settings.needs_shm;
  if (!welcomed_) {
    refusal_ = absl::FailedPreconditionError(
        absl::StrCat("GPUWIRE_TRANSPORT is shm, but ", direct.message()));
    lock.unlock();
    stream_.Close();
  }
  changed_.notify_all();
  return welcomed_;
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
    awaited_ = static_cast<int>(unanswered_.size());
    if (unanswered_.empty() && same_host_ == nullptr) expectation_.For(wire::kShortPoll);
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
  const bool refused = !answered_ && !closing_ && !status.ok();
  loss_ = {
      refused ? static_cast<absl::StatusCode>(status.error_code()) : absl::StatusCode::kUnavailable,
      reason};
  for (const auto& [sequence, call] : unanswered_) call.exchange->Finish(std::nullopt);
  unanswered_.clear();
  changed_.notify_all();
  has_batch_.notify_all();
}

}  // namespace gpuwire::client
