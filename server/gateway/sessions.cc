#include "server/gateway/sessions.h"

#include <unistd.h>

#include <cerrno>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "proto/wire/protocol.h"
#include "server/log.h"

namespace gpuwire::gateway {
namespace {

using absl::StrCat;

absl::Status Stopping() { return absl::UnavailableError("the server is shutting down"); }

}  // namespace

size_t Sessions::size() const {
  const std::scoped_lock lock(mutex_);
  return sessions_.size();
}

absl::StatusOr<std::shared_ptr<Session>> Sessions::Open(Kind kind, std::string_view client) {
  char secret[16];
  if (getentropy(secret, sizeof(secret)) != 0) return absl::ErrnoToStatus(errno, "no randomness");
  const uint64_t number = ++last_number_;
  absl::StatusOr<std::unique_ptr<WorkerProcess>> worker = WorkerProcess::Start(options_, number);
  if (!worker.ok()) {
    LogError(worker.status().message());
    return absl::UnavailableError(worker.status().message());
  }
  auto session = std::make_shared<Session>(number, absl::BytesToHexString({secret, sizeof(secret)}),
                                           *std::move(worker), nullptr);
  if (kind == Kind::kTyped) session->typed = std::make_unique<TypedCalls>(*session->worker);

  const std::scoped_lock lock(mutex_);
  if (stopping_) return Stopping();
  sessions_[session->token] = session;
  LogInfo(StrCat("session ", number, ": opened for ", absl::CHexEscape(client.substr(0, 200)),
                 ", worker ", session->worker->pid()));
  return session;
}

absl::StatusOr<std::shared_ptr<Session>> Sessions::Find(Kind kind, const std::string& token) const {
  const std::scoped_lock lock(mutex_);
  const auto found = sessions_.find(token);
  if (found == sessions_.end()) {
    return absl::NotFoundError(StrCat("the `", wire::kTokenKey,
                                      "` metadata names no open session; ",
                                      "it is missing, or the session has ended"));
  }
  if ((found->second->typed != nullptr) != (kind == Kind::kTyped)) {
    return absl::FailedPreconditionError(
        "typed RPCs need a session from OpenSession, and Transfer one from Run");
  }
  return found->second;
}

absl::Status Sessions::Close(Session& session, const absl::Status& reason) {
  session.worker->Stop(reason);
  absl::Status end = session.worker->Wait();
  std::unique_lock lock(mutex_);
  const auto node = sessions_.extract(session.token);
  lock.unlock();
  if (node.empty()) return end;
  if (end.ok()) {
    LogInfo(StrCat("session ", session.number, ": closed"));
  } else {
    LogWarning(StrCat("session ", session.number, ": ended: ", end.message()));
  }
  return end;
}

void Sessions::CloseIdle() {
  for (const std::shared_ptr<Session>& session : Snapshot()) {
    if (session->typed == nullptr || !session->typed->Expired(options_.idle_timeout)) continue;
    Close(*session, absl::UnavailableError("it was idle for longer than --idle_timeout"))
        .IgnoreError();
  }
}

void Sessions::CloseAll() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  const std::vector<std::shared_ptr<Session>> all = Snapshot();
  for (const std::shared_ptr<Session>& session : all) session->worker->Stop(Stopping());
  for (const std::shared_ptr<Session>& session : all) Close(*session, Stopping()).IgnoreError();
}

std::vector<std::shared_ptr<Session>> Sessions::Snapshot() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<Session>> all;
  all.reserve(sessions_.size());
  for (const auto& [token, session] : sessions_) all.push_back(session);
  return all;
}

}  // namespace gpuwire::gateway
