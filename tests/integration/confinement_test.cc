// What a worker that has gone wrong can reach. All that it tries is the test's own.

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "tests/support/tenant_fixture.h"

namespace gpuwire::test {
namespace {

using testing::HasSubstr;

class ConfinementTest : public TenantTest {
 protected:
  void Serve(std::vector<std::string> flags) {
    flags.push_back("--listen=unix:" + site_.Path("socket"));
    flags.push_back("--shm_dir=" + shm_.path());
    scope_.reset();
    server_.emplace(flags, std::vector<std::string>{"TEST_PASSWORD=1", "TEST_WANTED=1"});
    scope_.emplace(Open({.server = server_->address()}));
  }

  bool Can(const std::string& verb, const std::string& target = "") {
    server_->PrepareAttempt(verb, target);
    const cudaError_t status = cudaSetDevice(faults::kAttempt);
    EXPECT_THAT(status, testing::AnyOf(faults::kAttemptSucceeded, faults::kAttemptFailed));
    return status == faults::kAttemptSucceeded;
  }

  // The same attempts must succeed without confinement, or their failure would prove nothing.
  void ExpectOnlyUnconfined(const char* lack, const std::function<void(bool)>& attempts) {
    Serve({"--confinement=off"});
    attempts(true);
    Serve({"--confinement=auto"});
    if (server_->CountInLog(lack) != 0) GTEST_SKIP() << server_->log();
    attempts(false);
    EXPECT_EQ(Scaler().Read(), 1);
  }

  std::string Gateway() { return std::to_string(server_->process().id()); }

  TemporaryFolder shm_;
  std::optional<SessionScope> scope_;
};

TEST_F(ConfinementTest, Files) {
  ExpectOnlyUnconfined("lacks Landlock", [&](bool can) {
    const std::string secret = site_.Write("secret", "key");
    EXPECT_EQ(Can("read", secret), can);
    EXPECT_EQ(Can("write", secret), can);
    EXPECT_EQ(Can("write", site_.Path(can ? "new" : "newer")), can);
    EXPECT_EQ(Can("remove", secret), can);
    EXPECT_EQ(Can("list", site_.Path("")), can);
    EXPECT_EQ(Can("list", shm_.path()), can);
    EXPECT_EQ(Can("read", "/proc/" + Gateway() + "/environ"), can);
    EXPECT_EQ(Can("read", "/proc/" + Gateway() + "/cmdline"), can);
    EXPECT_TRUE(Can("scratch", "own"));
    EXPECT_EQ(Can("scratch", "../beside"), can);
  });
}

TEST_F(ConfinementTest, TheNetworkAndOtherProcesses) {
  const DeadPort listener(DeadPort::kNeverAnswers);
  ExpectOnlyUnconfined("seccomp", [&](bool can) {
    EXPECT_EQ(Can("port", listener.address().substr(listener.address().rfind(':') + 1)), can);
    EXPECT_EQ(Can("socket", site_.Path("socket")), can);
    EXPECT_EQ(Can("signal", Gateway()), can);
    EXPECT_EQ(Can("fork"), can);
    EXPECT_EQ(Can("chmod", site_.Write("secret", "key")), can);
  });
}

TEST_F(ConfinementTest, VariablesDescriptorsAndPrivileges) {
  const int inherited = fcntl(STDERR_FILENO, F_DUPFD, 900);
  ExpectOnlyUnconfined("no kernel lacks this", [&](bool can) {
    EXPECT_EQ(Can("variable", "TEST_PASSWORD"), can);
    EXPECT_EQ(Can("descriptor", std::to_string(inherited)), can);
  });
  close(inherited);
  const std::string worker = std::to_string(server_->Workers().at(0));
  EXPECT_TRUE(Eventually([&] {
    return ReadFile("/proc/" + worker + "/status").find("NoNewPrivs:\t1") != std::string::npos;
  }));
}

TEST_F(ConfinementTest, AnOperatorCanAllowMoreAndIsWarnedOfSecretsThere) {
  const TemporaryFolder logs;
  site_.Certify("server", {"localhost"});
  Serve({"--confinement=auto", "--worker_env=TEST_WANTED", "--worker_write=" + logs.path(),
         "--worker_read=" + site_.Path("")});
  EXPECT_TRUE(Can("variable", "TEST_WANTED"));
  EXPECT_TRUE(Can("write", logs.path() + "/log"));
  EXPECT_TRUE(Can("read", site_.Path("server.crt")));

  std::vector<std::string> flags = site_.Serving("server");
  flags.insert(flags.end(), {"--confinement=auto", "--worker_read=" + site_.Path("")});
  EXPECT_THAT(TestServer(flags).log(), HasSubstr("workers can read " + site_.Path("server.key")));
}

TEST_F(ConfinementTest, ScratchSpaceGoesWithItsWorkerEvenIfTheGatewayIsKilled) {
  Serve({"--confinement=auto", "--warm_workers=0"});
  ASSERT_TRUE(Can("scratch", "own"));
  const std::filesystem::path root =
      *std::filesystem::directory_iterator(server_->temporary_folder());
  EXPECT_FALSE(std::filesystem::is_empty(root));
  server_->process().Signal(SIGKILL);
  EXPECT_TRUE(Eventually([&] { return std::filesystem::is_empty(root); }));
}

}  // namespace
}  // namespace gpuwire::test
