// status, health, sessions and top.

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <iostream>
#include <map>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "google/protobuf/wrappers.pb.h"
#include "gpuwire/v1/admin.pb.h"
#include "gpuwire/v1/session.pb.h"
#include "proto/wire/admin_methods.h"
#include "proto/wire/protocol.h"
#include "proto/wire/servers.h"
#include "server/admin/command.h"

namespace gpuwire::admin {
namespace {

using absl::StrCat;
using Row = std::vector<std::string>;
using Clock = std::chrono::steady_clock;

// Visits each server, and fails with the reasons of all that have failed.
absl::Status ForEachServer(const std::function<absl::Status(const wire::Endpoint&)>& visit) {
  const absl::StatusOr<std::vector<wire::Endpoint>> servers = Servers();
  if (!servers.ok()) return servers.status();
  std::vector<absl::Status> statuses;
  for (const wire::Endpoint& server : *servers) statuses.push_back(visit(server));
  return wire::JoinFailures(statuses);
}

void PrintStatus(const std::string& server, const v1::GetServerInfoResponse& info) {
  if (WantsJson()) {
    Row devices;
    for (const std::string& name : info.devices()) devices.push_back(Json::Quote(name));
    return Print(Json()
                     .Text("server", server)
                     .Text("release", info.release())
                     .Count("min_version", info.min_version())
                     .Count("max_version", info.max_version())
                     .Text("backend", info.backend())
                     .List("devices", devices)
                     .Count("sessions", info.sessions())
                     .Number("load", info.load())
                     .Flag("draining", info.draining()));
  }
  std::vector<Row> rows = {{"server", server},
                           {"release", info.release()},
                           {"protocol", StrCat(info.min_version(), " to ", info.max_version())},
                           {"backend", info.backend()}};
  for (int i = 0; i < info.devices_size(); ++i) {
    rows.push_back({StrCat("device ", i), info.devices(i)});
  }
  rows.push_back({"sessions", StrCat(info.sessions())});
  rows.push_back({"load", StrCat(info.load())});
  rows.push_back({"state", info.draining() ? "draining" : "serving"});
  PrintTable(rows);
}

struct Listed {
  std::string server;
  v1::SessionInfo info;
  Clock::time_point time;
};

struct Listing {
  Listing() {
    status = ForEachServer([&](const wire::Endpoint& server) {
      ++servers;
      v1::ListSessionsResponse list;
      absl::Status asked = Ask(server, wire::kListSessionsMethod, v1::ListSessionsRequest(), list);
      if (asked.ok()) ++answers;
      for (const v1::SessionInfo& info : list.sessions()) {
        sessions.push_back({server.address, info, Clock::now()});
      }
      return asked;
    });
  }

  // Those cells that come first in every table.
  Row Start(Row row, const std::string& server) const {
    if (servers > 1) row.insert(row.begin(), server);
    return row;
  }

  absl::Status status;
  int servers = 0;
  int answers = 0;
  std::vector<Listed> sessions;
};

std::string Mebibytes(uint64_t bytes) { return StrCat((bytes + wire::kMiB - 1) / wire::kMiB); }

std::string TenantOf(const v1::SessionInfo& info) {
  return info.tenant().empty() ? "-" : info.tenant();
}

Json Identify(const Listed& session) {
  const v1::SessionInfo& info = session.info;
  return Json()
      .Text("server", session.server)
      .Count("session", info.session())
      .Text("tenant", info.tenant())
      .Text("client", info.client())
      .Count("device_memory", info.device_memory())
      .Count("pinned_memory", info.pinned_memory());
}

// What a session has done in each second since an earlier look.
struct Rates {
  Rates(const Listed& now, const v1::SessionInfo& before, double seconds) : session(&now) {
    const auto rate = [&](auto member) {
      return std::max(0.0, static_cast<double>((now.info.*member)()) -
                               static_cast<double>((before.*member)())) /
             seconds;
    };
    calls = rate(&v1::SessionInfo::calls);
    waits = rate(&v1::SessionInfo::waits);
    errors = rate(&v1::SessionInfo::errors);
    to_device = rate(&v1::SessionInfo::bytes_to_device);
    to_host = rate(&v1::SessionInfo::bytes_to_host);
    queue = rate(&v1::SessionInfo::queue_seconds);
    run = rate(&v1::SessionInfo::run_seconds);
  }

  const Listed* session;
  double calls, waits, errors, to_device, to_host, queue, run;
};

// The busiest first.
std::vector<Rates> Compare(const Listing& before, const Listing& now, double interval) {
  std::map<std::pair<std::string, uint64_t>, const Listed*> earlier;
  for (const Listed& old : before.sessions) earlier[{old.server, old.info.session()}] = &old;
  std::vector<Rates> all;
  for (const Listed& session : now.sessions) {
    const Listed* old = earlier[{session.server, session.info.session()}];
    if (old == nullptr) {
      all.emplace_back(session, v1::SessionInfo(),
                       std::max<double>(interval, session.info.age_seconds()));
    } else {
      all.emplace_back(session, old->info,
                       std::chrono::duration<double>(session.time - old->time).count());
    }
  }
  std::ranges::stable_sort(all, std::greater(), &Rates::calls);
  return all;
}

void PrintTop(const Listing& listing, const std::vector<Rates>& all) {
  Row objects;
  std::vector<Row> rows = {
      listing.Start({"SESSION", "TENANT", "DEVICE_MIB", "CALLS/S", "WAITS/S", "ERRORS/S", "IN_MB/S",
                     "OUT_MB/S", "QUEUE%", "RUN%", "CLIENT"},
                    "SERVER")};
  const auto whole = [](double number) { return absl::StrFormat("%.0f", number); };
  for (const Rates& rates : all) {
    const v1::SessionInfo& info = rates.session->info;
    objects.push_back(Identify(*rates.session)
                          .Number("calls_per_second", rates.calls)
                          .Number("waits_per_second", rates.waits)
                          .Number("errors_per_second", rates.errors)
                          .Number("bytes_to_device_per_second", rates.to_device)
                          .Number("bytes_to_host_per_second", rates.to_host)
                          .Number("queue_share", rates.queue)
                          .Number("run_share", rates.run)
                          .ToString());
    rows.push_back(
        listing.Start({StrCat(info.session()), TenantOf(info), Mebibytes(info.device_memory()),
                       whole(rates.calls), whole(rates.waits), whole(rates.errors),
                       whole(rates.to_device / 1e6), whole(rates.to_host / 1e6),
                       whole(100 * rates.queue), whole(100 * rates.run), info.client()},
                      rates.session->server));
  }
  WantsJson() ? Print(Json().List("sessions", objects)) : PrintTable(rows);
}

}  // namespace

absl::Status ShowStatus() {
  const char* gap = "";
  return ForEachServer([&](const wire::Endpoint& server) {
    v1::GetServerInfoResponse info;
    absl::Status status = Ask(server, wire::kGetServerInfoMethod, v1::GetServerInfoRequest(), info);
    if (!status.ok()) return status;
    if (!WantsJson()) std::cout << std::exchange(gap, "\n");
    PrintStatus(server.address, info);
    return status;
  });
}

absl::Status ShowHealth() {
  return ForEachServer([](const wire::Endpoint& server) {
    // These have the same fields as the messages of grpc.health.v1.
    const google::protobuf::StringValue service;
    google::protobuf::Int32Value state;
    constexpr int kServing = 1;
    absl::Status status = Ask(server, "/grpc.health.v1.Health/Check", service, state);
    if (!status.ok()) return status;
    if (state.value() != kServing) {
      return absl::UnavailableError("the server at " + server.address + " is draining");
    }
    if (WantsJson()) {
      Print(Json().Text("server", server.address).Flag("serving", true));
    } else {
      PrintTable({{server.address, "serving"}});
    }
    return absl::OkStatus();
  });
}

absl::Status ShowSessions() {
  const Listing listing;
  if (listing.answers == 0) return listing.status;
  Row objects;
  std::vector<Row> rows = {listing.Start(
      {"SESSION", "TENANT", "GPUS", "DEVICE_MIB", "PINNED_MIB", "AGE", "WORKER", "CLIENT"},
      "SERVER")};
  for (const Listed& session : listing.sessions) {
    const v1::SessionInfo& info = session.info;
    Row gpus;
    for (const uint32_t gpu : info.gpus()) gpus.push_back(StrCat(gpu));
    objects.push_back(Identify(session)
                          .List("gpus", gpus)
                          .Count("worker", info.worker())
                          .Count("age_seconds", info.age_seconds())
                          .Count("calls", info.calls())
                          .Count("waits", info.waits())
                          .Count("errors", info.errors())
                          .Count("bytes_to_device", info.bytes_to_device())
                          .Count("bytes_to_host", info.bytes_to_host())
                          .Number("queue_seconds", info.queue_seconds())
                          .Number("run_seconds", info.run_seconds())
                          .ToString());
    rows.push_back(listing.Start({StrCat(info.session()), TenantOf(info), absl::StrJoin(gpus, ","),
                                  Mebibytes(info.device_memory()), Mebibytes(info.pinned_memory()),
                                  absl::FormatDuration(absl::Seconds(info.age_seconds())),
                                  StrCat(info.worker()), info.client()},
                                 session.server));
  }
  WantsJson() ? Print(Json().List("sessions", objects)) : PrintTable(rows);
  return listing.status;
}

absl::Status ShowTop(double interval_seconds, int count) {
  const bool redraws = !WantsJson() && count == 0 && isatty(STDOUT_FILENO) != 0;
  Listing before;
  for (int shown = 0; before.answers != 0 && (redraws || shown < std::max(count, 1)); ++shown) {
    std::this_thread::sleep_for(std::chrono::duration<double>(interval_seconds));
    Listing now;
    if (redraws) std::cout << "\x1b[H\x1b[2J";
    if (now.answers != 0) PrintTop(now, Compare(before, now, interval_seconds));
    if (redraws) std::cout << Printable(now.status.message()) << std::flush;
    before = std::move(now);
  }
  return before.status;
}

}  // namespace gpuwire::admin
