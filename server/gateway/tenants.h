// Who may use the server.

#ifndef GPUWIRE_SERVER_GATEWAY_TENANTS_H_
#define GPUWIRE_SERVER_GATEWAY_TENANTS_H_

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/wire/owned_file.h"
#include "server/gateway/budget.h"
#include "server/gateway/tenants_file.h"

namespace gpuwire::gateway {

// What an RPC has shown.
struct Credential {
  std::string token_hash;  // Empty without a token.
  bool has_certificate = false;
  std::vector<std::string> certificate_names;
};

struct Tenant : TenantSettings {
  // These two stay with the name when the file changes.
  std::shared_ptr<Budget> budget;
  std::shared_ptr<wire::OwnedFile> exports;  // Its workers' table of IPC handles.
};

// Until it has a file, everyone is one tenant without a name. Thread-safe.
class Tenants {
 public:
  using List = std::vector<std::shared_ptr<const Tenant>>;

  explicit Tenants(const ServerFacts& server);

  // Takes a file's text. If it fails, nothing has changed.
  absl::Status Replace(const std::string& text);

  // A token decides if there is one. A failure is UNAUTHENTICATED, and says what the client lacks.
  absl::StatusOr<std::shared_ptr<const Tenant>> Identify(const Credential& credential) const;

  List All() const;

  // For an RPC that Identify has refused.
  void CountStranger() const { ++strangers_; }
  uint64_t strangers() const { return strangers_; }

 private:
  void Install(std::vector<TenantSettings> all);

  const ServerFacts server_;
  mutable std::atomic<uint64_t> strangers_ = 0;
  mutable std::mutex mutex_;
  std::shared_ptr<const List> current_;
  std::map<std::string, Tenant> known_;  // Every name that there has been.
};

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_TENANTS_H_
