// The order of a session's calls (docs/protocol.md, "Order").
//
// One thread at a time leads: it reads the calls in sequence and runs the pipelined ones itself, so
// each has run before the next call starts. At a call whose caller has not returned yet, it lays
// the lead down and runs that call, however long it blocks. Another thread of the pool takes the
// lead once there is a call to read; otherwise the first takes it back, and no thread has to be
// woken.

#ifndef GPUWIRE_SERVER_WORKER_SCHEDULER_H_
#define GPUWIRE_SERVER_WORKER_SCHEDULER_H_

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <set>
#include <string>
#include <utility>

#include "gpuwire/v1/session.pb.h"
#include "proto/wire/ring.h"
#include "server/worker/executor.h"
#include "server/worker/meter.h"
#include "server/worker/responder.h"
#include "server/worker/transfers.h"

namespace gpuwire::worker {

class Scheduler {
 public:
  // `first_message` has been read from `calls` already, unless it is empty.
  Scheduler(wire::Ring& calls, std::string first_message, Executor& executor, Transfers& transfers,
            Responder& responder)
      : calls_(calls),
        executor_(executor),
        transfers_(transfers),
        responder_(responder),
        message_(std::move(first_message)) {}

  // Starts the pool, which runs until the process ends.
  void Start();

 private:
  void Serve();
  // Leads until it meets a call that is not pipelined. Gives that call and its sequence number,
  // or zero if another thread has inherited the lead.
  uint64_t Lead(v1::Call& call);
  v1::Call& NextCall();
  // Reads one message, without the calls that have come before. Gives a measure of its size.
  size_t AppendToBatch();
  // How long the last call taken has been here. Zero if nobody has said.
  uint64_t TimeInQueue();
  void RunPipelined(const v1::Call& call);
  // Later calls must wait for a streamed call that has returned. If it is still running, its own
  // thread leads on when it ends.
  bool Bequeath(uint64_t streamed_call);
  void Begin(const v1::Call& call);
  bool LayLeadDown();
  bool AwaitLead();
  void Watch();

  wire::Ring& calls_;
  Executor& executor_;
  Transfers& transfers_;
  Responder& responder_;

  // These belong to the leader.
  std::string message_;
  v1::RunRequest batch_;
  int next_in_batch_ = 0;
  uint64_t sequence_ = 0;  // Of the last call taken.
  // For each stamped request of the batch: the number of its last call, and its `arrived_ns`.
  std::deque<std::pair<uint64_t, uint64_t>> arrivals_;
  const uint64_t started_ = meter::Now();

  // These change under the mutex, but for a rise of the first.
  std::atomic<int> running_calls_ = 0;  // Without the pipelined ones.
  std::atomic<bool> has_leader_ = false;
  std::atomic<bool> batch_remains_ = false;
  std::atomic<uint64_t> layings_down_ = 0;

  std::mutex mutex_;  // Guards the rest.
  std::condition_variable lead_is_free_;
  std::condition_variable call_ended_;
  std::set<uint64_t> streamed_calls_;  // Those that are running.
  uint64_t heir_ = 0;
  bool has_watcher_ = false;
  int threads_ = 0;
  int idle_threads_ = 0;
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_SCHEDULER_H_
