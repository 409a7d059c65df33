// The order of a session's calls (docs/protocol.md, "Order").
//
// One thread at a time leads: it reads the calls in sequence and runs the pipelined ones itself, so
// each has run before the next call starts. At a call whose caller has not returned yet, it hands
// the lead to another thread of the pool and then runs that call, however long it blocks.

#ifndef GPUWIRE_SERVER_WORKER_SCHEDULER_H_
#define GPUWIRE_SERVER_WORKER_SCHEDULER_H_

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <set>
#include <string>

#include "gpuwire/v1/session.pb.h"
#include "proto/wire/ring.h"
#include "server/worker/executor.h"

namespace gpuwire::worker {

class Scheduler {
 public:
  Scheduler(wire::Ring& calls, Executor& executor, Transfers& transfers, Responder& responder)
      : calls_(calls), executor_(executor), transfers_(transfers), responder_(responder) {}

  // Starts the pool, which runs until the process ends.
  void Start();

 private:
  void Serve();
  // Leads until it meets a call that is not pipelined. Gives that call and its sequence number.
  uint64_t Lead(v1::Call& call);
  v1::Call& NextCall();
  void RunPipelined(const v1::Call& call);
  void Begin(const v1::Call& call);
  bool HandOverLead();
  bool AwaitLead();

  wire::Ring& calls_;
  Executor& executor_;
  Transfers& transfers_;
  Responder& responder_;

  // These belong to the leader.
  std::string message_;
  v1::RunRequest batch_;
  int next_in_batch_ = 0;
  uint64_t sequence_ = 0;  // Of the last call taken.

  std::atomic<int> running_calls_ = 0;  // But for pipelined ones. It falls under the mutex.

  std::mutex mutex_;  // Guards the rest.
  std::condition_variable lead_is_free_;
  std::condition_variable call_ended_;
  std::set<uint64_t> streamed_calls_;  // Those that are running.
  bool has_leader_ = false;
  int threads_ = 0;
  int idle_threads_ = 0;
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_SCHEDULER_H_
