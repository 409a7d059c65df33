#include "server/gateway/sessions.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "proto/wire/protocol.h"
#include "proto/wire/secret.h"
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

absl::StatusOr<std::shared_ptr<Session>> Sessions::Prepare(bool warm) {
  const absl::StatusOr<std::string> secret = wire::NewSecret(16);
  if (!secret.ok()) return secret.status();
  const uint64_t number = ++last_number_;
  absl::StatusOr<std::unique_ptr<WorkerProcess>> worker =
      WorkerProcess::Start(options_, number, warm);
  if (!worker.ok()) {
    LogError(worker.status().message());
    return absl::UnavailableError(worker.status().message());
  }
  return std::make_shared<Session>(number, absl::BytesToHexString(*secret), *std::move(worker),
                                   nullptr);
}

std::shared_ptr<Session> Sessions::TakeWarm() {
  const std::scoped_lock lock(mutex_);
  // Creating a context holds up the driver, which the new session needs first.
  next_warm_up_ = std::max(next_warm_up_, absl::Now() + absl::Milliseconds(200));
  const auto live =
      std::ranges::find_if(warm_, [](const auto& s) { return !s->worker->stopped(); });
  if (live == warm_.end()) return nullptr;
  std::shared_ptr<Session> session = std::move(*live);
  warm_.erase(live);
  return session;
}

void Sessions::WarmUp() {
  std::unique_lock lock(mutex_);
  if (std::erase_if(warm_, [](const auto& session) { return session->worker->stopped(); }) != 0) {
    LogWarning("a warm worker has died; the next starts in 10 s");
    next_warm_up_ = absl::Now() + absl::Seconds(10);
  }
  if (warm_.size() >= options_.warm_workers || absl::Now() < next_warm_up_) return;
  lock.unlock();
  absl::StatusOr<std::shared_ptr<Session>> session = Prepare(/*warm=*/true);
  lock.lock();
  if (session.ok()) {
    warm_.push_back(*std::move(session));
  } else {
    next_warm_up_ = absl::Now() + absl::Seconds(10);
  }
}

absl::StatusOr<std::shared_ptr<Session>> Sessions::Open(Kind kind, std::string_view client) {
  std::shared_ptr<Session> session = TakeWarm();
  if (session == nullptr) {
    absl::StatusOr<std::shared_ptr<Session>> cold = Prepare(/*warm=*/false);
    if (!cold.ok()) return cold;
    session = *std::move(cold);
  }
  if (kind == Kind::kTyped) session->typed = std::make_unique<TypedCalls>(*session->worker);

  const std::scoped_lock lock(mutex_);
  if (stopping_) return Stopping();
  sessions_[session->token] = session;
  LogInfo(StrCat("session ", session->number, ": opened for ",
                 absl::CHexEscape(client.substr(0, 200)), ", worker ", session->worker->pid()));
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
