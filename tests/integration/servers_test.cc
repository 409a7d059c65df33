// Several servers: in a list, under one name, and behind one address.

#include <dlfcn.h>
#include <netdb.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "tests/support/tenant_fixture.h"

// The tests' own name service: pair.test has two addresses on loopback.
extern "C" int getaddrinfo(const char* name, const char* service, const addrinfo* wanted,
                           addrinfo** found) {
  const auto real = reinterpret_cast<decltype(&getaddrinfo)>(dlsym(RTLD_NEXT, "getaddrinfo"));
  if (name == nullptr || std::string(name) != "pair.test")
    return real(name, service, wanted, found);
  const int error = real("127.0.0.1", service, wanted, found);
  return error != 0 ? error : real("127.0.0.2", service, wanted, &(*found)->ai_next);
}

namespace gpuwire::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using Flags = std::vector<std::string>;

// Over gRPC, this takes several connections.
constexpr size_t kLarge = 3 * kMiB;

std::string PortOf(const std::string& address) { return address.substr(address.rfind(':')); }

class ServersTest : public testing::Test {
 protected:
  void Add(int count, const Flags& flags = {}) {
    for (int i = 0; i < count; ++i) servers_.push_back(std::make_unique<TestServer>(flags));
  }

  std::string List() const {
    std::string list;
    for (const auto& server : servers_) list += (list.empty() ? "" : ", ") + server->address();
    return list;
  }

  Session& Open(const Options& options) {
    Session& session = sessions_.emplace_back(options);
    const SessionScope scope(session);
    EXPECT_TRUE(RoundTrips(Allocate(kLarge), kLarge));
    return session;
  }

  std::vector<int> Opened() const {
    std::vector<int> counts;
    counts.reserve(servers_.size());
    for (const auto& server : servers_) counts.push_back(server->CountInLog("opened for"));
    return counts;
  }

  void Drain(int server) {
    servers_[server]->AwaitLog("draining", [&] { servers_[server]->process().Signal(SIGTERM); });
  }

  Site site_;
  std::vector<std::unique_ptr<TestServer>> servers_;
  std::vector<Session> sessions_;
};

TEST_F(ServersTest, ThreeShareTheSessionsAndOneIsKilled) {
  Add(3);
  for (int i = 0; i < 2; ++i) Open({.server = servers_[0]->address()});
  for (int i = 0; i < 4; ++i) Open({.server = List()});
  EXPECT_THAT(Opened(), ElementsAre(2, 2, 2));

  servers_[1]->process().Signal(SIGKILL);
  servers_[1]->process().Wait();
  int lost = 0;
  for (const Session& session : sessions_) {
    const SessionScope scope(session);
    if (cudaDeviceSynchronize() != cudaSuccess) {
      ++lost;
      EXPECT_OK(cudaDeviceReset());
    }
    EXPECT_TRUE(RoundTrips(Allocate(kLarge), kLarge));
  }
  EXPECT_EQ(lost, 2);
  EXPECT_THAT(Opened(), ElementsAre(3, 2, 3));

  Process status("bin/gpuwire", {"status", "--json", "--server=" + List()});
  EXPECT_EQ(status.Wait(), 1);
  EXPECT_THAT(Lines(status.output()),
              ElementsAre(HasSubstr(servers_[0]->address()), HasSubstr(servers_[2]->address())));
  EXPECT_THAT(status.errors(), HasSubstr(servers_[1]->address()));
}

TEST_F(ServersTest, ThoseThatAreFullDrainingOrSilentArePassedOver) {
  Add(1, {site_.Tenants(site_.Tenant("red", "limits { sessions: 0 }"))});
  Add(2, {"--drain_time=5m"});
  const std::string token = site_.Token("red");
  for (const int server : {1, 2, 2}) Open({.server = servers_[server]->address()});
  Drain(1);
  const DeadPort silent(DeadPort::kNeverAnswers);
  Open({.server = silent.address() + "," + List(), .token = token});
  EXPECT_THAT(Opened(), ElementsAre(0, 1, 3));

  Drain(2);
  EXPECT_THAT(
      RefusalOf({.server = List(), .token = token}),
      AllOf(HasSubstr("limit on sessions"), HasSubstr(servers_[1]->address() + " is draining"),
            HasSubstr(servers_[2]->address() + " is draining")));
  EXPECT_THAT(RefusalOf({.server = List() + ",nowhere"}), HasSubstr("it must be HOST:PORT"));
}

TEST_F(ServersTest, EachAddressOfANameIsAServerWithThatNamesCertificate) {
  site_.Certify("server", {"pair.test"});
  Flags flags = site_.Serving("server");
  Add(1, flags);
  const std::string port = PortOf(servers_[0]->address());
  flags.push_back("--listen=127.0.0.2" + port);
  Add(1, flags);
  for (int i = 0; i < 4; ++i)
    Open({.server = "pair.test" + port, .tls_ca = site_.Path("server.crt")});
  EXPECT_THAT(Opened(), ElementsAre(2, 2));
}

TEST_F(ServersTest, ARollingRestartUnderLoadFailsNoCall) {
  Add(3, {"--drain_time=5m"});
  const std::string list = List();
  std::atomic<bool> done = false;
  std::atomic<int> copies = 0;
  std::jthread load([&] {
    InParallel(3, [&](int /*number*/) {
      while (!done && !HasFailure()) {
        const auto draining = std::make_shared<std::atomic<bool>>();
        Session session({.server = list});
        session.OnDraining([=](auto /*end*/) { *draining = true; });
        const SessionScope scope(session);
        char* const memory = Allocate(kMiB);
        for (; !done && !*draining && !HasFailure(); ++copies)
          EXPECT_TRUE(RoundTrips(memory, kMiB));
      }
    });
  });
  const auto await_work = [&] {
    const int enough = copies + 10;
    EXPECT_TRUE(Eventually([&] { return copies > enough || HasFailure(); }));
  };
  await_work();
  for (std::unique_ptr<TestServer>& server : servers_) {
    const Flags flags = {"--drain_time=5m", "--listen=" + server->address()};
    server->process().Signal(SIGTERM);
    EXPECT_EQ(server->process().Wait(), 0);
    EXPECT_EQ(server->CountInLog("ended:"), 0);
    server = std::make_unique<TestServer>(flags);
    await_work();
  }
  EXPECT_TRUE(Eventually([&] { return Opened()[0] + Opened()[1] + Opened()[2] >= 3; }));
  done = true;
}

// It takes its settings from deploy/nginx.conf, and sends each stream to the next server in turn.
class NginxTest : public ServersTest {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(TreePath("tests/nginx"))) GTEST_SKIP() << "there is no nginx";
    Add(2, {"--grace_period=30s", "--drain_time=5m"});
    std::string site = ReadFile(TreePath("tests/deploy/nginx.conf"));
    for (const auto& [example, ours] :
         {std::pair<std::string, std::string>("gpu1.example.com:7447", servers_[0]->address()),
          {"gpu2.example.com:7447", servers_[1]->address()},
          {"listen 7447", "listen " + options_.server}}) {
      site.replace(site.find(example), example.size(), ours);
    }
    for (const std::string kind : {"client_body", "proxy", "fastcgi", "scgi", "uwsgi"}) {
      site += kind + "_temp_path temporary;\n";
    }
    site_.Write("nginx.conf",
                "user root; daemon off; master_process off; pid pid; events {}\nhttp {\n"
                "log_format status $upstream_http_grpc_message;\n"
                "access_log streams status;\n" +
                    site + "}\n");
    StartNginx();
  }

  void StartNginx() {
    nginx_.reset();
    for (const char* name : {"socket", "pid"}) std::filesystem::remove(site_.Path(name));
    nginx_.emplace("tests/nginx", Flags{"-p", site_.Path(""), "-c", "nginx.conf", "-e", "stderr"});
    ASSERT_TRUE(
        Eventually([&] { return !ReadFile(site_.Path("pid")).empty() || nginx_->HasEnded(); }));
    ASSERT_FALSE(nginx_->HasEnded()) << nginx_->errors();
  }

  void TearDown() override { sessions_.clear(); }

  const Options options_ = {.server = "unix:" + site_.Path("socket"), .transport = "grpc"};
  std::optional<Process> nginx_;
};

TEST_F(NginxTest, ChunkStreamsAndResumptionsFindTheirServer) {
  const SessionScope scope(Open(options_));
  const Scaler scaler;
  for (int i = 0; i < 3; ++i) {
    StartNginx();
    EXPECT_OK(scaler.Scale(2));
    EXPECT_TRUE(RoundTrips(Allocate(kLarge), kLarge)) << nginx_->errors();
  }
  EXPECT_EQ(scaler.Read(), 8);
  EXPECT_THAT(ReadFile(site_.Path("streams")), HasSubstr("is on another server"));
  EXPECT_EQ(Opened()[0] + Opened()[1], 1);
}

TEST_F(NginxTest, SessionsOpenWhileOneServerDrains) {
  Open({.server = servers_[0]->address()});
  Drain(0);
  for (int i = 0; i < 2; ++i) Open(options_);
  EXPECT_THAT(Opened(), ElementsAre(1, 2));
}

}  // namespace
}  // namespace gpuwire::test
