// What belongs to the calling thread.

#ifndef GPUWIRE_CLIENT_CPP_THREAD_STATE_H_
#define GPUWIRE_CLIENT_CPP_THREAD_STATE_H_

#include <cstdint>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "client-cpp/session_core.h"

namespace gpuwire::client {

// Used by its own thread only. When that ends, it tells each session that it has called.
class ThreadState {
 public:
  struct Context {
    uint64_t id;
    int device;
  };

  struct InSession {
    uint64_t session_id;
    std::weak_ptr<SessionCore> session;
    int device = 0;           // The current context's, or without one `chosen_device`.
    uint64_t connection = 0;  // The one that the next belongs to.
    uint64_t failures_seen = 0;
    // The last connection that it has reset or made something on, or else its first.
    uint64_t home = 0;
    int chosen_device = 0;               // By cudaSetDevice.
    std::vector<Context> contexts = {};  // The driver's stack. The last is current.
  };

  // Usable at any time, in static and thread-local destructors too.
  static ThreadState& Current();

  ThreadState(const ThreadState&) = delete;
  ThreadState& operator=(const ThreadState&) = delete;

  SessionCore& session() const { return scoped != nullptr ? *scoped : SessionCore::Default(); }
  InSession& In(SessionCore& session);

  const uint64_t id = NewId();
  SessionCore* scoped = nullptr;  // Set by a SessionScope, which owns it.
  int last_error = 0;             // For cudaGetLastError.
  std::string last_detail;
  bool runs_callbacks = false;

 private:
  ThreadState() = default;
  ~ThreadState();

  std::list<InSession> sessions_;
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_THREAD_STATE_H_
