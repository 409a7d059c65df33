// Runs a call once its turn has come, and tells the client what it should hear of it.

#ifndef GPUWIRE_SERVER_WORKER_EXECUTOR_H_
#define GPUWIRE_SERVER_WORKER_EXECUTOR_H_

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "server/worker/deferred_failures.h"
#include "server/worker/invocation.h"
#include "server/worker/own_threads.h"
#include "server/worker/responder.h"

namespace gpuwire::v1 {
class Call;

}  // namespace gpuwire::v1

namespace gpuwire::worker {

// Thread-safe.
class Executor {
 public:
  Executor(SessionState& session, Responder& responder)
      : session_(session), responder_(responder) {}

  // The scheduler's leader announces every call, and executes the pipelined ones itself.
  void Announce(const v1::Call& call);
  // Whether no other call may run beside it.
  static bool RunsAlone(const v1::Call& call);
  void Execute(uint64_t sequence, const v1::Call& call);
  void EndThread(uint64_t thread) { own_threads_.Release(thread); }

 private:
  // What the client may hear of a call.
  struct Ending {
    int device;
    Outcome outcome = {};
    std::string response = {};
    std::vector<uint64_t> extents = {};
    Effects effects = {};
    bool synchronized = false;
    std::optional<uint64_t> failures_seen = {};  // Set if it reports a deferred failure.
  };

  void Run(uint64_t sequence, const v1::Call& call, const wire::OperationSpec& operation,
           Ending& ending);
  // False if it has to take the long way.
  bool Repeat(const v1::Call& call, const BoundCall& bound, Ending& ending);
  void Defer(const v1::Call& call, const char* function, const Outcome& outcome);
  void Respond(uint64_t sequence, const v1::Call& call, Ending& ending);
  Outcome RunOnThisThread(int& device, Invocation& invocation);
  void LookForStickyError(const wire::LibrarySpec& library, int status);

  SessionState& session_;
  Responder& responder_;
  DeferredFailures failures_;
  OwnThreads own_threads_;
  ReadyCalls ready_calls_;
  std::atomic<int> sticky_error_ = 0;
  std::atomic<bool> uses_first_device_ = false;  // So selecting it costs no new context.
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_EXECUTOR_H_
