#include "gpuwire/gpuwire.h"

#include <utility>

#include "client-cpp/session_core.h"
#include "client-cpp/thread_state.h"

namespace gpuwire {

using client::Connection;
using client::SessionCore;
using client::ThreadState;

Session::Session(const Options& options) : core_(std::make_shared<SessionCore>(options)) {}

Session::Session(std::shared_ptr<SessionCore> core) : core_(std::move(core)) {}

Session Session::Current() { return Session(ThreadState::Current().session().shared_from_this()); }

bool Session::ConfigureDefault(const Options& options) {
  return SessionCore::Default().Configure(options);
}

bool Session::Connect() {
  const absl::Status status = core_->Connect().status();
  if (!status.ok()) ThreadState::Current().last_detail = status.message();
  return status.ok();
}

std::string Session::backend() const {
  const std::shared_ptr<Connection> connection = core_->connection();
  return connection == nullptr ? "" : connection->backend();
}

std::string Session::transport() const {
  const std::shared_ptr<Connection> connection = core_->connection();
  if (connection == nullptr) return "";
  return connection->same_host() != nullptr ? "shm" : "grpc";
}

Statistics Session::statistics() const {
  const std::shared_ptr<Connection> connection = core_->connection();
  return connection == nullptr ? Statistics() : connection->statistics();
}

void Session::OnDraining(std::function<void(std::chrono::system_clock::time_point)> listener) {
  if (listener) core_->news().draining.Listen(std::move(listener));
}

void Session::OnLost(std::function<void(std::string)> listener) {
  if (listener) core_->news().lost.Listen(std::move(listener));
}

SessionScope::SessionScope(const Session& session)
    : session_(session.core_),
      outer_(std::exchange(ThreadState::Current().scoped, session_.get())) {}

SessionScope::~SessionScope() { ThreadState::Current().scoped = outer_; }

std::string LastErrorDetail() { return ThreadState::Current().last_detail; }

}  // namespace gpuwire
