// Support for tests of tenants that go through the C++ client.

#ifndef GPUWIRE_TESTS_SUPPORT_TENANT_FIXTURE_H_
#define GPUWIRE_TESTS_SUPPORT_TENANT_FIXTURE_H_

#include <optional>
#include <string>
#include <vector>

#include "tests/support/client_fixture.h"  // IWYU pragma: export
#include "tests/support/site.h"

namespace gpuwire::test {

// Empty if a session opens and copies bytes, and else the reason.
inline std::string RefusalOf(const Options& options) {
  Session session(options);
  if (!session.Connect()) return LastErrorDetail();
  const SessionScope scope(session);
  return RoundTrips(Allocate(3 * kMiB), 3 * kMiB) ? "" : "the copy failed";
}

class TenantTest : public testing::Test {
 protected:
  void Start(const std::string& tenants, std::vector<std::string> flags = {},
             const std::vector<std::string>& variables = {}) {
    flags.push_back(site_.Tenants(tenants));
    server_.emplace(flags, variables);
  }

  // Returns once the server has taken the file, or said that it has not.
  void Reload(const std::string& tenants) {
    server_->AwaitLog("reloaded", [&] { site_.Tenants(tenants); });
  }

  Options As(const std::string& tenant) const {
    return {.server = server_->address(), .token_file = site_.TokenFile(tenant)};
  }

  static Session Open(const Options& options) {
    Session session(options);
    EXPECT_TRUE(session.Connect()) << LastErrorDetail();
    return session;
  }

  Site site_;
  std::optional<TestServer> server_;
};

}  // namespace gpuwire::test

#endif  // GPUWIRE_TESTS_SUPPORT_TENANT_FIXTURE_H_
