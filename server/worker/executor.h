// Runs a call once its turn has come, and tells the client what it should hear of it.

#ifndef GPUWIRE_SERVER_WORKER_EXECUTOR_H_
#define GPUWIRE_SERVER_WORKER_EXECUTOR_H_

#include <atomic>
#include <cstdint>

#include "server/worker/deferred_failures.h"
#include "server/worker/invocation.h"
#include "server/worker/own_threads.h"
#include "server/worker/responder.h"

namespace gpuwire::v1 {
class Call;
class Reply;
}  // namespace gpuwire::v1

namespace gpuwire::worker {

// Thread-safe.
class Executor {
 public:
  Executor(SessionState& session, Responder& responder)
      : session_(session), responder_(responder) {}

  void Execute(uint64_t sequence, const v1::Call& call);
  void EndThread(uint64_t thread) { own_threads_.Release(thread); }

 private:
  Outcome Run(const v1::Call& call, Invocation& invocation, v1::Reply* reply);
  Outcome RunOnThisThread(int& device, Invocation& invocation);
  void LookForStickyError(const wire::LibrarySpec& library, int status);

  SessionState& session_;
  Responder& responder_;
  DeferredFailures failures_;
  OwnThreads own_threads_;
  std::atomic<int> sticky_error_ = 0;
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_EXECUTOR_H_
