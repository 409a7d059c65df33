#include "server/gateway/server.h"

#include <sys/stat.h>
#include <unistd.h>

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
#include "google/protobuf/descriptor.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/descriptor_database.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "proto/wire/descriptors.h"
#include "proto/wire/grpc_tuning.h"
#include "proto/wire/protocol.h"
#include "server/gateway/service.h"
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

std::unique_ptr<grpc::Server> Listen(Service& service, const std::string& address, int& port) {
  EnableReflection();
  grpc::EnableDefaultHealthCheckService(true);
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &port);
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
  return builder.BuildAndStart();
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

}  // namespace

absl::Status Serve(const Options& options, const std::string& listen,
                   const std::string& port_file) {
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGTERM);
  sigaddset(&stop_signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, a worker's exit status would be lost.
  std::signal(SIGPIPE, SIG_IGN);  // Whoever reads the log may go away.
  wire::PollInCallingThreads();

  const absl::StatusOr<std::vector<std::string>> devices = WorkerProcess::Probe(options);
  if (!devices.ok()) {
    return absl::UnavailableError(
        StrCat("the ", options.backend, " backend is unusable: ", devices.status().message(),
               options.backend == "cuda" ? "; --backend=cpu needs no GPU" : ""));
  }
  Sessions sessions(options);
  sessions.WarmUp();
  Service service(sessions, *devices);
  int port = 0;
  const std::unique_ptr<grpc::Server> server = Listen(service, listen, port);
  if (server == nullptr || port == 0) {
    return absl::UnavailableError(StrCat("cannot listen on ", listen, "; is the port in use? ",
                                         "Choose another with --listen"));
  }
  LogInfo(StrCat("gpuwired ", wire::kRelease, " listens on ", listen.substr(0, listen.rfind(':')),
                 ":", port, " with the ", options.backend,
                 " backend: ", absl::StrJoin(*devices, ", ")));

  PortFile ready(port_file);
  absl::Status status = ready.Write(port);
  const timespec period = {.tv_sec = 0, .tv_nsec = 250'000'000};
  while (status.ok() && sigtimedwait(&stop_signals, nullptr, &period) < 0) {
    sessions.CloseIdle();
    sessions.WarmUp();
  }

  server->GetHealthCheckService()->Shutdown();
  sessions.CloseAll();
  server->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1));

  return status;
}

}  // namespace gpuwire::gateway
