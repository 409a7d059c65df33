// What a server keeps on disk, and what people get wrong when they set one up.

#include <csignal>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "tests/support/tenant_fixture.h"

namespace gpuwire::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

class StateDirTest : public TenantTest {
 protected:
  void Serve() {
    Start(site_.Tenant("red") + site_.Tenant("blue"),
          {flag_, "--jit_cache_size=4MiB", "--warm_workers=1"});
  }

  // Opens a session, and gives the folder where its worker's driver keeps compiled kernels.
  std::string OpenCache(const std::string& tenant) {
    sessions_.push_back(Open(As(tenant)));
    const std::string log = server_->log();
    const int worker = std::stoi(log.substr(log.rfind(", worker ") + 9));
    std::string variables;
    EXPECT_TRUE(Eventually([&] {  // It may not have called exec yet.
      variables = ReadFile("/proc/" + std::to_string(worker) + "/environ");
      return variables.find("CUDA_CACHE_PATH=") != std::string::npos;
    }));
    std::string cache = &variables.at(variables.find("CUDA_CACHE_PATH=") + 16);
    fs::create_directories(cache);
    caches_.push_back(cache);
    return cache;
  }

  // Returns once the server has taken its cache back.
  void CloseOldest() {
    sessions_.erase(sessions_.begin());
    EXPECT_TRUE(Eventually([&] { return !fs::exists(fs::path(caches_.front()).parent_path()); }));
    caches_.erase(caches_.begin());
  }

  static void Fill(const std::string& path, size_t size) {
    std::ofstream(path) << std::string(size, 'k');
  }

  const std::string flag_ = "--state_dir=" + site_.Path("state");
  std::vector<Session> sessions_;
  std::vector<std::string> caches_;
};

TEST_F(StateDirTest, ATenantsCacheOutlivesItsSessionAndTheServerAndIsItsAlone) {
  Serve();
  const std::string first = OpenCache("red");
  EXPECT_THAT(first, testing::StartsWith(site_.Path("state/")));
  EXPECT_TRUE(fs::is_empty(server_->temporary_folder()));
  Fill(first + "/kernel", 100);
  CloseOldest();
  Serve();
  EXPECT_FALSE(fs::exists(OpenCache("blue") + "/kernel"));
  const std::string kernel = OpenCache("red") + "/kernel";
  const bool confined = server_->CountInLog("lacks Landlock") == 0;
  server_->PrepareAttempt("read", kernel);
  for (const int session : {0, 1}) {
    const SessionScope scope(sessions_[session]);
    EXPECT_EQ(cudaSetDevice(faults::kAttempt) == faults::kAttemptSucceeded,
              session == 1 || !confined || !OnGpu());  // The CPU backend's IPC needs that.
  }
}

TEST_F(StateDirTest, TheOldestCachesGoAndOneThatIsTooLargeIsNotKept) {
  Serve();
  for (const char* name : {"/old", "/new", "/huge"}) {
    Fill(OpenCache("red") + name, name[1] == 'h' ? 5 * kMiB : 3 * kMiB);
  }
  for (int i = 0; i < 3; ++i) CloseOldest();
  std::vector<std::string> kept;
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(site_.Path("state/cache"))) {
    if (entry.is_regular_file() && entry.file_size() > kMiB)
      kept.push_back(entry.path().filename());
  }
  EXPECT_THAT(kept, ElementsAre("new"));
}

TEST_F(StateDirTest, ItIsOneServersAndAKilledOnesScratchSpaceIsCleared) {
  Serve();
  const fs::path scratch = *fs::directory_iterator(site_.Path("state/scratch"));
  for (const auto& [flag, cause] : {std::pair(flag_, "another server is using"),
                                    {"--state_dir=" + site_.Path("tenants"), "cannot write to"},
                                    {"--jit_cache_size=big", "--jit_cache_size: \"big\""},
                                    {"--stat_dir=x", "Did you mean: state_dir"}}) {
    Process second("bin/gpuwired", {"--backend=cpu", "--listen=127.0.0.1:0", flag});
    EXPECT_EQ(second.Wait(), 1);
    EXPECT_THAT(second.errors(), HasSubstr(cause));
  }
  server_->process().Signal(SIGKILL);
  server_->process().Wait();
  EXPECT_TRUE(fs::exists(scratch));
  Serve();
  EXPECT_FALSE(fs::exists(scratch));
}

using InstallationTest = TenantTest;

TEST_F(InstallationTest, FilesFromWindowsReadAsCleanOnesDo) {
  const auto windows = [](const std::string& clean) {
    std::string text = "\xEF\xBB\xBF";
    for (const std::string& line : Lines(clean)) text += line + "\r\n";
    return text + "\r\n";
  };
  site_.Certify("server", {"127.0.0.1"});
  const std::string tenants = site_.Tenant("red", "# A comment.");
  for (const char* name : {"server.crt", "server.key", "red.token"}) {
    site_.Write(name, windows(ReadFile(site_.Path(name))));
  }
  std::vector<std::string> flags = site_.Serving("server");
  flags.push_back("--tls_client_ca=" + site_.Path("server.crt"));
  Start(windows(tenants), flags);
  Options options = As("red");
  options.server += "\r";
  options.tls_ca = options.tls_cert = site_.Path("server.crt");
  options.tls_key = site_.Path("server.key");
  EXPECT_EQ(RefusalOf(options), "");
  Reload(windows(site_.Tenant("red", "admn: true")));
  EXPECT_THAT(server_->log(), testing::ContainsRegex("line 4: .*admn"));
}

TEST_F(InstallationTest, MistypedVariablesAreNamed) {
  const TestServer server;
  Process client("tests/probe", {},
                 {"GPUWIRE_SERVER=" + server.address(), "GPUWIRE_TOKENFILE=x", "GPUWIRE_CLALS=wait",
                  "gpuwire_gpus=1", "GPUWIRE_PORT=tcp://127.0.0.1:1"});
  EXPECT_EQ(client.Wait(), 0);
  EXPECT_THAT(Lines(client.errors()),
              ElementsAre(HasSubstr("did you mean GPUWIRE_TOKEN_FILE?"),
                          HasSubstr("GPUWIRE_CLALS is no setting"), HasSubstr("GPUWIRE_GPUS?")));
}

}  // namespace
}  // namespace gpuwire::test
