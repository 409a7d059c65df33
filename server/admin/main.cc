// gpuwire: the operator's command.

#include <fcntl.h>

#include <algorithm>
#include <filesystem>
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
#include "absl/strings/str_join.h"
#include "gpuwire/v1/admin.pb.h"
#include "proto/wire/admin_methods.h"
#include "proto/wire/grpc_tuning.h"
#include "proto/wire/owned_file.h"
#include "proto/wire/secret.h"
#include "server/admin/certificate.h"
#include "server/admin/command.h"
#include "server/admin/compile.h"

ABSL_FLAG(std::string, server, "",
          "HOST:PORT or unix:PATH, or several with commas. By default GPUWIRE_SERVER, or else "
          "127.0.0.1:7447.");
ABSL_FLAG(std::string, token_file, "", "As GPUWIRE_TOKEN_FILE.");
ABSL_FLAG(std::string, tls, "", "As GPUWIRE_TLS.");
ABSL_FLAG(std::string, tls_ca, "", "As GPUWIRE_TLS_CA.");
ABSL_FLAG(std::string, tls_cert, "", "As GPUWIRE_TLS_CERT.");
ABSL_FLAG(std::string, tls_key, "", "As GPUWIRE_TLS_KEY.");
ABSL_FLAG(std::string, tls_server_name, "", "As GPUWIRE_TLS_SERVER_NAME.");
ABSL_FLAG(bool, json, false, "Print JSON, an object on each line.");
ABSL_FLAG(double, interval, 1, "The seconds between two tables of top.");
ABSL_FLAG(uint16_t, count, 0,
          "How many tables top prints. By default one, or on a terminal no end.");
ABSL_FLAG(int, days, 365, "How long a new certificate is valid.");

namespace gpuwire::admin {
namespace {

constexpr char kUsage[] = R"(usage: gpuwire COMMAND [FLAG...]
  status                    the server's release, backend, devices and number of sessions
  health                    succeeds if the server takes new sessions; needs no token
  sessions                  every open session; for admins
  top                       what each session does in a second; for admins
  kill SESSION              ends the session with this number; for admins
  doctor                    tests the connection, measures it, and names the cause of a failure
  compile FILE.cu [FLAG...] makes PTX or a cubin on the server; what follows is as for nvcc
  token FILE                writes a new token to FILE, and prints its line for the tenants file
  certificate STEM NAME...  writes STEM.key and a self-signed STEM.crt for these host names,
                            IP addresses or URIs
With --json it prints JSON. It finds its server as the clients do: see --help.)";

absl::Status Kill(const std::string& word) {
  uint64_t number = 0;
  if (!absl::SimpleAtoi(word, &number)) {
    return absl::InvalidArgumentError("\"" + word + "\" is not a number from `gpuwire sessions`");
  }
  v1::EndSessionRequest request;
  request.set_session(number);
  v1::EndSessionResponse response;
  const absl::StatusOr<std::vector<wire::Endpoint>> servers = Servers();
  if (!servers.ok()) return servers.status();
  if (servers->size() > 1) {
    return absl::InvalidArgumentError(
        "each server numbers its own sessions, so name one of them with --server");
  }
  absl::Status status = Ask(servers->front(), wire::kEndSessionMethod, request, response, 60);
  if (status.ok() && WantsJson()) Print(Json().Count("ended", number));
  return status;
}

absl::Status Top() {
  const double interval = absl::GetFlag(FLAGS_interval);
  if (interval >= 0.01 && interval <= 3600) return ShowTop(interval, absl::GetFlag(FLAGS_count));
  return absl::InvalidArgumentError("--interval: it must be from 0.01 to 3600 seconds");
}

absl::Status Certify(const std::string& stem, std::span<const std::string> names) {
  absl::Status status = WriteCertificate(stem, names, absl::GetFlag(FLAGS_days));
  if (status.ok() && WantsJson()) {
    Print(Json().Text("certificate", stem + ".crt").Text("key", stem + ".key"));
  }
  return status;
}

absl::Status WriteToken(const std::string& path) {
  const absl::StatusOr<std::string> secret = wire::NewSecret(32);
  if (!secret.ok()) return secret.status();
  const std::string token = "gpuwire_" + absl::BytesToHexString(*secret);
  const wire::OwnedFile file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file || dprintf(file.get(), "%s\n", token.c_str()) < 0) {
    return absl::ErrnoToStatus(errno, "cannot create " + path);
  }
  if (WantsJson()) {
    Print(Json().Text("file", path).Text("token_sha256", wire::HashToken(token)));
  } else {
    std::cout << "token_sha256: \"" << wire::HashToken(token) << "\"\n";
  }
  return absl::OkStatus();
}

// Nothing if the words are no command.
std::optional<absl::Status> Run(const std::string& command, std::span<const std::string> words) {
  if (command == "status" && words.empty()) return ShowStatus();
  if (command == "health" && words.empty()) return ShowHealth();
  if (command == "sessions" && words.empty()) return ShowSessions();
  if (command == "top" && words.empty()) return Top();
  if (command == "doctor" && words.empty()) return Doctor();
  if (command == "compile") {
    const SessionScope scope{Session(ClientOptions())};
    return Compile(words);
  }
  if (command == "kill" && words.size() == 1) return Kill(words[0]);
  if (command == "token" && words.size() == 1) return WriteToken(words[0]);
  if (command == "certificate" && words.size() >= 2) return Certify(words[0], words.subspan(1));
  return std::nullopt;
}

void PrintFailure(std::string_view cause) {
  std::cerr << (WantsJson() ? Json().Text("error", cause).ToString()
                            : "gpuwire: " + Printable(cause))
            << "\n";
}

void PrintMisuse(std::span<const std::string> words) {
  PrintFailure(words.empty() ? "a command is missing"
                             : "\"" + absl::StrJoin(words, " ") +
                                   "\" is no command, or has too many or too few arguments");
  if (!WantsJson()) std::cerr << kUsage << "\n";
}

}  // namespace

Options ClientOptions() {
  return {.server = absl::GetFlag(FLAGS_server),
          .token_file = absl::GetFlag(FLAGS_token_file),
          .tls = absl::GetFlag(FLAGS_tls),
          .tls_ca = absl::GetFlag(FLAGS_tls_ca),
          .tls_cert = absl::GetFlag(FLAGS_tls_cert),
          .tls_key = absl::GetFlag(FLAGS_tls_key),
          .tls_server_name = absl::GetFlag(FLAGS_tls_server_name)};
}

bool WantsJson() { return absl::GetFlag(FLAGS_json); }

}  // namespace gpuwire::admin

int main(int argc, char** argv) {
  absl::SetProgramUsageMessage(gpuwire::admin::kUsage);
  absl::FlagsUsageConfig usage;
  usage.contains_help_flags = [](std::string_view file) { return file.ends_with("admin/main.cc"); };
  absl::SetFlagsUsageConfig(usage);
  // What follows "compile" is nvcc's, and under nvcc's name everything is.
  const bool as_nvcc = std::filesystem::path(argv[0]).filename() == "nvcc";
  char** const rest = as_nvcc ? argv + 1 : std::find(argv + 1, argv + argc, std::string("compile"));
  const std::vector<char*> arguments = absl::ParseCommandLine(static_cast<int>(rest - argv), argv);
  absl::InitializeLog();  // gRPC's. Its failures are reported below.
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
  gpuwire::wire::PollInCallingThreads();  // As the client does in a program without gRPC of its
                                          // own.
  std::vector<std::string> words(arguments.begin(), arguments.end());
  if (as_nvcc) words.emplace_back("compile");
  words.insert(words.end(), rest, argv + argc);
  const std::optional<absl::Status> status =
      words.size() < 2 ? std::nullopt : gpuwire::admin::Run(words[1], std::span(words).subspan(2));
  if (!status) {
    gpuwire::admin::PrintMisuse(std::span(words).subspan(1));
    return 2;
  }
  if (status->ok()) return 0;
  gpuwire::admin::PrintFailure(status->message());
  return 1;
}
