// Failures of calls that had already returned success, until the threads that should know do.

#ifndef GPUWIRE_SERVER_WORKER_DEFERRED_FAILURES_H_
#define GPUWIRE_SERVER_WORKER_DEFERRED_FAILURES_H_

#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>

#include "proto/wire/spec.h"
#include "server/worker/outcome.h"

namespace gpuwire::worker {

// Thread-safe. It keeps nothing for a thread that has had no failure: each call brings its thread's
// place in the list.
class DeferredFailures {
 public:
  struct Report {
    Outcome outcome;  // In the enum of the call that reports it.
    uint64_t seen;    // Reply.failures_seen
  };

  void Record(uint64_t thread, const wire::LibrarySpec& library, const char* function,
              const Outcome& outcome);

  // The failure, if any, that a waiting call of `operation` must report instead of running. Only
  // one that reads back reports those of other threads.
  std::optional<Report> Take(uint64_t thread, uint64_t seen, const wire::OperationSpec& operation,
                             bool reads_back);

 private:
  struct Entry {
    uint64_t number;
    uint64_t thread;
    const wire::LibrarySpec* library;
    int status;
    std::string detail;
    bool owner_knows = false;
  };

  std::mutex mutex_;
  std::deque<Entry> entries_;
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_DEFERRED_FAILURES_H_
