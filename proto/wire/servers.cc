#include "proto/wire/servers.h"

#include <netdb.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <future>
#include <mutex>
#include <random>
#include <set>
#include <string>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "gpuwire/v1/session.pb.h"
#include "proto/wire/address.h"
#include "proto/wire/channel.h"
#include "proto/wire/grpc_bytes.h"
#include "proto/wire/protocol.h"

namespace gpuwire::wire {
namespace {

using absl::StrCat;
using std::chrono::seconds;
using Clock = std::chrono::steady_clock;
using Addresses = std::set<std::string>;

constexpr seconds kLongestLookup{2};
constexpr seconds kLongestAnswer{4};
// How long the other servers get once one will do.
constexpr seconds kPatience{1};
// Behind a virtual address, the next connection may reach a server that is not draining.
constexpr int kTriesWhileDraining = 8;

Addresses LookUp(const HostAndPort& name) {
  addrinfo wanted = {};
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (getaddrinfo(name.host.c_str(), nullptr, &wanted, &found) != 0) return {};
  Addresses addresses;
  for (const addrinfo* one = found; one != nullptr; one = one->ai_next) {
    char host[NI_MAXHOST];
    if (getnameinfo(one->ai_addr, one->ai_addrlen, host, sizeof host, nullptr, 0, NI_NUMERICHOST) ==
        0) {
      addresses.insert(one->ai_family == AF_INET6 ? StrCat("[", host, "]:", name.port)
                                                  : StrCat(host, ":", name.port));
    }
  }
  freeaddrinfo(found);
  return addresses;
}

// On a thread of its own, as a lookup has no timeout. Not valid if there is nothing to look up.
std::future<Addresses> StartLookUp(const std::string& address) {
  const std::optional<HostAndPort> name = SplitAddress(address);
  in_addr literal = {};
  if (!name || IsLocal(address) || address.starts_with('[') ||
      inet_pton(AF_INET, name->host.c_str(), &literal) == 1) {
    return {};
  }
  std::packaged_task<Addresses()> task([name] { return LookUp(*name); });
  std::future<Addresses> result = task.get_future();
  std::thread(std::move(task)).detach();
  return result;
}

struct Probe {
  explicit Probe(Endpoint to) : server(std::move(to)) {}

  void Run() {
    const std::shared_ptr<grpc::Channel> channel = OpenChannel(server);
    std::string bytes;
    const grpc::Status status = CallUnary(*channel, *context, kGetServerInfoMethod, "", bytes);
    v1::GetServerInfoResponse info;
    if (status.error_code() == grpc::CANCELLED) return;  // It is slow, so it comes last.
    if (!status.ok() || !info.ParseFromString(bytes)) {
      const auto code = static_cast<absl::StatusCode>(status.error_code());
      failure = ExplainFailure(server, {code, status.error_message()});
    } else if (info.draining()) {
      failure = absl::UnavailableError(StrCat("the server at ", server.address, " is draining"));
    } else {
      load = std::min(load, info.load());
    }
  }

  Endpoint server;
  std::unique_ptr<grpc::ClientContext> context = std::make_unique<grpc::ClientContext>();
  absl::Status failure;
  double load = 1e9;
};

// Asks all at once.
void RunAll(std::vector<Probe>& probes) {
  std::mutex mutex;
  std::condition_variable changed;
  size_t ended = 0;
  bool has_usable = false;
  std::vector<std::jthread> threads;
  threads.reserve(probes.size());
  for (Probe& probe : probes) {
    probe.context->set_deadline(std::chrono::system_clock::now() + kLongestAnswer);
    threads.emplace_back([&] {
      probe.Run();
      const std::scoped_lock lock(mutex);
      ++ended;
      has_usable |= probe.failure.ok();
      changed.notify_one();
    });
  }
  std::unique_lock lock(mutex);
  changed.wait(lock, [&] { return has_usable || ended == probes.size(); });
  changed.wait_for(lock, kPatience, [&] { return ended == probes.size(); });
  lock.unlock();
  for (const Probe& probe : probes) probe.context->TryCancel();
}

}  // namespace

std::vector<std::string> SplitServers(const std::string& setting) {
  std::vector<std::string> entries = absl::StrSplit(setting, ',');
  for (std::string& entry : entries) {
    absl::StripAsciiWhitespace(&entry);
    if (SocketPath(entry) || SplitAddress(entry).value_or(HostAndPort()).port != 0) continue;
    return SocketPath(setting) ? std::vector{setting}
                               : std::vector<std::string>();  // With a comma.
  }
  return entries;
}

std::vector<Endpoint> FindServers(const Endpoint& setting) {
  const std::vector<std::string> entries = SplitServers(setting.address);
  std::vector<std::future<Addresses>> lookups(entries.size());
  std::ranges::transform(entries, lookups.begin(), StartLookUp);
  const Clock::time_point deadline = Clock::now() + kLongestLookup;
  std::vector<Endpoint> servers;
  for (size_t i = 0; i < entries.size(); ++i) {
    Endpoint server = setting;
    server.address = entries[i];
    const bool found =
        lookups[i].valid() && lookups[i].wait_until(deadline) == std::future_status::ready;
    const Addresses addresses = found ? lookups[i].get() : Addresses();
    if (server.tls && server.server_name.empty() && (found || SocketPath(server.address))) {
      server.server_name = found ? SplitAddress(server.address)->host : "localhost";
    }
    if (addresses.empty()) servers.push_back(server);
    for (const std::string& address : addresses) {
      server.resolved = address;
      if (addresses.size() > 1) server.address = address;
      servers.push_back(server);
    }
  }
  return servers;
}

absl::Status OpenOnLeastLoaded(const Endpoint& setting,
                               absl::FunctionRef<absl::Status(const Endpoint&)> open) {
  std::vector<Probe> probes;
  for (Endpoint& server : FindServers(setting)) probes.emplace_back(std::move(server));
  if (probes.size() > 1) RunAll(probes);
  // Clients that start together must not all pick the first.
  std::ranges::shuffle(probes, std::minstd_rand(std::random_device()()));
  std::ranges::stable_sort(probes, {}, &Probe::load);
  std::vector<absl::Status> failures;
  for (Probe& probe : probes) {
    for (int tries = probe.failure.ok() ? kTriesWhileDraining : 0; tries > 0; --tries) {
      probe.failure = open(probe.server);
      if (probe.failure.ok()) return absl::OkStatus();
      if (!absl::StrContains(probe.failure.message(), kDrainingWords)) break;
    }
    failures.push_back(probe.failure);
  }
  return JoinFailures(failures);
}

absl::Status JoinFailures(const std::vector<absl::Status>& statuses) {
  absl::Status all;
  for (const absl::Status& one : statuses) {
    if (one.ok()) continue;
    all = all.ok() ? one : absl::UnavailableError(StrCat(all.message(), "; and ", one.message()));
  }
  return all;
}

}  // namespace gpuwire::wire
