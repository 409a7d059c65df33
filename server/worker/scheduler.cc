#include "server/worker/scheduler.h"

#include <algorithm>
#include <thread>

#include "absl/strings/str_cat.h"
#include "proto/wire/poll.h"
#include "server/worker/lifeline.h"
#include "server/worker/quota.h"

namespace gpuwire::worker {
namespace {

// With this many calls waiting at once, the next one holds up those behind it.
constexpr int kMostThreads = 4096;
constexpr int kMostIdleThreads = 4;
constexpr size_t kMostBatchBytes = 8 << 10;

}  // namespace

void Scheduler::Start() { LayLeadDown(); }

void Scheduler::Serve() {
  for (bool leads = false; leads || AwaitLead();) {
    v1::Call call;
    const uint64_t sequence = Lead(call);
    // Past the session's limit, a call holds up those behind it.
    const bool fits = quota::Charge(Resource::kQueuedBytes, call.request().size());
    leads = sequence != 0 && (!fits || Executor::RunsAlone(call) || !LayLeadDown());
    if (sequence != 0) executor_.Execute(sequence, call);
    if (fits) quota::Refund(Resource::kQueuedBytes, call.request().size());
    const std::scoped_lock lock(mutex_);
    if (sequence != 0) {
      streamed_calls_.erase(sequence);
      if (--running_calls_ == 0) call_ended_.notify_all();
      leads = leads || heir_ == sequence || !has_leader_.exchange(true);
    }
    if (!leads) ++idle_threads_;
  }
}

uint64_t Scheduler::Lead(v1::Call& call) {
  v1::Call* next = &NextCall();
  for (; next->delivery() == v1::DELIVERY_PIPELINED; next = &NextCall()) {
    RunPipelined(*next);
    responder_.Acknowledge(sequence_, next->request().size());
    if (next->returned() != 0 && Bequeath(next->returned())) return 0;
  }
  call.Swap(next);
  if (call.delivery() == v1::DELIVERY_STREAMED && call.chunked()) {
    const std::scoped_lock lock(mutex_);
    streamed_calls_.insert(sequence_);
  } else if (call.delivery() != v1::DELIVERY_WAITING) {
    ProtocolError("a call has no delivery, or is streamed without chunks");
  }
  Begin(call);
  if (call.delivery() == v1::DELIVERY_WAITING) meter::CountQueueTime(TimeInQueue());
  ++running_calls_;
  if (call.chunked()) transfers_.Open(sequence_);
  responder_.Acknowledge(sequence_, call.request().size());
  return sequence_;
}

// A library call leaves the processor's caches cold, so all that has come is parsed in one go.
v1::Call& Scheduler::NextCall() {
  while (next_in_batch_ == batch_.calls_size()) {
    batch_.Clear();
    arrivals_.clear();
    next_in_batch_ = 0;
    size_t bytes = 0;
    do {
      bytes += AppendToBatch();
    } while (bytes < kMostBatchBytes && calls_.HasMessage());
  }
  ++sequence_;
  return *batch_.mutable_calls(next_in_batch_++);
}

size_t Scheduler::AppendToBatch() {
  const int before = batch_.calls_size();
  batch_.set_first_sequence(0);
  batch_.set_arrived_ns(0);
  if ((message_.empty() && !calls_.Read(message_)) || !batch_.MergeFromString(message_)) {
    ProtocolError("a RunRequest is malformed");
  }
  if (batch_.has_shared_memory()) ProtocolError("a request for shared memory comes too late");
  const uint64_t first = batch_.first_sequence();
  const uint64_t due = sequence_ + 1 + before;
  const int added = batch_.calls_size() - before;
  if (added != 0 && (first == 0 || first > due)) {
    ProtocolError(absl::StrCat("call ", first, " came when call ", due, " was due"));
  }
  batch_.mutable_calls()->DeleteSubrange(before,
                                         static_cast<int>(std::min<uint64_t>(due - first, added)));
  if (batch_.arrived_ns() != 0) {
    arrivals_.emplace_back(sequence_ + batch_.calls_size(), batch_.arrived_ns());
  }
  const size_t size = message_.size();
  message_.clear();
  return size + 1;
}

uint64_t Scheduler::TimeInQueue() {
  while (!arrivals_.empty() && arrivals_.front().first < sequence_) arrivals_.pop_front();
  const uint64_t arrived = arrivals_.empty() ? 0 : arrivals_.front().second;
  const uint64_t now = meter::Now();
  return arrived < started_ || arrived > now ? 0 : now - arrived;  // It may be another clock's.
}

void Scheduler::RunPipelined(const v1::Call& call) {
  if (call.chunked()) ProtocolError("a chunked call is pipelined");
  if (call.thread_ended()) {
    executor_.EndThread(call.thread());
  } else if (call.returned() == 0) {
    Begin(call);
    executor_.Execute(sequence_, call);
  }
}

bool Scheduler::Bequeath(uint64_t streamed_call) {
  const std::scoped_lock lock(mutex_);
  if (!streamed_calls_.contains(streamed_call)) return false;
  heir_ = streamed_call;
  return true;
}

void Scheduler::Begin(const v1::Call& call) {
  executor_.Announce(call);
  meter::CountCall(call.operation(), call.delivery() == v1::DELIVERY_WAITING);
  if (!Executor::RunsAlone(call)) return;
  std::unique_lock lock(mutex_);
  call_ended_.wait(lock, [&] { return running_calls_ == 0; });
}

bool Scheduler::LayLeadDown() {
  std::unique_lock lock(mutex_);
  if (idle_threads_ == 0) {
    if (threads_ == kMostThreads) return false;
    ++threads_;
    ++idle_threads_;
    std::thread(&Scheduler::Serve, this).detach();
  }
  batch_remains_ = next_in_batch_ != batch_.calls_size() || !message_.empty();
  has_leader_ = false;
  ++layings_down_;
  if (has_watcher_) return true;
  lock.unlock();
  lead_is_free_.notify_one();
  return true;
}

// The caller counts as idle. False if the pool has no more use for it.
bool Scheduler::AwaitLead() {
  std::unique_lock lock(mutex_);
  const bool needed = idle_threads_ <= kMostIdleThreads;
  while (needed) {
    lead_is_free_.wait(lock, [&] { return !has_leader_ && !has_watcher_; });
    has_watcher_ = true;
    lock.unlock();
    Watch();
    lock.lock();
    has_watcher_ = false;
    if (!has_leader_.exchange(true)) break;
  }
  if (!needed) --threads_;
  --idle_threads_;
  return needed;
}

// Polls until the lead is wanted, or has not been laid down for a while.
void Scheduler::Watch() {
  const auto wanted = [&] { return !has_leader_ && (batch_remains_ || calls_.HasMessage()); };
  for (uint64_t seen = layings_down_; !wanted(); seen = layings_down_) {
    const auto news = [&] { return wanted() || layings_down_ != seen; };
    if (wire::PollBriefly(news, wire::kLongPoll)) continue;
    // If it took the lead from a call that is about to end, it would be asleep for the next.
    if (has_leader_ ||
        !wire::PollBriefly([&] { return has_leader_ || news(); }, wire::kReplyPoll)) {
      return;
    }
  }
}

}  // namespace gpuwire::worker
