// Settings, flags and the commands, as a user meets them.

#include <dlfcn.h>
#include <link.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <string>
#include <vector>

#include "tests/support/client_fixture.h"

namespace gpuwire::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

// What the probe prints when no library can start: each one's status for "not initialised".
constexpr char kNoSession[] = "100 1 1001\n";

TEST(NoServerTest, CallsFailSoonAndOneLineSaysWhatToChange) {
  for (const DeadPort::Kind kind : {DeadPort::kRefuses, DeadPort::kNeverAnswers}) {
    const DeadPort port(kind);
    const auto start = std::chrono::steady_clock::now();
    Process client("tests/probe", {}, {"GPUWIRE_SERVER=" + port.address()});
    EXPECT_EQ(client.Wait(), 0);
    EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::seconds(5));
    EXPECT_THAT(client.output(), AllOf(StartsWith(kNoSession), HasSubstr(port.address())));
    EXPECT_THAT(Lines(client.errors()),
                ElementsAre(AllOf(HasSubstr(port.address()), HasSubstr("GPUWIRE_SERVER"))));
  }
}

TEST(NoServerTest, StatusCommandNamesTheAddress) {
  const DeadPort port(DeadPort::kRefuses);
  Process command("bin/gpuwire", {"status", "--server=" + port.address()});
  EXPECT_EQ(command.Wait(), 1);
  EXPECT_THAT(command.errors(), HasSubstr(port.address()));
}

using CommandsTest = ClientTest;

TEST_F(CommandsTest, GoodSettingsLogNothing) {
  Process client(
      "tests/probe", {"2"},
      {"GPUWIRE_SERVER=" + server_.address(), "GPUWIRE_TRANSPORT=auto", "GPUWIRE_CALLS=wait"});
  EXPECT_EQ(client.Wait(), 0);
  EXPECT_EQ(client.output(), "0 0 0\n\n");
  EXPECT_EQ(client.errors(), "");
}

TEST_F(CommandsTest, BadSettingsAreNamed) {
  for (const std::string name : {"GPUWIRE_CALLS", "GPUWIRE_TRANSPORT"}) {
    Process client("tests/probe", {}, {"GPUWIRE_SERVER=" + server_.address(), name + "=quick"});
    EXPECT_EQ(client.Wait(), 0);
    EXPECT_THAT(client.output(), StartsWith(kNoSession));
    EXPECT_THAT(Lines(client.errors()), ElementsAre(AllOf(HasSubstr(name), HasSubstr("quick"))));
  }
}

TEST_F(CommandsTest, StatusDescribesTheServer) {
  cudaDeviceProp properties{};
  ASSERT_OK(cudaGetDeviceProperties(&properties, 0));
  EXPECT_EQ(session_.backend(), Backend());
  Process command("bin/gpuwire", {"status", "--server=" + server_.address()});
  EXPECT_EQ(command.Wait(), 0);
  EXPECT_THAT(command.output(), AllOf(HasSubstr(Backend()), HasSubstr(properties.name),
                                      testing::ContainsRegex("sessions:? +1")));
}

TEST_F(CommandsTest, ServerRefusesAPortInUse) {
  Process second("bin/gpuwired", {"--backend=cpu", "--listen=" + server_.address()});
  EXPECT_EQ(second.Wait(), 1);
  EXPECT_THAT(second.errors(), HasSubstr(server_.address()));
}

TEST(FlagsTest, ServerRefusesBadOnes) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"--listen=0.0.0.0:0", "loopback"},
      {"--listen=[::]:0", "loopback"},
      {"--listen=127.0.0.1", "listen"},
      {"--listen=127.0.0.1:70000", "listen"},
      {"--backend=abacus", "abacus"},
      {"--session_memory_limit=lots", "session_memory_limit"},
      {"--session_memory_limit=-1MiB", "session_memory_limit"},
      {"--idle_timeout=soon", "idle_timeout"},
      {"--drain_time=30", "--drain_time: \"30\" is not a time with its unit"},
      {"--backend_overlay=/missing/overlay.so", "/missing/overlay.so"},
      {"--port_file=/missing/port", "/missing/port"},
  };
  for (const auto& [flag, word] : cases) {
    Process server("bin/gpuwired", {"--backend=cpu", "--listen=127.0.0.1:0", flag});
    EXPECT_EQ(server.Wait(), 1) << flag;
    EXPECT_THAT(server.errors(), HasSubstr(word)) << flag;
  }
}

TEST(FlagsTest, CommandNamesWordsThatItCannotUse) {
  Process mistyped("bin/gpuwire", {"stauts"});
  EXPECT_EQ(mistyped.Wait(), 2);
  EXPECT_THAT(mistyped.errors(),
              AllOf(StartsWith("gpuwire: \"stauts\" is no command"), HasSubstr("usage:")));
  Process incomplete("bin/gpuwire", {"kill", "--json"});
  EXPECT_EQ(incomplete.Wait(), 2);
  EXPECT_THAT(Lines(incomplete.errors()), ElementsAre(StartsWith(R"({"error":"\"kill\" is no)")));
}

TEST(FlagsTest, PortFileGoesWithTheServerButALinkStays) {
  const TemporaryFolder folder;
  std::filesystem::create_symlink("target", folder.path() + "/link");
  for (const std::string name : {"link", "plain"}) {
    const std::string path = folder.path() + "/" + name;
    Process server("bin/gpuwired",
                   {"--backend=cpu", "--listen=127.0.0.1:0", "--port_file=" + path});
    ASSERT_TRUE(Eventually([&] { return ReadFile(path).ends_with("\n"); }));
    server.Signal(SIGTERM);
    EXPECT_EQ(server.Wait(), 0);
    EXPECT_EQ(std::filesystem::exists(path), name == "link");
    EXPECT_EQ(std::filesystem::is_symlink(path), name == "link");
  }
}

TEST(FlagsTest, ServerWithoutAGpuSaysWhyAndDoesNotFallBack) {
  Process server("bin/gpuwired", {"--listen=127.0.0.1:0"}, {"CUDA_VISIBLE_DEVICES=-1"});
  EXPECT_EQ(server.Wait(), 1);
  EXPECT_THAT(Lines(server.errors()), ElementsAre(HasSubstr("--backend=cpu")));
}

std::string SonameOf(void* library) {
  const link_map* map = nullptr;
  EXPECT_EQ(dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map)), 0);
  uintptr_t address = 0;
  for (const ElfW(Dyn)* entry = map->l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB || entry->d_tag == DT_SONAME) address += entry->d_un.d_val;
  }
  return reinterpret_cast<const char*>(address);
}

TEST(DropInTest, LibrariesHaveNvidiasSonamesAndSymbolVersions) {
  const std::vector<std::pair<std::string, const char*>> libraries = {
      {"libcudart.so.13", "cudaMemcpy"},
      {"libcublas.so.13", "cublasSgemm_v2"},
      {"libcudnn.so.9", "cudnnConvolutionForward"},
      {"libnvrtc.so.13", "nvrtcVersion"},
  };
  for (const auto& [name, function] : libraries) {
    void* const library = dlopen(TreePath("lib/compat/" + name).c_str(), RTLD_NOW);
    ASSERT_NE(library, nullptr) << dlerror();
    EXPECT_EQ(SonameOf(library), name);
    // NVIDIA names each library's symbol version after its soname.
    Dl_info found{};
    ASSERT_NE(dladdr(dlvsym(library, function, name.c_str()), &found), 0) << name;
    EXPECT_THAT(found.dli_fname, HasSubstr("compat/" + name));
    EXPECT_EQ(dlvsym(library, function, "another version"), nullptr) << name;
  }
}

TEST(EarlierProgramTest, NeedsNoRecompiling) {
  const TestServer server;
  Process program("tests/earlier_program", {server.address()});
  EXPECT_EQ(program.Wait(), 0);
  EXPECT_EQ(program.output(), "grpc\ngrpc\n");
}

}  // namespace
}  // namespace gpuwire::test
