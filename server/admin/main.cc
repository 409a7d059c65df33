// gpuwire: the operator's command.

#include <fcntl.h>

#include <chrono>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "absl/flags/usage_config.h"
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "gpuwire/v1/admin.pb.h"
#include "gpuwire/v1/session.pb.h"
#include "proto/wire/admin_methods.h"
#include "proto/wire/channel.h"
#include "proto/wire/grpc_bytes.h"
#include "proto/wire/owned_file.h"
#include "proto/wire/protocol.h"
#include "proto/wire/secret.h"
#include "server/admin/certificate.h"

ABSL_FLAG(std::string, server, "",
          "HOST:PORT or unix:PATH. By default GPUWIRE_SERVER, or else 127.0.0.1:7447.");
ABSL_FLAG(std::string, token_file, "", "As GPUWIRE_TOKEN_FILE.");
ABSL_FLAG(std::string, tls, "", "As GPUWIRE_TLS.");
ABSL_FLAG(std::string, tls_ca, "", "As GPUWIRE_TLS_CA.");
ABSL_FLAG(std::string, tls_cert, "", "As GPUWIRE_TLS_CERT.");
ABSL_FLAG(std::string, tls_key, "", "As GPUWIRE_TLS_KEY.");
ABSL_FLAG(std::string, tls_server_name, "", "As GPUWIRE_TLS_SERVER_NAME.");
ABSL_FLAG(int, days, 365, "How long a new certificate is valid.");

namespace gpuwire::admin {
namespace {

constexpr char kUsage[] = R"(usage: gpuwire COMMAND [FLAG...]
  status                    the server's release, backend, devices and number of sessions
  sessions                  every open session; for admins
  kill SESSION              ends the session with this number; for admins
  token FILE                writes a new token to FILE, and prints its line for the tenants file
  certificate STEM NAME...  writes STEM.key and a self-signed STEM.crt for these host names,
                            IP addresses or URIs
It finds its server as the clients do: see --help.)";

// Gives the server's address.
absl::StatusOr<std::string> Ask(const char* method, const google::protobuf::Message& request,
                                google::protobuf::Message& response, int seconds = 4) {
  const absl::StatusOr<wire::Endpoint> endpoint =
      wire::ResolveEndpoint({.server = absl::GetFlag(FLAGS_server),
                             .token_file = absl::GetFlag(FLAGS_token_file),
                             .tls = absl::GetFlag(FLAGS_tls),
                             .tls_ca = absl::GetFlag(FLAGS_tls_ca),
                             .tls_cert = absl::GetFlag(FLAGS_tls_cert),
                             .tls_key = absl::GetFlag(FLAGS_tls_key),
                             .tls_server_name = absl::GetFlag(FLAGS_tls_server_name)});
  if (!endpoint.ok()) return endpoint.status();
  const std::shared_ptr<grpc::Channel> channel = wire::OpenChannel(*endpoint);
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(seconds));
  std::string bytes;
  const grpc::Status status =
      wire::CallUnary(*channel, context, method, request.SerializeAsString(), bytes);
  if (status.ok() && response.ParseFromString(bytes)) return endpoint->address;
  if (status.ok() || status.error_code() == grpc::StatusCode::UNIMPLEMENTED) {
    return absl::UnimplementedError("the server at " + endpoint->address +
                                    " is no gpuwire server, or too old for this command");
  }
  return wire::ExplainFailure(
      *endpoint, {static_cast<absl::StatusCode>(status.error_code()), status.error_message()});
}

absl::Status PrintStatus() {
  v1::GetServerInfoResponse info;
  const absl::StatusOr<std::string> server =
      Ask(wire::kGetServerInfoMethod, v1::GetServerInfoRequest(), info);
  if (!server.ok()) return server.status();
  std::cout << "server    " << *server << "\nrelease   " << info.release() << "\nprotocol  "
            << info.min_version() << " to " << info.max_version() << "\nbackend   "
            << info.backend() << "\n";
  for (int i = 0; i < info.devices_size(); ++i) {
    std::cout << "device " << i << "  " << info.devices(i) << "\n";
  }
  std::cout << "sessions  " << info.sessions() << "\n";
  return absl::OkStatus();
}

absl::Status PrintSessions() {
  v1::ListSessionsResponse list;
  absl::Status status = Ask(wire::kListSessionsMethod, v1::ListSessionsRequest(), list).status();
  if (!status.ok()) return status;
  const auto print = [](const auto&... cells) {
    absl::PrintF("%-8s %-16s %-5s %-11s %-11s %-10s %-8s %s\n", absl::StrCat(cells)...);
  };
  print("SESSION", "TENANT", "GPUS", "DEVICE_MIB", "PINNED_MIB", "AGE", "WORKER", "CLIENT");
  for (const v1::SessionInfo& info : list.sessions()) {
    const auto known = [&](const std::string& text) { return info.tenant().empty() ? "-" : text; };
    const auto size = [&](uint64_t bytes) {
      return known(std::to_string((bytes + wire::kMiB - 1) / wire::kMiB));
    };
    print(info.session(), known(info.tenant()), absl::StrJoin(info.gpus(), ","),
          size(info.device_memory()), size(info.pinned_memory()),
          absl::FormatDuration(absl::Seconds(info.age_seconds())), info.worker(), info.client());
  }
  return status;
}

absl::Status Kill(const std::string& word) {
  uint64_t number = 0;
  if (!absl::SimpleAtoi(word, &number)) {
    return absl::InvalidArgumentError("\"" + word + "\" is not a number from `gpuwire sessions`");
  }
  v1::EndSessionRequest request;
  request.set_session(number);
  v1::EndSessionResponse response;
  return Ask(wire::kEndSessionMethod, request, response, 60).status();
}

absl::Status WriteToken(const std::string& path) {
  const absl::StatusOr<std::string> secret = wire::NewSecret(32);
  if (!secret.ok()) return secret.status();
  const std::string token = "gpuwire_" + absl::BytesToHexString(*secret);
  const wire::OwnedFile file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file || dprintf(file.get(), "%s\n", token.c_str()) < 0) {
    return absl::ErrnoToStatus(errno, "cannot create " + path);
  }
  std::cout << "token_sha256: \"" << wire::HashToken(token) << "\"\n";
  return absl::OkStatus();
}

// Nothing if the words are no command.
std::optional<absl::Status> Run(const std::string& command, std::span<const std::string> words) {
  if (command == "status" && words.empty()) return PrintStatus();
  if (command == "sessions" && words.empty()) return PrintSessions();
  if (command == "kill" && words.size() == 1) return Kill(words[0]);
  if (command == "token" && words.size() == 1) return WriteToken(words[0]);
  if (command == "certificate" && words.size() >= 2) {
    return WriteCertificate(words[0], words.subspan(1), absl::GetFlag(FLAGS_days));
  }
  return std::nullopt;
}

}  // namespace
}  // namespace gpuwire::admin

int main(int argc, char** argv) {
  absl::SetProgramUsageMessage(gpuwire::admin::kUsage);
  absl::FlagsUsageConfig usage;
  usage.contains_help_flags = [](std::string_view file) { return file.ends_with("admin/main.cc"); };
  absl::SetFlagsUsageConfig(usage);
  const std::vector<char*> arguments = absl::ParseCommandLine(argc, argv);
  absl::InitializeLog();  // gRPC's. Its failures are reported below.
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
  const std::vector<std::string> words(arguments.begin(), arguments.end());
  const std::optional<absl::Status> status =
      words.size() < 2 ? std::nullopt : gpuwire::admin::Run(words[1], std::span(words).subspan(2));
  if (!status) {
    std::cerr << gpuwire::admin::kUsage << "\n";
    return 2;
  }
  if (!status->ok()) std::cerr << "gpuwire: " << status->message() << "\n";
  return status->ok() ? 0 : 1;
}
