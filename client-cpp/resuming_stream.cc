#include "client-cpp/resuming_stream.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "proto/wire/features.h"
#include "proto/wire/protocol.h"
#include "proto/wire/servers.h"

namespace gpuwire::client {
namespace {

using std::chrono::milliseconds;

constexpr int kSilentHeartbeats = 4;
// Behind a virtual address a stream may reach the wrong server, and then tries again at once.
constexpr int kQuickMisses = 64;
constexpr milliseconds kLongestAttempt{4000};
constexpr milliseconds kLongestPause{500};
constexpr milliseconds kLongestGoodbye{1000};

// Whether it comes from the network or a proxy, and not from the gateway.
bool IsBreak(const grpc::Status& status) {
  constexpr grpc::StatusCode kCodes[] = {grpc::UNAVAILABLE, grpc::CANCELLED, grpc::INTERNAL,
                                         grpc::UNKNOWN, grpc::DEADLINE_EXCEEDED};
  return std::ranges::count(kCodes, status.error_code()) != 0;
}

// A server cannot make a client's clock overflow.
milliseconds Bounded(uint64_t ms) { return milliseconds(std::min<uint64_t>(ms, INT32_MAX)); }

}  // namespace

ResumingStream::ResumingStream(wire::Endpoint server) : server_(std::move(server)) {}

ResumingStream::ResumingStream(wire::Endpoint server, const v1::Welcome& welcome, int stripe)
    : server_(std::move(server)), stripe_(stripe) {
  Begin(welcome, nullptr);
}

ResumingStream::~ResumingStream() = default;

void ResumingStream::Open() {
  const std::scoped_lock lock(writing_);
  Connect();
  if (stripe_ != 0 && resumable_) SendReceipt();
}

void ResumingStream::Begin(const v1::Welcome& welcome,
                           std::function<void(milliseconds)> on_draining) {
  welcome_ = welcome;
  on_draining_ = std::move(on_draining);
  received_ = 0;
  resumable_ =
      wire::HasFeature(welcome, v1::FEATURE_RESUMPTION) && welcome.limits().heartbeat_ms() != 0;
  AllowSilence();
}

// A new channel each time: an old one would wait out its own pauses between attempts.
void ResumingStream::Connect() {
  auto attempt = std::make_unique<Attempt>();
  attempt->channel = wire::OpenChannel(server_);
  if (stripe_ != 0) attempt->context.AddMetadata(wire::kTokenKey, welcome_.token());
  if (stripe_ != 0 && resumable_) {
    attempt->context.AddMetadata(wire::kStripeKey, absl::StrCat(stripe_));
  }
  {
    const std::scoped_lock lock(mutex_);
    if (cancelled_) attempt->context.TryCancel();
    attempt_.swap(attempt);
  }
  attempt_->stream = wire::OpenStream(*attempt_->channel, attempt_->context,
                                      stripe_ == 0 ? wire::kRunMethod : wire::kTransferMethod);
}

bool ResumingStream::Write(std::string head, std::string_view lent) {
  const Sent message = {wire::ToSlice(std::move(head)), lent};
  return wire::WriteInPlace(message.head, lent, [&](const grpc::ByteBuffer& buffer) {
    const std::scoped_lock lock(writing_);
    if (ended_ || closing_) return false;
    if (!resumable_) return attempt_->stream->Write(buffer);
    Trim();
    sent_.Add(message);
    attempt_->stream->Write(buffer);  // The reader learns of a failure.
    return true;
  });
}

void ResumingStream::Release() {
  const std::scoped_lock lock(writing_);
  Trim();
  for (uint64_t number = sent_.first(); number < sent_.end(); ++number) {
    Sent& message = sent_[number];
    if (message.data.empty() || !message.copy.empty()) continue;
    message.copy = std::exchange(spare_, {});
    message.data = message.copy.assign(message.data);
  }
}

// Under writing_.
void ResumingStream::Trim() {
  sent_.Confirm(std::min(confirmed_.load(), sent_.end()), [&](Sent& message) {
    if (message.copy.capacity() > spare_.capacity()) spare_.swap(message.copy);
  });
}

// Under writing_.
bool ResumingStream::SendReceipt(std::string before) {
  v1::Receipt receipt;
  receipt.set_received(received_);
  receipt.set_last(last_);
  receipt.set_attempt(attempts_);
  return attempt_->stream->Write(wire::ToBuffer(std::move(before) + wire::EncodeReceipt(receipt)));
}

void ResumingStream::AllowSilence() {
  if (!resumable_ || closing_) return;
  fuse_.Set(Clock::now() + (kSilentHeartbeats * Bounded(welcome_.limits().heartbeat_ms())));
}

bool ResumingStream::Read(std::vector<grpc::Slice>& message) {
  message.clear();
  for (grpc::ByteBuffer buffer; !ended_;) {
    if (untold_cost_ >= wire::kReceiptCost && resumable_ && !closing_) {
      untold_cost_ = 0;
      const std::scoped_lock lock(writing_);
      if (!closing_) SendReceipt();
    }
    if (!attempt_->stream->Read(&buffer) || !buffer.Dump(&message).ok()) {
      if (!Recover()) return false;
      continue;
    }
    AllowSilence();
    if (!resumable_ || message.empty() || !wire::IsReceipt(wire::View(message[0]))) {
      ++received_;
      untold_cost_ += wire::CostOf(buffer.Length());
      return true;
    }
    if (!Accept(buffer)) Interrupt();
    if (const std::unique_lock lock(writing_, std::try_to_lock); lock) Trim();
  }
  return false;
}

bool ResumingStream::Accept(const grpc::ByteBuffer& buffer) {
  const std::optional<v1::Receipt> receipt = wire::DecodeReceipt(wire::ToString(buffer));
  if (!receipt) return false;
  confirmed_ = receipt->received();
  if (receipt->heartbeat()) untold_cost_ = wire::kReceiptCost;
  if (receipt->draining_ms() != 0 && on_draining_) {
    std::exchange(on_draining_, nullptr)(Bounded(receipt->draining_ms()));
  }
  return true;
}

// After a read has failed. False if the stream has ended for good.
bool ResumingStream::Recover() {
  const Clock::time_point deadline = Clock::now() + Bounded(welcome_.limits().grace_ms());
  const std::scoped_lock lock(writing_);
  int misses = 0;
  for (milliseconds pause{0};; pause = std::min((2 * pause) + milliseconds(5), kLongestPause)) {
    status_ = attempt_->stream->Finish();
    if (!resumable_ || !IsBreak(status_)) break;
    const bool missed = absl::StrContains(status_.error_message(), wire::kElsewhereWords);
    if (missed && misses++ < kQuickMisses) pause = {};
    std::unique_lock waiting(mutex_);
    if (closed_.wait_for(waiting, pause, [&] { return last_.load(); })) break;
    waiting.unlock();
    if (Clock::now() >= deadline) {
      status_ = {grpc::UNAVAILABLE,
                 absl::StrCat("the connection broke, and could not be restored within ",
                              welcome_.limits().grace_ms(), " ms: ", status_.error_message())};
      break;
    }
    if (Resume(deadline)) return true;
  }
  ended_ = true;
  sent_ = {};
  return false;
}

bool ResumingStream::Resume(Clock::time_point deadline) {
  fuse_.Set(std::min(deadline, Clock::now() + kLongestAttempt));
  ++attempts_;
  Connect();
  v1::RunRequest hello;
  if (stripe_ == 0) {
    hello.mutable_hello()->set_min_version(welcome_.version());
    hello.mutable_hello()->set_max_version(welcome_.version());
    hello.mutable_hello()->set_resume(welcome_.token());
  }
  SendReceipt(hello.SerializeAsString());
  grpc::ByteBuffer buffer;
  if (!attempt_->stream->Read(&buffer)) return false;
  if (!Accept(buffer) || confirmed_ < sent_.first() || confirmed_ > sent_.end()) {
    Cancel();  // This is not the session that it was.
    return false;
  }
  Trim();
  for (uint64_t number = sent_.first(); number < sent_.end(); ++number) {
    AllowSilence();
    // With a copy, nothing has to wait until gRPC lets go of the bytes.
    const grpc::Slice parts[] = {sent_[number].head,
                                 {sent_[number].data.data(), sent_[number].data.size()}};
    if (!attempt_->stream->Write(grpc::ByteBuffer(parts, 2))) break;
  }
  AllowSilence();
  return true;
}

void ResumingStream::SayGoodbye(bool close) {
  {
    const std::scoped_lock lock(mutex_);
    last_ = true;
  }
  closed_.notify_all();
  const std::unique_lock lock(writing_, kLongestGoodbye);
  if (!lock || ended_ || !resumable_) return close ? Cancel() : void();
  if (closing_) return;
  closing_ = close;
  fuse_.Set(Clock::now() + kLongestGoodbye);
  SendReceipt();
  close ? void(attempt_->stream->WritesDone()) : AllowSilence();
}

void ResumingStream::Cancel() {
  {
    const std::scoped_lock lock(mutex_);
    last_ = true;
    cancelled_ = true;
  }
  closed_.notify_all();
  Interrupt();
}

void ResumingStream::Interrupt() {
  const std::scoped_lock lock(mutex_);
  if (attempt_ != nullptr) attempt_->context.TryCancel();
}

}  // namespace gpuwire::client
