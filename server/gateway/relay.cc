#include "server/gateway/relay.h"

#include <algorithm>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "proto/wire/grpc_bytes.h"

namespace gpuwire::gateway {
namespace {

// Of messages that no receipt covers. Beyond it the worker is held up.
constexpr uint64_t kMostKept = 8 * wire::kMiB;
// More than the clients allow, so that a process in a debugger keeps its session for a while.
constexpr int kSilentHeartbeats = 12;
constexpr std::chrono::milliseconds kWorkerCheckPeriod{250};

absl::Status ProtocolError(std::string_view problem) {
  return absl::InvalidArgumentError(absl::StrCat("protocol error: ", problem));
}

absl::Status Superseded() { return absl::UnavailableError("another stream has taken over"); }

}  // namespace

void Relay::Carry(grpc::ServerContext& context, ServerStream& stream, const v1::Receipt& first) {
  const auto carrier = std::make_shared<Carrier>(context, stream);
  const std::optional<uint64_t> pump = Attach(carrier, first);
  if (!pump) return;
  // The pump serves later streams too, so this handler may have to stay for it.
  std::jthread pumping;
  std::jthread telling;
  if (resumption_) SendReceipt(*carrier, /*heartbeat=*/false);
  carrier->writing.unlock();
  if (*pump != 0) pumping = std::jthread(&Relay::Pump, this, *pump);
  if (resumption_) telling = std::jthread([&] { SendReceipts(*carrier); });
  ReadFrom(*carrier);
  if (resumption_ && route_->worker().stopped()) carrier->Cancel(Ending());
  {
    const Lock lock(mutex_);
    carrier->Retire();
    receipt_due_.notify_all();
  }
  if (resumption_) {
    AwaitSuccessor(*carrier);
  } else if (route_->IsVital() || context.IsCancelled()) {
    route_->worker().Stop(absl::OkStatus());
  }
  const std::scoped_lock last_write(carrier->writing);
}

void Relay::Drain(absl::Time deadline) {
  const Lock lock(mutex_);
  drain_deadline_ = deadline;
  untold_cost_ = wire::kReceiptCost;
  receipt_due_.notify_all();
}

absl::Status Relay::Ending() const {
  if (!route_->worker().stopped()) return Superseded();
  absl::Status reason = route_->worker().Wait();
  if (reason.ok()) reason = absl::UnavailableError("the session has ended");
  // To a client that can resume, UNAVAILABLE is a broken connection.
  return resumption_ && absl::IsUnavailable(reason) ? absl::AbortedError(reason.message()) : reason;
}

// It leaves the carrier's `writing` locked, so that nothing gets ahead of the first receipt.
std::optional<uint64_t> Relay::Attach(const std::shared_ptr<Carrier>& carrier,
                                      const v1::Receipt& first) {
  Lock lock(mutex_);
  if (carrier_ != nullptr && first.attempt() <= attempt_) return std::nullopt;
  attempt_ = first.attempt();
  if (carrier_ != nullptr) carrier_->Cancel(Superseded());
  lock.unlock();
  std::unique_lock writing(carrier->writing);
  const std::scoped_lock forwarding(forwarding_);
  lock.lock();
  if (first.attempt() != attempt_ || ended_) return std::nullopt;
  if (first.received() < sent_.first()) {
    route_->worker().Stop(ProtocolError("a receipt covers less than the one before"));
    return std::nullopt;
  }
  if (!Confirm(first.received())) return std::nullopt;
  carrier_ = carrier;
  carrier->next = first.received();
  writing.release();
  changed_.notify_all();
  // A write to a peer that has vanished may not return for a long time.
  if (pump_ != 0 && !std::exchange(pump_is_writing_, false)) return 0;
  return ++pump_;
}

void Relay::ReadFrom(Carrier& carrier) {
  const wire::Heeding heeding(route_->expectation());
  grpc::ByteBuffer buffer;
  std::vector<grpc::Slice> slices;
  while (carrier.Read(buffer) && buffer.Dump(&slices).ok()) {
    if (resumption_ && !slices.empty() && wire::IsReceipt(wire::View(slices[0]))) {
      const std::optional<v1::Receipt> receipt = wire::DecodeReceipt(wire::ToString(buffer));
      if (!receipt) return route_->worker().Stop(ProtocolError("a receipt is malformed"));
      const Lock lock(mutex_);
      is_last_ |= receipt->last();
      if (!Confirm(receipt->received())) return;
      continue;
    }
    const std::scoped_lock forwarding(forwarding_);
    if (carrier_.get() != &carrier || !route_->Send(slices, [&] { return carrier.broken(); }))
      return;
    const Lock lock(mutex_);
    ++received_;
    untold_cost_ += wire::CostOf(buffer.Length());
    if (resumption_ && untold_cost_ >= wire::kReceiptCost) receipt_due_.notify_all();
  }
}

// Under the mutex.
bool Relay::Confirm(uint64_t received) {
  const bool was_full = sent_cost_ >= kMostKept;
  const auto drop = [&](const grpc::Slice& slice) { sent_cost_ -= wire::CostOf(slice.size()); };
  if (!sent_.Confirm(received, drop)) {
    route_->worker().Stop(ProtocolError("a receipt covers messages that were never sent"));
    return false;
  }
  if (was_full) changed_.notify_all();
  return true;
}

void Relay::AwaitSuccessor(const Carrier& carrier) {
  WorkerProcess& worker = route_->worker();
  const auto deadline = Carrier::Clock::now() + resumption_->grace;
  Lock lock(mutex_);
  while (carrier_.get() == &carrier && !worker.stopped()) {
    if (is_last_) return worker.Stop(absl::OkStatus());
    const auto now = Carrier::Clock::now();
    if (now >= deadline) {
      return worker.Stop(
          absl::UnavailableError("its client did not come back within --grace_period"));
    }
    changed_.wait_until(lock, std::min(deadline, now + kWorkerCheckPeriod));
  }
}

// Takes the worker's messages, until the worker has gone or another pump has taken over.
void Relay::Pump(uint64_t number) {
  const wire::Heeding heeding(route_->expectation());
  WorkerProcess& worker = route_->worker();
  Lock lock(mutex_);
  const Carrier* const only = resumption_ ? nullptr : carrier_.get();
  const auto is_done = [&] { return only != nullptr && only->over(); };
  while (pump_ == number) {
    while (sent_cost_ >= kMostKept && !worker.stopped())
      changed_.wait_for(lock, kWorkerCheckPeriod);
    lock.unlock();
    std::optional<grpc::Slice> message =
        route_->Receive(only != nullptr ? wire::Ring::GiveUp(is_done) : std::nullopt);
    if (!message && is_done()) return;
    if (!message) {
      worker.Stop(absl::UnavailableError("the session's worker corrupted its shared memory"));
      const absl::Status ending = Ending();
      lock.lock();
      ended_ = true;
      changed_.notify_all();
      return carrier_->Cancel(ending);
    }
    lock.lock();
    sent_cost_ += wire::CostOf(message->size());
    sent_.Add(*std::move(message));
    const std::shared_ptr<Carrier> carrier = carrier_;
    pump_is_writing_ = true;
    lock.unlock();
    Flush(*carrier);
    lock.lock();
    if (pump_ == number) pump_is_writing_ = false;
    if (!resumption_) Confirm(sent_.end());
  }
}

// Sends what this carrier has not sent yet.
void Relay::Flush(Carrier& carrier) {
  const std::scoped_lock writing(carrier.writing);
  while (true) {
    Lock lock(mutex_);
    carrier.next = std::max(carrier.next, sent_.first());
    if (carrier.next == sent_.end()) return;
    const grpc::ByteBuffer buffer(&sent_[carrier.next++], 1);
    lock.unlock();
    if (carrier.Write(buffer)) continue;
    if (!resumption_) route_->worker().Stop(absl::OkStatus());  // The message is lost.
    return;
  }
}

// A thread of its own, because the reader must never wait for a write, nor a heartbeat for the
// pump.
void Relay::SendReceipts(Carrier& carrier) {
  const wire::Expectation none;
  const wire::Heeding heeding(none);
  const std::chrono::nanoseconds period = resumption_->heartbeat;
  Flush(carrier);
  for (auto next_heartbeat = Carrier::Clock::now() + period;;) {
    {
      Lock lock(mutex_);
      receipt_due_.wait_until(lock, next_heartbeat,
                              [&] { return carrier.over() || untold_cost_ >= wire::kReceiptCost; });
    }
    if (carrier.over()) return;
    const auto now = Carrier::Clock::now();
    if (now - carrier.heard_at() > kSilentHeartbeats * period) {
      return carrier.Cancel(absl::UnavailableError("the client answers no heartbeats"));
    }
    const bool heartbeat = now >= next_heartbeat;
    if (heartbeat) next_heartbeat = now + period;
    const std::unique_lock writing(carrier.writing, period);
    if (writing && !SendReceipt(carrier, heartbeat)) return;
  }
}

// Under the carrier's `writing`.
bool Relay::SendReceipt(Carrier& carrier, bool heartbeat) {
  v1::Receipt receipt;
  receipt.set_heartbeat(heartbeat);
  Lock lock(mutex_);
  receipt.set_received(received_);
  untold_cost_ = 0;
  if (drain_deadline_) {
    receipt.set_draining_ms(
        std::max<int64_t>(1, absl::ToInt64Milliseconds(*drain_deadline_ - absl::Now())));
  }
  lock.unlock();
  return carrier.Write(wire::ToBuffer(wire::EncodeReceipt(receipt)));
}

}  // namespace gpuwire::gateway
