#include "client-cpp/thread_state.h"

#include <pthread.h>

namespace gpuwire::client {

// A pthread key, unlike a thread_local, outlives the program's own thread-locals, and in the main
// thread its statics.
ThreadState& ThreadState::Current() {
  static const pthread_key_t kKey = [] {
    pthread_key_t key = 0;
    pthread_key_create(&key, [](void* state) { delete static_cast<ThreadState*>(state); });
    return key;
  }();
  auto* state = static_cast<ThreadState*>(pthread_getspecific(kKey));
  if (state == nullptr) {
    state = new ThreadState;
    pthread_setspecific(kKey, state);
  }
  return *state;
}

ThreadState::~ThreadState() {
  for (const InSession& entry : sessions_) {
    const std::shared_ptr<SessionCore> session = entry.session.lock();
    const std::shared_ptr<Connection> connection = session ? session->connection() : nullptr;
    if (connection != nullptr) connection->EndThread(id);
  }
}

ThreadState::InSession& ThreadState::In(SessionCore& session) {
  for (InSession& entry : sessions_) {
    if (entry.session_id == session.id()) return entry;
  }
  sessions_.remove_if([](const InSession& entry) { return entry.session.expired(); });
  return sessions_.emplace_back(session.id(), session.weak_from_this());
}

}  // namespace gpuwire::client
