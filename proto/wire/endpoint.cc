#include "proto/wire/endpoint.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "proto/wire/address.h"
#include "proto/wire/protocol.h"
#include "proto/wire/servers.h"
#include "proto/wire/setting.h"
#include "proto/wire/text_file.h"

namespace gpuwire::wire {
namespace {

using absl::StrCat;

absl::Status About(std::string_view variable, const absl::Status& status) {
  if (status.ok()) return status;
  return absl::InvalidArgumentError(StrCat(variable, ": ", status.message()));
}

absl::Status Read(const char* variable, const std::string& path, std::string& text) {
  if (path.empty() || (!text.empty() && !CanReadAgain(path))) return absl::OkStatus();
  absl::StatusOr<std::string> read = ReadTextFile(path);
  if (!read.ok()) return About(variable, read.status());
  text = *std::move(read);
  return absl::OkStatus();
}

absl::Status ReadFiles(Endpoint& endpoint) {
  absl::Status status = Read("GPUWIRE_TOKEN_FILE", endpoint.token_file, endpoint.token);
  absl::StripAsciiWhitespace(&endpoint.token);
  const bool in_file = !endpoint.token_file.empty();
  if ((in_file && endpoint.token.empty()) || endpoint.token.size() > 4096 ||
      !std::ranges::all_of(endpoint.token, absl::ascii_isgraph)) {
    status.Update(absl::InvalidArgumentError(
        StrCat(in_file ? "GPUWIRE_TOKEN_FILE: " + endpoint.token_file : "GPUWIRE_TOKEN",
               " must hold one token and nothing else: up to 4096 ASCII characters, no spaces")));
  }
  status.Update(Read("GPUWIRE_TLS_CA", endpoint.authorities.path, endpoint.authorities.text));
  status.Update(Read("GPUWIRE_TLS_CERT", endpoint.chain.path, endpoint.chain.text));
  status.Update(Read("GPUWIRE_TLS_KEY", endpoint.key.path, endpoint.key.text));
  if (!endpoint.authorities.path.empty()) {
    status.Update(About("GPUWIRE_TLS_CA", CheckCertificates(endpoint.authorities)));
  }
  if (!endpoint.chain.path.empty()) {
    status.Update(
        About("GPUWIRE_TLS_CERT and GPUWIRE_TLS_KEY", CheckIdentity(endpoint.chain, endpoint.key)));
  }
  return status;
}

absl::Status ResolveTls(const EndpointOptions& options, Endpoint& endpoint) {
  const Setting tls(options.tls, "GPUWIRE_TLS", "auto");
  if (tls.value == "off") return absl::OkStatus();
  if (tls.value != "auto" && tls.value != "on") return tls.Refuse("it must be auto, on or off");
  const Setting chain(options.tls_cert, "GPUWIRE_TLS_CERT");
  const Setting key(options.tls_key, "GPUWIRE_TLS_KEY");
  if (!chain.value.empty() && key.value.empty()) return chain.Refuse("GPUWIRE_TLS_KEY is not set");
  if (chain.value.empty() && !key.value.empty()) return key.Refuse("GPUWIRE_TLS_CERT is not set");
  endpoint.chain.path = chain.value;
  endpoint.key.path = key.value;
  endpoint.authorities.path = Setting(options.tls_ca, "GPUWIRE_TLS_CA").value;
  endpoint.server_name = Setting(options.tls_server_name, "GPUWIRE_TLS_SERVER_NAME").value;
  const bool has_token = !endpoint.token.empty() || !endpoint.token_file.empty();
  endpoint.tls = tls.value == "on" || !endpoint.authorities.path.empty() || !chain.value.empty() ||
                 !endpoint.server_name.empty() ||
                 (has_token && !std::ranges::all_of(SplitServers(endpoint.address), IsLocal));
  return absl::OkStatus();
}

// gRPC gives no code for these.
std::string_view Advice(const Endpoint& endpoint, const std::string& message) {
  const auto says = [&](const char* words) { return absl::StrContainsIgnoreCase(message, words); };
  if (says("certificate verify failed")) {
    return "its certificate is not trusted; set GPUWIRE_TLS_CA to the authority that issued it";
  }
  if (says("peer name") || says("hostname verification")) {
    return "its certificate is for another name; connect by that, or set GPUWIRE_TLS_SERVER_NAME";
  }
  if (says("wrong version number") || says("record layer failure") || says("packet length")) {
    return "it does not speak TLS; start it with --tls_cert, or set GPUWIRE_TLS=off";
  }
  constexpr const char* kHangUps[] = {"socket closed", "connection reset", "broken pipe",
                                      "fd shutdown",   "secure read",      "secure write",
                                      "alert",         "handshake",        "failed parsing HTTP/2"};
  if (std::ranges::none_of(kHangUps, says)) return "";
  if (!endpoint.tls) return "it hung up; if it has TLS, set GPUWIRE_TLS_CA or GPUWIRE_TLS=on";
  return endpoint.chain.path.empty()
             ? "it hung up; if it has no TLS, set GPUWIRE_TLS=off"
             : "it hung up, as it does unless its --tls_client_ca accepts GPUWIRE_TLS_CERT";
}

// Whether a gRPC status code is a server's considered no.
bool IsRefusal(int code) {
  using enum absl::StatusCode;
  constexpr absl::StatusCode kRefusals[] = {kFailedPrecondition, kUnauthenticated,
                                            kPermissionDenied, kResourceExhausted, kNotFound};
  return std::ranges::count(kRefusals, static_cast<absl::StatusCode>(code)) != 0;
}

}  // namespace

absl::StatusOr<Endpoint> ResolveEndpoint(const EndpointOptions& options) {
  const Setting server(options.server, "GPUWIRE_SERVER", kDefaultAddress);
  if (SplitServers(server.value).empty()) {
    return server.Refuse(StrCat("it must be ", kAddressForms, ", or several of those with commas"));
  }
  Endpoint endpoint = {
      .address = server.value, .token_file = options.token_file, .token = options.token};
  if (endpoint.token.empty() && endpoint.token_file.empty()) {
    endpoint.token = Setting("", "GPUWIRE_TOKEN").value;
    endpoint.token_file = Setting("", "GPUWIRE_TOKEN_FILE").value;
  }
  if (!endpoint.token.empty() && !endpoint.token_file.empty()) {
    return absl::InvalidArgumentError(
        "both GPUWIRE_TOKEN and GPUWIRE_TOKEN_FILE are set; keep one");
  }
  absl::Status status = ResolveTls(options, endpoint);
  if (status.ok()) status = ReadFiles(endpoint);
  if (!status.ok()) return status;
  return endpoint;
}

Endpoint Refreshed(const Endpoint& endpoint) {
  Endpoint fresh = endpoint;
  return ReadFiles(fresh).ok() ? fresh : endpoint;
}

absl::Status ExplainFailure(const Endpoint& endpoint, const absl::Status& status) {
  const std::string message(status.message());
  const std::string server = StrCat("the server at ", endpoint.address, " (GPUWIRE_SERVER)");
  if (IsRefusal(status.raw_code()) || absl::StrContains(message, kDrainingWords)) {
    return absl::FailedPreconditionError(StrCat(server, " refused: ", message));
  }
  if (const std::string_view advice = Advice(endpoint, message); !advice.empty()) {
    return absl::UnavailableError(StrCat("cannot use ", server, ": ", advice, " (", message, ")"));
  }
  return absl::UnavailableError(StrCat("no server answers at ", endpoint.address,
                                       "; start gpuwired there, or set GPUWIRE_SERVER=HOST:PORT (",
                                       message, ")"));
}

}  // namespace gpuwire::wire
