// gpuwired: the gateway. It serves gRPC, starts a worker for each session, and never touches CUDA.

#include <malloc.h>

#include <filesystem>
#include <string>
#include <tuple>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "absl/flags/usage_config.h"
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/log/log_sink.h"
#include "absl/log/log_sink_registry.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "proto/wire/address.h"
#include "proto/wire/protocol.h"
#include "server/gateway/server.h"
#include "server/log.h"

ABSL_FLAG(std::string, backend, "cuda", "cuda for NVIDIA's libraries on a GPU, or cpu.");
ABSL_FLAG(std::string, listen, gpuwire::wire::kDefaultAddress,
          "HOST:PORT or unix:PATH. Port 0 picks a free one.");
ABSL_FLAG(std::string, port_file, "", "A file that holds the port while the server is ready.");
ABSL_FLAG(std::string, session_memory_limit, "",
          "The device memory that one session may allocate, as in 256MiB. No limit if empty.");
ABSL_FLAG(std::string, idle_timeout, "10m",
          "A session of typed RPCs ends after this long without a call.");
ABSL_FLAG(std::string, shm_dir, gpuwire::wire::kDefaultShmDir,
          "A memory-backed folder that clients on this host see too. If empty, all use gRPC.");
ABSL_FLAG(std::string, state_dir, "",
          "A folder for workers' scratch space and tenants' caches of compiled kernels.");
ABSL_FLAG(std::string, jit_cache_size, "1GiB", "What --state_dir keeps of each tenant's caches.");
ABSL_FLAG(uint16_t, warm_workers, 1,
          "How many workers wait for a session with a context ready: for each GPU, or in all with "
          "--default_gpus=all.");
ABSL_FLAG(std::string, default_gpus, "",
          "What a session sees unless it asks: 1 for the least loaded GPU, or all. By default 1 "
          "with --tenants, and else all.");
ABSL_FLAG(std::string, context_memory, "",
          "What a session counts against its tenant's device_memory for each GPU that it sees. By "
          "default 768MiB with cuda, and 0 with cpu.");
ABSL_FLAG(std::string, tls_cert, "", "A PEM file with the server's chain of certificates.");
ABSL_FLAG(std::string, tls_key, "", "A PEM file with its private key.");
ABSL_FLAG(std::string, tls_client_ca, "", "A PEM file of who may issue clients' certificates.");
ABSL_FLAG(std::string, tenants, "", "A file of who may use the server, and how much of it.");
ABSL_FLAG(bool, insecure, false, "Listen beyond loopback without TLS or without --tenants.");
ABSL_FLAG(std::string, confinement, "auto",
          "Of workers: auto for as much as the kernel can do, required, or off.");
ABSL_FLAG(std::vector<std::string>, worker_env, {}, "More variables that confined workers get.");
ABSL_FLAG(std::vector<std::string>, worker_read, {}, "More paths that confined workers may read.");
ABSL_FLAG(std::vector<std::string>, worker_write, {}, "More paths that they may read and write.");
ABSL_FLAG(std::string, grace_period, "30s", "How long a session outlives a broken connection.");
ABSL_FLAG(std::string, heartbeat, "5s", "The time between a stream's heartbeats.");
ABSL_FLAG(std::string, drain_time, "30s", "How long sessions may go on after SIGTERM.");
ABSL_FLAG(std::string, metrics_listen, "", "HOST:PORT for Prometheus's /metrics. Off if empty.");
ABSL_FLAG(std::string, health_listen, "",
          "HOST:PORT for gRPC health checks without TLS, as Kubernetes makes them. Off if empty.");
ABSL_FLAG(std::string, log_format, "text", "text, or json for an object on each line.");
ABSL_FLAG(std::string, backend_overlay, "",
          "A shared library whose functions replace the backend's, to inject faults in tests.");

namespace gpuwire::gateway {
namespace {

absl::Status BadFlag(std::string_view flag, std::string_view problem) {
  return absl::InvalidArgumentError(absl::StrCat(flag, ": ", problem));
}

// Passes gRPC's errors on, so that they have the log's format.
class GrpcLog : public absl::LogSink {
  void Send(const absl::LogEntry& entry) override {
    if (entry.log_severity() == absl::LogSeverity::kError) {
      LogError(absl::StrCat("gRPC: ", entry.text_message()));
    }
  }
};

absl::Status ReadReporting(Options& options) {
  const std::string format = absl::GetFlag(FLAGS_log_format);
  if (format != "text" && format != "json") {
    return BadFlag("--log_format", "\"" + format + "\" is neither text nor json");
  }
  options.json_log = format == "json";
  options.metrics_listen = absl::GetFlag(FLAGS_metrics_listen);
  options.health_listen = absl::GetFlag(FLAGS_health_listen);
  for (const auto& [flag, address] : {std::pair("--metrics_listen", options.metrics_listen),
                                      {"--health_listen", options.health_listen}}) {
    if (address.empty() || (wire::SplitAddress(address) && !absl::StrContains(address, ','))) {
      continue;
    }
    return BadFlag(flag, "\"" + address + "\" is not HOST:PORT, as in 0.0.0.0:9447");
  }
  return absl::OkStatus();
}

absl::Status ReadTimes(Options& options) {
  for (const auto& [flag, text, time] :
       {std::tuple("--idle_timeout", absl::GetFlag(FLAGS_idle_timeout), &options.idle_timeout),
        {"--grace_period", absl::GetFlag(FLAGS_grace_period), &options.grace_period},
        {"--heartbeat", absl::GetFlag(FLAGS_heartbeat), &options.heartbeat},
        {"--drain_time", absl::GetFlag(FLAGS_drain_time), &options.drain_time}}) {
    if (absl::ParseDuration(text, time)) continue;
    return BadFlag(flag, "\"" + text + "\" is not a time with its unit, as in 500ms, 30s or 10m");
  }
  if (options.idle_timeout <= absl::ZeroDuration()) {
    return BadFlag("--idle_timeout", "it must be positive, as in 10m");
  }
  for (const auto& [flag, time, least] :
       {std::tuple("--grace_period", options.grace_period, absl::ZeroDuration()),
        {"--heartbeat", options.heartbeat, absl::Milliseconds(10)},
        {"--drain_time", options.drain_time, absl::ZeroDuration()}}) {
    if (time >= least && time <= absl::Hours(24)) continue;
    return BadFlag(flag, "it must be from " + absl::FormatDuration(least) + " to 24h");
  }
  return absl::OkStatus();
}

absl::Status ReadLimits(Options& options) {
  if (const std::string limit = absl::GetFlag(FLAGS_session_memory_limit); !limit.empty()) {
    const absl::StatusOr<uint64_t> size = ParseSize(limit);
    if (!size.ok()) return BadFlag("--session_memory_limit", size.status().message());
    options.session_memory_limit = *size;
  }
  std::string context = absl::GetFlag(FLAGS_context_memory);
  if (context.empty()) context = options.backend == "cuda" ? "768MiB" : "0";
  if (context != "0") {
    const absl::StatusOr<uint64_t> size = ParseSize(context);
    if (!size.ok()) return BadFlag("--context_memory", size.status().message());
    if (*size > uint64_t{1} << 40) return BadFlag("--context_memory", "it is more than 1TiB");
    options.context_memory = *size;
  }
  const absl::StatusOr<uint64_t> cache = ParseSize(absl::GetFlag(FLAGS_jit_cache_size));
  if (!cache.ok()) return BadFlag("--jit_cache_size", cache.status().message());
  if (*cache > uint64_t{1} << 40) return BadFlag("--jit_cache_size", "it is more than 1TiB");
  options.jit_cache_size = *cache;
  const std::string gpus = absl::GetFlag(FLAGS_default_gpus);
  if (!gpus.empty() && gpus != "1" && gpus != "all") {
    return BadFlag("--default_gpus", "\"" + gpus + "\" is neither 1 nor all");
  }
  if (gpus.empty() ? !options.tenants.empty() : gpus == "1") options.default_gpus = 1;
  options.warm_workers = absl::GetFlag(FLAGS_warm_workers);
  return absl::OkStatus();
}

absl::Status ReadConfinement(Options& options) {
  options.confinement = absl::GetFlag(FLAGS_confinement);
  if (options.confinement != "auto" && options.confinement != "required" &&
      options.confinement != "off") {
    return BadFlag("--confinement", "\"" + options.confinement + "\" is not auto, required or off");
  }
  options.worker_env = absl::GetFlag(FLAGS_worker_env);
  options.worker_read = absl::GetFlag(FLAGS_worker_read);
  options.worker_write = absl::GetFlag(FLAGS_worker_write);
  for (const auto& [flag, paths] : {std::pair("--worker_read", options.worker_read),
                                    {"--worker_write", options.worker_write}}) {
    std::error_code ignored;
    for (const std::string& path : paths) {
      if (!std::filesystem::exists(path, ignored)) return BadFlag(flag, "there is no " + path);
    }
  }
  return absl::OkStatus();
}

absl::Status Run(const std::vector<char*>& positional) {
  if (positional.size() > 1) return BadFlag(positional[1], "not a flag; see --help");
  Options options;
  options.backend = absl::GetFlag(FLAGS_backend);
  options.backend_overlay = absl::GetFlag(FLAGS_backend_overlay);
  options.listen = absl::GetFlag(FLAGS_listen);
  options.port_file = absl::GetFlag(FLAGS_port_file);
  options.shm_dir = absl::GetFlag(FLAGS_shm_dir);
  options.state_dir = absl::GetFlag(FLAGS_state_dir);
  options.tls_cert = absl::GetFlag(FLAGS_tls_cert);
  options.tls_key = absl::GetFlag(FLAGS_tls_key);
  options.tls_client_ca = absl::GetFlag(FLAGS_tls_client_ca);
  options.tenants = absl::GetFlag(FLAGS_tenants);
  options.insecure = absl::GetFlag(FLAGS_insecure);
  if (options.backend != "cuda" && options.backend != "cpu") {
    return BadFlag("--backend", "\"" + options.backend + "\" is neither cuda nor cpu");
  }
  std::error_code ignored;
  if (!options.shm_dir.empty() && options.shm_dir != wire::kDefaultShmDir &&
      !std::filesystem::is_directory(options.shm_dir, ignored)) {
    return BadFlag("--shm_dir", "\"" + options.shm_dir + "\" is not a folder");
  }
  absl::Status status = ReadTimes(options);
  status.Update(ReadReporting(options));
  status.Update(ReadLimits(options));
  status.Update(ReadConfinement(options));
  status.Update(CheckAccess(options));
  return status.ok() ? Serve(options) : status;
}

}  // namespace
}  // namespace gpuwire::gateway

int main(int argc, char** argv) {
  absl::SetProgramUsageMessage("serves a GPU to gpuwire clients.");
  absl::FlagsUsageConfig usage;
  usage.contains_help_flags = [](std::string_view file) {
    return absl::EndsWith(file, "gateway/main.cc");
  };
  usage.version_string = [] { return absl::StrCat("gpuwired ", gpuwire::wire::kRelease, "\n"); };
  absl::SetFlagsUsageConfig(usage);
  const std::vector<char*> positional = absl::ParseCommandLine(argc, argv);
  absl::InitializeLog();  // gRPC's.
  gpuwire::StartLog(absl::GetFlag(FLAGS_log_format) == "json");
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
  absl::AddLogSink(new gpuwire::gateway::GrpcLog);
  // Otherwise each of gRPC's threads comes to keep a window's worth of freed buffers.
  mallopt(M_ARENA_MAX, 1);
  // Otherwise every chunk's buffer is mapped, faulted in and unmapped again.
  mallopt(M_MMAP_THRESHOLD, 2 * gpuwire::wire::kMaxMessageBytes);
  mallopt(M_TRIM_THRESHOLD, 2 * gpuwire::wire::kMaxMessageBytes);

  const absl::Status status = gpuwire::gateway::Run(positional);
  if (!status.ok()) gpuwire::LogError(status.message());
  return status.ok() ? 0 : 1;
}
