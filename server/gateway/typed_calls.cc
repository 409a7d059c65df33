#include "server/gateway/typed_calls.h"

#include <chrono>
#include <utility>

#include "absl/time/clock.h"
#include "gpuwire/v1/session.pb.h"
#include "proto/wire/codec.h"

namespace gpuwire::gateway {

TypedCalls::TypedCalls(WorkerProcess& worker)
    : worker_(worker), last_use_(absl::Now()), listener_(&TypedCalls::Listen, this) {}

TypedCalls::~TypedCalls() {
  worker_.Stop(absl::OkStatus());
  listener_.join();
}

absl::StatusOr<std::string> TypedCalls::Call(uint32_t operation, std::string request,
                                             absl::FunctionRef<bool()> cancelled) {
  v1::RunRequest batch;
  v1::Call& call = *batch.add_calls();
  call.set_operation(operation);
  call.set_request(std::move(request));
  call.set_delivery(v1::DELIVERY_WAITING);

  std::unique_lock send_lock(send_mutex_);
  std::unique_lock lock(mutex_);
  const uint64_t sequence = sequence_ + 1;
  batch.set_first_sequence(sequence);
  call.set_device(device_);
  const auto pending = pending_.emplace(sequence, Pending{device_, std::nullopt}).first;
  lock.unlock();
  const bool sent = worker_.lanes().calls.Write(batch.SerializeAsString(), cancelled);
  lock.lock();
  if (sent) sequence_ = sequence;
  send_lock.unlock();

  while (sent && !pending->second.response && !ended_ && !cancelled()) {
    replied_.wait_for(lock, std::chrono::milliseconds(250));
  }
  std::optional<std::string> response = std::move(pending->second.response);
  pending_.erase(pending);
  last_use_ = absl::Now();
  lock.unlock();
  if (response) return *std::move(response);
  if (cancelled()) return absl::CancelledError("the call was cancelled");
  const absl::Status reason = worker_.Wait();
  return reason.ok() ? absl::UnavailableError("the session was closed") : reason;
}

bool TypedCalls::Expired(absl::Duration timeout) {
  const std::scoped_lock lock(mutex_);
  return pending_.empty() && absl::Now() - last_use_ > timeout;
}

void TypedCalls::Listen() {
  std::string message;
  v1::RunResponse response;
  while (worker_.lanes().replies.Read(message) && response.ParseFromString(message)) {
    const std::scoped_lock lock(mutex_);
    for (const v1::Reply& reply : response.replies()) {
      const auto pending = pending_.find(reply.call());
      if (pending == pending_.end()) continue;
      if (reply.device() != pending->second.device) device_ = reply.device();
      // Field 1 of every response is its status.
      std::string& bytes = pending->second.response.emplace();
      wire::AppendBytes(bytes, 1, reply.status().SerializeAsString());
      bytes += reply.response();
    }
    replied_.notify_all();
  }
  worker_.Stop(absl::UnavailableError("the session's worker sent nonsense"));
  const std::scoped_lock lock(mutex_);
  ended_ = true;
  replied_.notify_all();
}

}  // namespace gpuwire::gateway
