// TLS, client certificates and Unix sockets.

#include <filesystem>

#include "tests/support/tenant_fixture.h"

namespace gpuwire::test {
namespace {

using testing::HasSubstr;

class TlsTest : public TenantTest {
 protected:
  TlsTest() {
    site_.Certify("server", {"localhost", "127.0.0.1"});
    site_.Certify("one", {"one.example", "spiffe://example/one"});
    site_.Certify("two", {"two.example"});
  }

  void Serve(std::vector<std::string> flags = {}) {
    for (const std::string& flag : site_.Serving("server")) flags.push_back(flag);
    server_.emplace(flags);
  }

  Options Trusting(const std::string& authority, const std::string& identity = "") const {
    return {.server = server_->address(),
            .transport = "grpc",
            .tls_ca = site_.Path(authority + ".crt"),
            .tls_cert = identity.empty() ? "" : site_.Path(identity + ".crt"),
            .tls_key = identity.empty() ? "" : site_.Path(identity + ".key")};
  }

  std::string Text(const std::string& name) const { return ReadFile(site_.Path(name)); }
};

TEST_F(TlsTest, AClientChecksItsServerAndSaysWhatIsWrong) {
  Serve();
  EXPECT_EQ(RefusalOf(Trusting("server")), "");
  EXPECT_THAT(RefusalOf(Trusting("one")), HasSubstr("not trusted"));
  EXPECT_THAT(RefusalOf({.server = server_->address(), .tls = "on"}), HasSubstr("not trusted"));
  EXPECT_THAT(RefusalOf({.server = server_->address()}), HasSubstr("if it has TLS"));
  Options named = Trusting("server");
  named.tls_server_name = "other.example";
  EXPECT_THAT(RefusalOf(named), HasSubstr("for another name"));
  named.tls_server_name = "localhost";
  EXPECT_EQ(RefusalOf(named), "");

  Process command("bin/gpuwire", {"status", "--server=" + server_->address()},
                  {"GPUWIRE_TLS_CA=" + site_.Path("server.crt")});
  EXPECT_EQ(command.Wait(), 0) << command.errors();
  server_.emplace();
  EXPECT_THAT(RefusalOf(Trusting("server")), HasSubstr("GPUWIRE_TLS=off"));
}

TEST_F(TlsTest, BadFilesAreNamed) {
  Options options = {.server = DeadPort(DeadPort::kRefuses).address()};
  options.tls_ca = site_.Path("missing");
  EXPECT_THAT(RefusalOf(options), HasSubstr("GPUWIRE_TLS_CA: cannot read"));
  options.tls_ca = site_.Path("one.key");
  EXPECT_THAT(RefusalOf(options), HasSubstr("holds no certificate"));
  options.tls_ca = site_.Write("short", Text("one.crt") + Text("two.crt").substr(0, 200));
  EXPECT_THAT(RefusalOf(options), HasSubstr("cut short"));

  Process server("bin/gpuwired",
                 {"--backend=cpu", "--listen=127.0.0.1:0", "--tls_cert=" + site_.Path("one.crt"),
                  "--tls_key=" + site_.Path("two.key")});
  EXPECT_EQ(server.Wait(), 1);
  EXPECT_THAT(server.errors(), HasSubstr("two.key is not the key"));
}

TEST_F(TlsTest, WithAClientAuthorityOnlyItsCertificatesGetIn) {
  Serve({"--tls_client_ca=" + site_.Write("clients", Text("one.crt"))});
  EXPECT_EQ(RefusalOf(Trusting("server", "one")), "");
  EXPECT_THAT(RefusalOf(Trusting("server")), HasSubstr("needs a client certificate"));
  EXPECT_THAT(RefusalOf(Trusting("server", "two")), HasSubstr("--tls_client_ca"));

  server_->AwaitLog("reloaded", [&] { site_.Write("clients", Text("two.crt")); });
  EXPECT_EQ(RefusalOf(Trusting("server", "two")), "");
  EXPECT_THAT(RefusalOf(Trusting("server", "one")), HasSubstr("--tls_client_ca"));
}

TEST_F(TlsTest, ATenantIsKnownByACertificateOrByAToken) {
  site_.Certify("forged", {"spiffe://example/one"});
  Serve({"--tls_client_ca=" + site_.Write("clients", Text("one.crt") + Text("two.crt")),
         site_.Tenants(site_.Tenant("red", "certificate_name: 'spiffe://example/one'"))});
  EXPECT_EQ(RefusalOf(Trusting("server", "one")), "");
  EXPECT_THAT(RefusalOf(Trusting("server", "two")), HasSubstr("names (two.example)"));
  EXPECT_THAT(RefusalOf(Trusting("server", "forged")), HasSubstr("--tls_client_ca"));
  Options options = Trusting("server");
  EXPECT_THAT(RefusalOf(options), HasSubstr("needs a tenant's token"));
  options.token = site_.Token("red");
  EXPECT_EQ(RefusalOf(options), "");
}

TEST_F(TlsTest, ANewCertificateIsServedOnceItsKeyMatchesAndSessionsGoOn) {
  Serve();
  site_.Write("old.crt", Text("server.crt"));
  site_.Certify("new", {"127.0.0.1"});
  const SessionScope scope(Open(Trusting("old")));
  const Scaler scaler;

  server_->AwaitLog("is not the key", [&] { site_.Write("server.crt", Text("new.crt")); });
  EXPECT_EQ(RefusalOf(Trusting("old")), "");
  server_->AwaitLog(": reloaded", [&] { site_.Write("server.key", Text("new.key")); });
  EXPECT_EQ(RefusalOf(Trusting("new")), "");
  EXPECT_THAT(RefusalOf(Trusting("old")), HasSubstr("not trusted"));
  EXPECT_EQ(scaler.Read(), 1);
}

TEST_F(TlsTest, AUnixSocketServesWithOrWithoutAndBelongsToOneServer) {
  const std::string path = site_.Path("a 100% odd#name?");
  server_.emplace(std::vector{"--listen=unix:" + path});
  Process second("bin/gpuwired", {"--backend=cpu", "--listen=unix:" + path});
  EXPECT_EQ(second.Wait(), 1);
  EXPECT_THAT(second.errors(), HasSubstr("in use"));
  EXPECT_EQ(RefusalOf({.server = "unix:" + path, .transport = "grpc"}), "");
  EXPECT_EQ(RefusalOf({.server = "unix://" + path, .transport = "shm"}), "");
  server_.reset();
  EXPECT_FALSE(std::filesystem::exists(path));
  EXPECT_THAT(RefusalOf({.server = "unix:" + path}), HasSubstr("no server answers at unix:"));

  Serve({"--listen=unix:" + path});
  EXPECT_EQ(RefusalOf(Trusting("server")), "");
}

}  // namespace
}  // namespace gpuwire::test
