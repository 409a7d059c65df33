// gpuwire: the operator's command.

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "gpuwire/v1/session.pb.h"
#include "proto/wire/channel.h"
#include "proto/wire/grpc_bytes.h"
#include "proto/wire/protocol.h"

ABSL_FLAG(std::string, server, "", "HOST:PORT. By default GPUWIRE_SERVER, or else 127.0.0.1:7447.");

namespace gpuwire {
namespace {

constexpr char kUsage[] =
    "usage: gpuwire status [--server=HOST:PORT]\n"
    "Prints the server's release, backend, devices and number of sessions.";

int PrintStatus() {
  std::string server = absl::GetFlag(FLAGS_server);
  const char* variable = std::getenv("GPUWIRE_SERVER");
  if (server.empty() && variable != nullptr) server = variable;
  if (server.empty()) server = wire::kDefaultAddress;

  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(4));
  std::string response;
  const grpc::Status status = wire::CallUnary(*wire::OpenChannel({server}), context,
                                              wire::kGetServerInfoMethod, "", response);
  v1::GetServerInfoResponse info;
  if (!status.ok() || !info.ParseFromString(response)) {
    std::cerr << "gpuwire: no gpuwire server answers at " << server << " ("
              << status.error_message() << "); start gpuwired, or set --server or GPUWIRE_SERVER\n";
    return 1;
  }
  std::cout << "server    " << server << "\nrelease   " << info.release() << "\nprotocol  "
            << info.min_version() << " to " << info.max_version() << "\nbackend   "
            << info.backend() << "\n";
  for (int i = 0; i < info.devices_size(); ++i) {
    std::cout << "device " << i << "  " << info.devices(i) << "\n";
  }
  std::cout << "sessions  " << info.sessions() << "\n";
  return 0;
}

}  // namespace
}  // namespace gpuwire

int main(int argc, char** argv) {
  absl::SetProgramUsageMessage(gpuwire::kUsage);
  const std::vector<char*> words = absl::ParseCommandLine(argc, argv);
  if (words.size() == 2 && std::string_view(words[1]) == "status") return gpuwire::PrintStatus();
  std::cerr << gpuwire::kUsage << "\n";
  return 2;
}
