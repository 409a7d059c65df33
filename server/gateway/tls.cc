#include "server/gateway/tls.h"

#include <string>

#include "grpcpp/security/server_credentials.h"
#include "proto/wire/credentials.h"

namespace gpuwire::gateway {

using Texts = std::vector<std::string>;

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> LoadCredentials(
    const Options& options, std::vector<WatchedFiles>& watched) {
  namespace tls = grpc::experimental;
  if (options.tls_cert.empty()) return grpc::InsecureServerCredentials();

  // gRPC's own watcher would take a key that does not match, and then fail every handshake.
  const auto provider = std::make_shared<tls::InMemoryCertificateProvider>();
  watched.emplace_back(
      "--tls_cert and --tls_key", Texts{options.tls_cert, options.tls_key}, [=](const Texts& pem) {
        absl::Status status =
            wire::CheckIdentity({options.tls_cert, pem[0]}, {options.tls_key, pem[1]});
        if (!status.ok()) return status;
        return provider->UpdateIdentityKeyCertPair(
            std::vector<tls::IdentityKeyOrSignerCertPair>{{pem[1], pem[0]}});
      });
  if (absl::Status status = watched.back().Load(); !status.ok()) return status;
  absl::StatusOr<tls::TlsServerCredentialsOptions> settings =
      tls::TlsServerCredentialsOptions::Create(provider);
  if (!settings.ok()) return settings.status();

  if (!options.tls_client_ca.empty()) {
    watched.emplace_back("--tls_client_ca", Texts{options.tls_client_ca}, [=](const Texts& pem) {
      absl::Status status = wire::CheckCertificates({options.tls_client_ca, pem[0]});
      return status.ok() ? provider->UpdateRoot(pem[0]) : status;
    });
    if (absl::Status status = watched.back().Load(); !status.ok()) return status;
    settings->set_root_certificate_provider(provider);
    // A client without one is refused by its RPC, which can say why, or may have a token.
    settings->set_cert_request_type(GRPC_SSL_REQUEST_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return tls::TlsServerCredentials(*settings);
}

}  // namespace gpuwire::gateway
