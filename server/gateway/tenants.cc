#include "server/gateway/tenants.h"

#include <openssl/crypto.h>
#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace gpuwire::gateway {
namespace {

// It takes as long whichever hash matches, and however nearly.
bool Matches(const Tenant& tenant, const Credential& credential) {
  const std::string& shown = credential.token_hash;
  if (shown.empty()) {
    return std::ranges::find_first_of(tenant.certificate_names, credential.certificate_names) !=
           tenant.certificate_names.end();
  }
  bool found = false;
  for (const std::string& hash : tenant.token_hashes) {
    found |=
        hash.size() == shown.size() && CRYPTO_memcmp(hash.data(), shown.data(), hash.size()) == 0;
  }
  return found;
}

}  // namespace

Tenants::Tenants(const ServerFacts& server) : server_(server) { Install({Unrestricted(server)}); }

absl::Status Tenants::Replace(const std::string& text) {
  absl::StatusOr<std::vector<TenantSettings>> all = ParseTenants(text, server_);
  if (!all.ok()) return all.status();
  Install(*std::move(all));
  return absl::OkStatus();
}

void Tenants::Install(std::vector<TenantSettings> all) {
  const std::scoped_lock lock(mutex_);
  List list;
  for (TenantSettings& settings : all) {
    Tenant& tenant = known_[settings.name];
    static_cast<TenantSettings&>(tenant) = std::move(settings);
    if (tenant.budget == nullptr) tenant.budget = std::make_shared<Budget>();
    if (tenant.exports == nullptr || !*tenant.exports) {
      tenant.exports =
          std::make_shared<wire::OwnedFile>(memfd_create("gpuwire-exports", MFD_CLOEXEC));
    }
    tenant.budget->SetLimits(tenant.limits);
    list.push_back(std::make_shared<Tenant>(tenant));
  }
  current_ = std::make_shared<List>(std::move(list));
}

Tenants::List Tenants::All() const {
  const std::scoped_lock lock(mutex_);
  return *current_;
}

absl::StatusOr<std::shared_ptr<const Tenant>> Tenants::Identify(
    const Credential& credential) const {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const List> tenants = current_;
  lock.unlock();
  if (tenants->front()->name.empty()) {
    if (!server_.checks_certificates || credential.has_certificate) return tenants->front();
    return absl::UnauthenticatedError(
        "it needs a client certificate that its --tls_client_ca accepts; set GPUWIRE_TLS_CERT and "
        "GPUWIRE_TLS_KEY");
  }
  List found;
  for (const std::shared_ptr<const Tenant>& tenant : *tenants) {
    if (Matches(*tenant, credential)) found.push_back(tenant);
  }
  if (found.size() == 1) return found.front();
  if (!credential.token_hash.empty()) {
    return absl::UnauthenticatedError("no tenant has this token (GPUWIRE_TOKEN or its file)");
  }
  if (credential.has_certificate) {
    return absl::UnauthenticatedError(absl::StrCat(
        found.empty() ? "no tenant" : "more than one tenant",
        " has the client certificate's names (",
        absl::CHexEscape(absl::StrJoin(credential.certificate_names, ", ").substr(0, 200)), ")"));
  }
  return absl::UnauthenticatedError(
      absl::StrCat("it needs a tenant's token (GPUWIRE_TOKEN or GPUWIRE_TOKEN_FILE)",
                   server_.checks_certificates
                       ? ", or a certificate that its --tls_client_ca accepts (GPUWIRE_TLS_CERT)"
                       : ""));
}

}  // namespace gpuwire::gateway
