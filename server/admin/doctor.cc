// doctor: goes the way of a client step by step, with the real client, and says where it ends.

#include <algorithm>
#include <chrono>
#include <functional>
#include <iostream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client-cpp/settings.h"
#include "cuda_runtime_api.h"
#include "gpuwire/v1/session.pb.h"
#include "proto/wire/protocol.h"
#include "proto/wire/servers.h"
#include "server/admin/command.h"

namespace gpuwire::admin {
namespace {

using absl::StrCat;
using absl::StrFormat;
using Finding = absl::StatusOr<std::string>;

// The median time of `step` in seconds, over `most` runs or as many as fit two seconds. Nothing
// if it fails.
std::optional<double> Time(int most, const std::function<cudaError_t()>& step) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(2);
  std::vector<double> times;
  while (std::ssize(times) < most && (times.empty() || Clock::now() < deadline)) {
    const Clock::time_point start = Clock::now();
    if (step() != cudaSuccess) return std::nullopt;
    times.push_back(std::chrono::duration<double>(Clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

absl::Status CallFailure() { return absl::UnavailableError(LastErrorDetail()); }

class Examination {
 public:
  absl::Status Run() {
    const bool healthy = Check("settings", ReadSettings()) && Check("names", FindServers()) &&
                         AskServers() && Check("session", Connect());
    if (healthy) {
      const SessionScope scope(session_);
      if (Check("latency", MeasureLatency())) Check("bandwidth", MeasureBandwidth());
    }
    if (WantsJson()) Print(report_.Flag("ok", status_.ok()).List("checks", checks_));
    return status_;
  }

 private:
  bool Check(const char* name, const Finding& finding) {
    const std::string detail = finding.ok() ? *finding : std::string(finding.status().message());
    checks_.push_back(
        Json().Text("name", name).Flag("ok", finding.ok()).Text("detail", detail).ToString());
    if (!finding.ok())
      status_.Update(absl::UnavailableError(StrCat("the check of ", name, " failed")));
    if (!WantsJson()) {
      std::cout << StrFormat("%-10s %-7s %s\n", name, finding.ok() ? "ok" : "FAILED",
                             Printable(detail))
                << std::flush;
    }
    return finding.ok();
  }

  Finding ReadSettings() {
    const absl::StatusOr<client::Settings> settings = client::ResolveSettings(ClientOptions());
    if (!settings.ok()) return settings.status();
    const wire::Endpoint& server = settings->server;
    return StrCat(server.address, server.tls ? ", TLS" : ", no TLS",
                  server.token.empty() ? ", no token" : ", a token",
                  server.chain.path.empty() ? "" : ", a client certificate");
  }

  Finding FindServers() {
    absl::StatusOr<std::vector<wire::Endpoint>> servers = Servers();
    if (!servers.ok()) return servers.status();
    servers_ = *std::move(servers);
    return absl::StrJoin(servers_, ", ", [](std::string* text, const wire::Endpoint& server) {
      *text += server.resolved.empty() ? server.address : server.resolved;
    });
  }

  static Finding AskServer(const wire::Endpoint& server) {
    v1::GetServerInfoResponse info;
    absl::Status status = Ask(server, wire::kGetServerInfoMethod, v1::GetServerInfoRequest(), info);
    if (!status.ok()) return status;
    if (info.draining()) return absl::UnavailableError(server.address + " is draining");
    return StrCat(server.address, ": gpuwire ", info.release(), ", ", info.backend(), " backend, ",
                  absl::StrJoin(info.devices(), ", "));
  }

  // Whether any is of use.
  bool AskServers() {
    return std::ranges::count_if(servers_, [&](const wire::Endpoint& server) {
             return Check("server", AskServer(server));
           }) != 0;
  }

  Finding Connect() {
    if (!session_.Connect()) return CallFailure();
    report_.Text("transport", session_.transport());
    return session_.transport() == "shm" ? "over shared memory" : "over gRPC";
  }

  Finding MeasureLatency() {
    const std::optional<double> seconds = Time(200, cudaDeviceSynchronize);
    if (!seconds) return CallFailure();
    report_.Number("latency_seconds", *seconds);
    return StrFormat("%.0f microseconds for a call that waits", *seconds * 1e6);
  }

  Finding MeasureBandwidth() {
    size_t free = 0;
    size_t total = 0;
    if (cudaMemGetInfo(&free, &total) != cudaSuccess) return CallFailure();
    const size_t size = std::clamp<size_t>(free / 2, 1, 32 * wire::kMiB);
    std::vector<char> sent(size);
    std::vector<char> received(size);
    for (size_t i = 0; i < size; ++i) sent[i] = static_cast<char>(i % 251);
    void* device = nullptr;
    if (cudaMalloc(&device, size) != cudaSuccess) return CallFailure();
    const std::optional<double> up = Time(5, [&] {
      const cudaError_t status = cudaMemcpy(device, sent.data(), size, cudaMemcpyHostToDevice);
      return status == cudaSuccess ? cudaDeviceSynchronize() : status;
    });
    if (!up) return CallFailure();
    const std::optional<double> down =
        Time(5, [&] { return cudaMemcpy(received.data(), device, size, cudaMemcpyDeviceToHost); });
    if (!down) return CallFailure();
    if (received != sent) return absl::DataLossError("the bytes came back changed");
    const auto bytes = static_cast<double>(size);
    report_.Number("bytes_to_device_per_second", bytes / *up)
        .Number("bytes_to_host_per_second", bytes / *down);
    return StrFormat("%.0f MB/s to the device and %.0f MB/s back, in copies of %d KiB",
                     bytes / *up / 1e6, bytes / *down / 1e6, size / 1024);
  }

  Session session_{ClientOptions()};
  std::vector<wire::Endpoint> servers_;
  Json report_;
  std::vector<std::string> checks_;
  absl::Status status_;
};

}  // namespace

absl::Status Doctor() { return Examination().Run(); }

}  // namespace gpuwire::admin
