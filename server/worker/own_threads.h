// Worker threads that each stand for one client thread. Most calls run on any thread of the pool,
// but CUDA ties a per-thread stream, a capture and its mode to the operating-system thread.

#ifndef GPUWIRE_SERVER_WORKER_OWN_THREADS_H_
#define GPUWIRE_SERVER_WORKER_OWN_THREADS_H_

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "absl/functional/function_ref.h"

namespace gpuwire::worker {

// Thread-safe.
class OwnThreads {
 public:
  // Runs `task` on the thread that stands for `client_thread`, starting it if need be, and waits.
  // False, without running it, if there are too many such threads.
  bool Run(uint64_t client_thread, absl::FunctionRef<void()> task);

  bool Has(uint64_t client_thread) {
    const std::scoped_lock lock(mutex_);
    return mailboxes_.contains(client_thread);
  }

  // Lets that thread end, if there is one.
  void Release(uint64_t client_thread);

 private:
  struct Mailbox;

  std::mutex mutex_;
  std::map<uint64_t, std::shared_ptr<Mailbox>> mailboxes_;
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_OWN_THREADS_H_
