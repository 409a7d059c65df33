#include "server/worker/scheduler.h"

#include <algorithm>
#include <thread>

#include "absl/strings/str_cat.h"
#include "server/worker/lifeline.h"

namespace gpuwire::worker {
namespace {

// With this many calls waiting at once, the next one holds up those behind it.
constexpr int kMostThreads = 4096;
constexpr int kMostIdleThreads = 4;

}  // namespace

void Scheduler::Start() { HandOverLead(); }

void Scheduler::Serve() {
  for (bool leads = false; leads || AwaitLead();) {
    v1::Call call;
    const uint64_t sequence = Lead(call);
    leads = Executor::RunsAlone(call) || !HandOverLead();
    executor_.Execute(sequence, call);
    const std::scoped_lock lock(mutex_);
    --running_calls_;
    if (streamed_calls_.erase(sequence) != 0 || running_calls_ == 0) call_ended_.notify_all();
    if (!leads) ++idle_threads_;
  }
}

uint64_t Scheduler::Lead(v1::Call& call) {
  v1::Call* next = &NextCall();
  for (; next->delivery() == v1::DELIVERY_PIPELINED; next = &NextCall()) {
    RunPipelined(*next);
    responder_.Acknowledge(sequence_, next->request().size());
  }
  call.Swap(next);
  if (call.delivery() == v1::DELIVERY_STREAMED && call.chunked()) {
    const std::scoped_lock lock(mutex_);
    streamed_calls_.insert(sequence_);
  } else if (call.delivery() != v1::DELIVERY_WAITING) {
    ProtocolError("a call has no delivery, or is streamed without chunks");
  }
  Begin(call);
  ++running_calls_;
  if (call.chunked()) transfers_.Open(sequence_);
  responder_.Acknowledge(sequence_, call.request().size());
  return sequence_;
}

v1::Call& Scheduler::NextCall() {
  while (next_in_batch_ == batch_.calls_size()) {
    if (!calls_.Read(message_) || !batch_.ParseFromString(message_)) {
      ProtocolError("a RunRequest is malformed");
    }
    const uint64_t first = batch_.first_sequence();
    if (!batch_.calls().empty() && (first == 0 || first > sequence_ + 1)) {
      ProtocolError(absl::StrCat("call ", first, " came when call ", sequence_ + 1, " was due"));
    }
    next_in_batch_ =
        static_cast<int>(std::min<uint64_t>(sequence_ + 1 - first, batch_.calls_size()));
  }
  ++sequence_;
  return *batch_.mutable_calls(next_in_batch_++);
}

void Scheduler::RunPipelined(const v1::Call& call) {
  if (call.chunked()) ProtocolError("a chunked call is pipelined");
  if (call.thread_ended()) {
    executor_.EndThread(call.thread());
  } else if (call.returned() != 0) {
    std::unique_lock lock(mutex_);
    call_ended_.wait(lock, [&] { return !streamed_calls_.contains(call.returned()); });
  } else {
    Begin(call);
    executor_.Execute(sequence_, call);
  }
}

void Scheduler::Begin(const v1::Call& call) {
  executor_.Announce(call);
  if (!Executor::RunsAlone(call)) return;
  std::unique_lock lock(mutex_);
  call_ended_.wait(lock, [&] { return running_calls_ == 0; });
}

bool Scheduler::HandOverLead() {
  std::unique_lock lock(mutex_);
  if (idle_threads_ == 0) {
    if (threads_ == kMostThreads) return false;
    ++threads_;
    ++idle_threads_;
    std::thread(&Scheduler::Serve, this).detach();
  }
  has_leader_ = false;
  lock.unlock();
  lead_is_free_.notify_one();
  return true;
}

// The caller counts as idle. False if the pool has no more use for it.
bool Scheduler::AwaitLead() {
  std::unique_lock lock(mutex_);
  const bool needed = idle_threads_ <= kMostIdleThreads;
  if (needed) {
    lead_is_free_.wait(lock, [&] { return !has_leader_; });
    has_leader_ = true;
  } else {
    --threads_;
  }
  --idle_threads_;
  return needed;
}

}  // namespace gpuwire::worker
