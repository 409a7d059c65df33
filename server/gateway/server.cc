#include "server/gateway/server.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/descriptor_database.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "proto/wire/address.h"
#include "proto/wire/descriptors.h"
#include "proto/wire/grpc_tuning.h"
#include "proto/wire/protocol.h"
#include "server/gateway/health.h"
#include "server/gateway/metrics.h"
#include "server/gateway/service.h"
#include "server/gateway/tls.h"
#include "server/log.h"

namespace gpuwire::gateway {
namespace {

using absl::StrCat;

// Reflection serves the pool that generated classes register with, and operations have none.
void EnableReflection() {
  using google::protobuf::DescriptorPool;
  for (const wire::ProtoFile& file : wire::ProtoFiles()) {
    google::protobuf::FileDescriptorProto known;
    if (DescriptorPool::internal_generated_database()->FindFileByName(file.name, &known)) continue;
    DescriptorPool::InternalAddGeneratedFile(file.descriptor.data(),
                                             static_cast<int>(file.descriptor.size()));
  }
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
}

// gRPC would take the name from a server that is running.
bool IsTaken(const std::string& socket_path) {
  sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = {}};
  socket_path.copy(address.sun_path, sizeof address.sun_path - 1);
  const wire::OwnedFile probe(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  return connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ||
         errno == EAGAIN;
}

// Null if the address is unusable.
std::unique_ptr<grpc::Server> Listen(Service& service, const std::string& address,
                                     std::shared_ptr<grpc::ServerCredentials> credentials,
                                     int& port) {
  const std::optional<std::string> path = wire::SocketPath(address);
  if (path && IsTaken(*path)) return nullptr;
  EnableReflection();
  grpc::EnableDefaultHealthCheckService(true);
  grpc::ServerBuilder builder;
  builder.AddListeningPort(wire::GrpcAddress(address, /*listens=*/true), std::move(credentials),
                           &port);
  service.RegisterWith(builder);
  builder.SetMaxReceiveMessageSize(wire::kMaxMessageBytes);
  // A second server on the same port must fail, not take every other connection.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // Both sides ping, so a peer that vanishes without closing its socket is noticed.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
  // Each has a thread. Further calls on a connection wait in its client.
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, 1024);
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (port == 0) return nullptr;
  if (path) port = 0;
  return server;
}

// Removes the file again when the server stops. A pipe, a device or a link is only written to.
class PortFile {
 public:
  explicit PortFile(std::string path) : path_(std::move(path)) {
    struct stat info = {};
    ours_ = !path_.empty() && (lstat(path_.c_str(), &info) != 0 || S_ISREG(info.st_mode));
  }
  PortFile(const PortFile&) = delete;
  PortFile& operator=(const PortFile&) = delete;
  ~PortFile() {
    if (written_ && ours_) unlink(path_.c_str());
  }

  // By renaming, so that whoever waits for the file never reads half of it.
  absl::Status Write(int port) {
    if (path_.empty()) return absl::OkStatus();
    const std::string first = ours_ ? path_ + ".tmp" : path_;
    std::ofstream file(first);
    file << port << "\n";
    file.close();
    written_ = file && (!ours_ || std::rename(first.c_str(), path_.c_str()) == 0);
    if (written_) return absl::OkStatus();
    absl::Status status = absl::ErrnoToStatus(errno, "--port_file: cannot write " + path_);
    if (ours_) unlink(first.c_str());
    return status;
  }

 private:
  const std::string path_;
  bool ours_ = false;
  bool written_ = false;
};

// Blocks the signals that stop the server, so that it can wait for them.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGTERM);
    sigaddset(&signals_, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  // The signal, or zero if none has come in this time.
  int Await(absl::Duration time) const {
    const timespec period = absl::ToTimespec(time);
    return std::max(sigtimedwait(&signals_, nullptr, &period), 0);
  }

 private:
  sigset_t signals_;
};

void Announce(const Options& options, int port, const std::vector<std::string>& devices) {
  const std::string& listen = options.listen;
  LogInfo(StrCat("gpuwired ", wire::kRelease, " listens on ", wire::BoundAddress(listen, port),
                 options.tls_cert.empty() ? "" : " over TLS", " with the ", options.backend,
                 " backend: ", absl::StrJoin(devices, ", ")));
  if (wire::IsLocal(listen)) return;
  if (options.tls_cert.empty()) LogWarning("--insecure: the network sees all data and tokens");
  if (options.tenants.empty()) LogWarning("--insecure: all clients are one tenant, without limits");
}

}  // namespace

absl::Status Serve(const Options& options) {
  const StopSignals signals;
  std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, a worker's exit status would be lost.
  std::signal(SIGPIPE, SIG_IGN);  // Whoever reads the log may go away.
  wire::PollInCallingThreads();

  std::vector<WatchedFiles> watched;
  const auto credentials = LoadCredentials(options, watched);
  if (!credentials.ok()) return credentials.status();
  const absl::StatusOr<std::unique_ptr<Launcher>> launcher = Launcher::Create(options);
  if (!launcher.ok()) return launcher.status();
  const std::vector<std::string>& devices = (*launcher)->devices();
  Tenants tenants({.gpus = static_cast<uint32_t>(devices.size()),
                   .session_memory_limit = options.session_memory_limit.value_or(kNoLimit),
                   .checks_certificates = !options.tls_client_ca.empty()});
  if (!options.tenants.empty()) {
    watched.emplace_back("--tenants=" + options.tenants, std::vector{options.tenants},
                         [&](const auto& texts) { return tenants.Replace(texts[0]); });
    if (absl::Status status = watched.back().Load(); !status.ok()) return status;
  }
  if (!watched.empty()) std::signal(SIGHUP, SIG_IGN);  // People send it to ask for a reload.

  Sessions sessions(options, **launcher);
  sessions.ListensOn(options.listen);
  const auto tend = [&] {
    for (WatchedFiles& files : watched) files.Poll();
    sessions.Tend(tenants);
  };
  tend();
  Service service(sessions, tenants, devices);
  int port = 0;
  const std::unique_ptr<grpc::Server> server = Listen(service, options.listen, *credentials, port);
  if (server == nullptr) {
    return absl::UnavailableError(StrCat("cannot listen on ", options.listen,
                                         wire::SocketPath(options.listen)
                                             ? "; is it in use, or its folder missing or read-only?"
                                             : "; is the port in use?",
                                         " Choose another with --listen"));
  }
  sessions.ListensOn(wire::BoundAddress(options.listen, port));
  const absl::StatusOr<std::shared_ptr<void>> metrics =
      options.metrics_listen.empty() ? std::shared_ptr<void>()
                                     : ServeMetrics(options.metrics_listen, sessions, tenants);
  const absl::StatusOr<std::unique_ptr<grpc::Server>> health = ServeHealth(options.health_listen);
  absl::Status status = metrics.ok() ? health.status() : metrics.status();
  if (status.ok()) Announce(options, port, devices);

  constexpr absl::Duration kPeriod = absl::Milliseconds(250);
  PortFile ready(options.port_file);
  if (status.ok()) status = ready.Write(port);
  int signal = 0;
  while (status.ok() && (signal = signals.Await(kPeriod)) == 0) tend();

  sessions.RefuseNew();
  std::vector<grpc::Server*> servers = {server.get()};
  if (health.ok() && *health != nullptr) servers.push_back(health->get());
  for (const grpc::Server* each : servers) each->GetHealthCheckService()->Shutdown();
  const auto has_sessions = [&] {
    return !std::ranges::all_of(sessions.All(), [](const auto& s) { return s->worker->stopped(); });
  };
  if (signal == SIGTERM && options.drain_time > absl::ZeroDuration() && has_sessions()) {
    LogInfo(StrCat("draining for up to ", absl::FormatDuration(options.drain_time),
                   "; a second signal ends every session at once"));
    const absl::Time deadline = absl::Now() + options.drain_time;
    service.streams().Drain(deadline);
    while (has_sessions() && absl::Now() < deadline && signals.Await(kPeriod) == 0) tend();
  }
  sessions.CloseAll();
  // After its GOAWAY, gRPC closes a connection without sending its last stream's status.
  service.streams().AwaitNone(absl::Now() + absl::Seconds(1));
  for (grpc::Server* each : servers) {
    each->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1));
  }
  return status;
}

}  // namespace gpuwire::gateway
