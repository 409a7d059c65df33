#include "server/gateway/sessions.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "proto/wire/credentials.h"
#include "proto/wire/protocol.h"
#include "proto/wire/secret.h"
#include "proto/wire/servers.h"
#include "proto/wire/text_file.h"
#include "server/log.h"

namespace gpuwire::gateway {
namespace {

using absl::StrCat;
using enum Resource;

// Clients wait four seconds for their welcome, and so this counts from the request's arrival.
constexpr absl::Duration kContextPatience = absl::Seconds(3);

constexpr size_t kMarkDigits = 16;
constexpr size_t kSecretBytes = 16;

absl::Status Draining() {
  return absl::UnavailableError(
      StrCat("the server ", wire::kDrainingWords, ", and opens no new session"));
}

// What a session costs its tenant before it has done anything.
absl::StatusOr<std::unique_ptr<Account>> Admit(const Tenant& tenant, uint64_t context_bytes) {
  auto account = std::make_unique<Account>(tenant.budget);
  if (tenant.name.empty()) return account;
  for (const auto& [resource, amount] : {std::pair(kSessions, uint64_t{1}),
                                         {kQueuedBytes, tenant.session_limits[kQueuedBytes]},
                                         {kDeviceMemory, context_bytes}}) {
    const Balance balance = account->Charge(resource, amount);
    if (balance.granted != 0) continue;
    return absl::ResourceExhaustedError(
        StrCat("a session needs ", amount, " of tenant ", tenant.name, "'s limit on ",
               NameOf(resource), ", and ", balance.unused, " of ", balance.limit, " is left; ",
               amount > balance.limit ? "the limit must be raised" : "retry when some is free"));
  }
  return account;
}

Assignment AssignmentFor(const Tenant& tenant, const Options& options) {
  Assignment assignment;
  assignment.session_limits = tenant.session_limits;
  assignment.metered[kDeviceMemory] = assignment.metered[kPinnedMemory] = !tenant.name.empty();
  assignment.metered[kHandles] = tenant.limits[kHandles] != kNoLimit;
  assignment.counts_overhead = options.context_memory != 0;
  return assignment;
}

}  // namespace

uint64_t Session::Held(Resource resource) const {
  if (!owner.tenant->name.empty()) return worker->Held(resource);
  return resource == kDeviceMemory ? meter->device_memory() : meter->pinned_memory();
}

void Usage::Add(const Counters& more) {
  std::ranges::transform(counters, more, counters.begin(), std::plus());
}

std::map<uint32_t, int> Sessions::Loads() const {
  std::map<uint32_t, int> loads;
  for (const std::shared_ptr<Session>& session : All()) {
    for (const uint32_t gpu : session->gpus) loads[gpu] += session->worker->stopped() ? 0 : 1;
  }
  return loads;
}

double Sessions::Load(const Gpus& gpus) const {
  std::map<uint32_t, int> loads = Loads();
  double sum = 0;
  for (const uint32_t gpu : gpus) sum += loads[gpu];
  return sum / static_cast<double>(gpus.size());
}

Gpus Sessions::LeastLoaded(Gpus permitted, size_t count) const {
  if (count == permitted.size()) return permitted;
  std::map<uint32_t, int> loads = Loads();
  std::ranges::stable_sort(permitted, {}, [&](uint32_t gpu) { return loads[gpu]; });
  permitted.resize(count);
  return permitted;
}

Sessions::Found Sessions::Start(Kind kind, const Caller& caller, const std::string& client,
                                const Gpus& permitted, size_t count) {
  if (draining_) return Draining();
  const Tenant& tenant = *caller.tenant;
  absl::StatusOr<std::unique_ptr<Account>> admitted =
      Admit(tenant, count * options_.context_memory);
  if (!admitted.ok()) return admitted.status();
  const absl::StatusOr<std::string> secret = wire::NewSecret(kSecretBytes);
  if (!secret.ok()) return secret.status();
  absl::StatusOr<std::unique_ptr<Meter>> meter = Meter::Create(tenant.name);
  if (!meter.ok()) return meter.status();
  auto session = std::make_shared<Session>();
  session->meter = *std::move(meter);
  session->token = Mark() + absl::BytesToHexString(*secret);
  session->owner = caller;
  session->client = client;
  session->opened = absl::Now();

  const std::scoped_lock placing(placing_);
  session->gpus = LeastLoaded(permitted, count);
  absl::StatusOr<WarmWorkers::Worker> worker = warm_.Take(session->gpus);
  if (!worker.ok()) return worker.status();
  session->number = worker->number;
  session->worker = std::move(worker->process);
  launcher_.LendCache(tenant.name, *session->worker);
  session->worker->Assign(AssignmentFor(tenant, options_), tenant.exports->get(),
                          session->meter->TakeFile().get(), tenant.budget, *std::move(admitted));
  if (kind == Kind::kTyped) session->typed = std::make_unique<TypedCalls>(*session->worker);

  const std::scoped_lock lock(mutex_);
  if (draining_) return Draining();
  sessions_[wire::HashToken(session->token)] = session;
  ++usages_[tenant.name].opened;
  LogInfo(
      StrCat("opened for ", client, tenant.name.empty() ? "" : " of tenant ", tenant.name,
             " on GPU ", absl::StrJoin(session->gpus, ","), ", worker ", session->worker->pid()),
      {session->number, tenant.name});
  return session;
}

Sessions::Found Sessions::Open(Kind kind, const Caller& caller, const std::string& client,
                               uint32_t gpus) {
  Found session = Place(kind, caller, client, gpus);
  const std::scoped_lock lock(mutex_);
  if (!session.ok()) ++usages_[caller.tenant->name].refused;
  return session;
}

Sessions::Found Sessions::Place(Kind kind, const Caller& caller, const std::string& client,
                                uint32_t gpus) {
  Gpus permitted = caller.tenant->gpus;
  const size_t count = std::min<size_t>(
      {gpus == 0 ? options_.default_gpus : gpus, caller.tenant->gpu_count, permitted.size()});
  const std::string name = absl::CHexEscape(client.substr(0, 200));
  const absl::Time deadline = absl::Now() + kContextPatience;
  while (true) {
    Found session = Start(kind, caller, name, permitted, count);
    if (!session.ok() || (*session)->worker->AwaitReady(deadline - absl::Now())) return session;
    absl::Status reason = Close(**session, absl::OkStatus());
    if (!absl::IsResourceExhausted(reason)) return reason.ok() ? Draining() : reason;
    const uint32_t full = (*session)->gpus.front();
    if (warm_.MakeRoomOn(full)) continue;
    std::erase(permitted, full);
    if (permitted.size() < count) return reason;
  }
}

void Sessions::ListensOn(const std::string& address) {
  char host[256] = {};
  gethostname(host, sizeof host - 1);
  // Containers have host names of their own, and machines boots.
  const std::string boot = wire::ReadTextFile("/proc/sys/kernel/random/boot_id").value_or("");
  const std::string hash = wire::HashToken(StrCat(boot, " ", host, " ", address));
  mark_ = std::strtoull(hash.substr(0, kMarkDigits).c_str(), nullptr, 16);
}

std::string Sessions::Mark() const { return StrCat(absl::Hex(mark_.load(), absl::kZeroPad16)); }

absl::Status Sessions::Unknown(Kind kind, const std::string& token) const {
  if (token.size() != kMarkDigits + (2 * kSecretBytes) || token.starts_with(Mark())) {
    return absl::NotFoundError(StrCat("the `", wire::kTokenKey,
                                      "` metadata names no open session; ",
                                      "it is missing, or the session has ended"));
  }
  return {kind == Kind::kStream ? absl::StatusCode::kUnavailable : absl::StatusCode::kNotFound,
          StrCat("the session ", wire::kElsewhereWords, ", and this address leads to several")};
}

Sessions::Found Sessions::Find(Kind kind, const Caller& caller, const std::string& token,
                               uint64_t queued_bytes) const {
  const std::string key = wire::HashToken(token);  // So the time of the search gives nothing away.
  std::unique_lock lock(mutex_);
  const auto found = sessions_.find(key);
  if (found == sessions_.end() || found->second->owner.tenant->name != caller.tenant->name) {
    return Unknown(kind, token);
  }
  const std::shared_ptr<Session> session = found->second;
  lock.unlock();
  if ((session->typed != nullptr) != (kind == Kind::kTyped)) {
    return absl::FailedPreconditionError(
        "typed RPCs need a session from OpenSession, and Transfer one from Run");
  }
  const uint64_t queued = session->queued_bytes += queued_bytes;
  std::shared_ptr<Session> held(
      session.get(), [session, queued_bytes](Session*) { session->queued_bytes -= queued_bytes; });
  const uint64_t limit = session->owner.tenant->session_limits[kQueuedBytes];
  if (queued_bytes == 0 || queued <= limit) return held;
  return absl::ResourceExhaustedError(
      StrCat("the session's open calls and streams have reached its limit on queued_bytes (", limit,
             "); retry when some have ended"));
}

absl::Status Sessions::Close(Session& session, const absl::Status& reason) {
  session.worker->Stop(reason);
  absl::Status end = session.worker->Wait();
  std::unique_lock lock(mutex_);
  const auto node = sessions_.extract(wire::HashToken(session.token));
  if (node.empty()) return end;
  const LogSubject subject = {session.number, session.owner.tenant->name};
  Usage& usage = usages_[subject.tenant];
  usage.Add(session.meter->Read());
  if (!end.ok()) ++usage.lost;
  lock.unlock();
  if (end.ok()) {
    LogInfo("closed", subject);
  } else {
    LogWarning(StrCat("ended: ", end.message()), subject);
  }
  return end;
}

void Sessions::Tend(const Tenants& tenants) {
  for (const std::shared_ptr<Session>& session : All()) {
    const auto tenant = tenants.Identify(session->owner.credential);
    const char* reason = nullptr;
    if (!tenant.ok() || (*tenant)->name != session->owner.tenant->name) {
      reason = "its token or certificate was taken out of the tenants file";
    } else if (session->typed != nullptr && session->typed->Expired(options_.idle_timeout)) {
      reason = "it was idle for longer than --idle_timeout";
    }
    if (reason != nullptr) Close(*session, absl::UnavailableError(reason)).IgnoreError();
  }
  if (!draining_) warm_.Refill();
}

void Sessions::CloseAll() {
  RefuseNew();
  const absl::Status reason = absl::UnavailableError("the server is shutting down");
  const std::vector<std::shared_ptr<Session>> all = All();
  for (const std::shared_ptr<Session>& session : all) session->worker->Stop(reason);
  for (const std::shared_ptr<Session>& session : all) Close(*session, reason).IgnoreError();
}

std::vector<std::shared_ptr<Session>> Sessions::All() const {
  std::vector<std::shared_ptr<Session>> all;
  {
    const std::scoped_lock lock(mutex_);
    all.reserve(sessions_.size());
    for (const auto& [key, session] : sessions_) all.push_back(session);
  }
  std::ranges::sort(all, {}, &Session::opened);
  return all;
}

std::map<std::string, Usage> Sessions::Usages() const {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, Usage> usages = usages_;
  for (const auto& [key, session] : sessions_) {
    Usage& usage = usages[session->owner.tenant->name];
    usage.Add(session->meter->Read());
    if (session->worker->stopped()) continue;
    ++usage.open;
    usage.device_memory += session->Held(kDeviceMemory);
    usage.pinned_memory += session->Held(kPinnedMemory);
  }
  return usages;
}

}  // namespace gpuwire::gateway
