// The same-host path: when it is chosen, what it leaves behind, and whom a broken file harms.

#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <sstream>

#include "tests/support/client_fixture.h"

namespace gpuwire::test {
namespace {

using testing::HasSubstr;

// A folder of the test's own for the server and its clients.
class ShmFolder {
 protected:
  ShmFolder() { setenv("GPUWIRE_SHM_DIR", folder_.path().c_str(), 1); }
  ~ShmFolder() { unsetenv("GPUWIRE_SHM_DIR"); }

  TemporaryFolder folder_;
};

class SameHostTest : public ClientTest {
 protected:
  SameHostTest() { others_ = Mappings(); }

  Session Connected(const char* transport, const TestServer* server = nullptr) const {
    Session session(
        {.server = (server != nullptr ? *server : server_).address(), .transport = transport});
    session.Connect();
    return session;
  }

  // Where this process has mapped the files of the test's own sessions, and pinned memory in them.
  std::vector<char*> Mappings() const {
    std::vector<char*> starts;
    for (const std::string& line : Lines(ReadFile("/proc/self/maps"))) {
      void* start = nullptr;
      if (line.find("/dev/shm/gpuwire-") != std::string::npos &&
          std::istringstream(line) >> start && std::ranges::count(others_, start) == 0) {
        starts.push_back(static_cast<char*>(start));
      }
    }
    return starts;
  }

  std::vector<char*> others_;
};

class OwnFolderTest : protected ShmFolder, public SameHostTest {};

TEST_F(SameHostTest, ItIsChosenUnlessTheClientOrTheServerDeclines) {
  EXPECT_EQ(Connected("auto").transport(), "shm");
  EXPECT_EQ(Connected("grpc").transport(), "grpc");
  const TestServer without({"--shm_dir="});
  EXPECT_EQ(Connected("auto", &without).transport(), "grpc");
  EXPECT_EQ(Connected("shm", &without).transport(), "");
  EXPECT_THAT(LastErrorDetail(), HasSubstr("offers no shared memory"));
  EXPECT_TRUE(Mappings().empty());
}

TEST_F(OwnFolderTest, AClientThatSeesAnotherFolderFallsBack) {
  const Session session = Connected("auto");
  EXPECT_EQ(session.transport(), "grpc");
  const SessionScope scope(session);
  EXPECT_TRUE(RoundTrips(Allocate(3 * kMiB), 3 * kMiB));
  EXPECT_EQ(Connected("shm").transport(), "");
  EXPECT_THAT(LastErrorDetail(), HasSubstr("is not the server's --shm_dir"));
}

TEST_F(OwnFolderTest, NoNameIsLeftOnceTheSessionIsOpen) {
  const TestServer server({"--shm_dir=" + folder_.path()});
  const Session session = Connected("shm", &server);
  EXPECT_EQ(session.transport(), "shm");
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
  const SessionScope scope(session);
  EXPECT_TRUE(RoundTrips(Allocate(9 * kMiB), 9 * kMiB));
}

TEST_F(SameHostTest, PinnedMemoryIsMappedIfItFitsAndElseHasAMirror) {
  const SessionScope scope(Connected("shm"));
  const rlimit limit = {40 * kMiB, 40 * kMiB};
  ASSERT_EQ(prlimit(InspectWorker(Scaler()).worker, RLIMIT_FSIZE, &limit, nullptr), 0);
  for (const size_t size : {4 * kMiB, 16 * kMiB}) {
    void* pinned = nullptr;
    ASSERT_OK(cudaMallocHost(&pinned, size));
    EXPECT_EQ(std::ranges::count(Mappings(), pinned), size == 4 * kMiB ? 1 : 0);
    const Bytes bytes = Pattern(size, 1);
    char* const device = Allocate(size);
    Upload(device, bytes);
    EXPECT_OK(cudaMemcpyAsync(pinned, device, size, cudaMemcpyDefault, nullptr));
    EXPECT_OK(cudaDeviceSynchronize());
    EXPECT_EQ(std::memcmp(pinned, bytes.data(), size), 0);
    EXPECT_OK(cudaFreeHost(pinned));
  }
  EXPECT_EQ(Mappings().size(), 1);
}

TEST_F(SameHostTest, MoreCopiesThanWindowsGoOnAtOnce) {
  const SessionScope scope(Connected("shm"));
  InParallel(5, [](int thread) {
    const size_t size = ((11 + thread) * kMiB) + thread;
    char* const device = Allocate(size);
    for (int round = 0; round < 3; ++round) {
      EXPECT_TRUE(RoundTrips(device, size, round == 0 ? nullptr : NewStream()));
    }
  });
}

TEST_F(SameHostTest, ACorruptRingEndsOnlyItsSession) {
  const Session bystander = Connected("grpc");
  constexpr size_t kCalls = 4 * kKiB;
  constexpr size_t kReplies = kCalls + (4 * kKiB) + (13 * kMiB / 2);
  for (const size_t ring : {kCalls, kReplies}) {
    const SessionScope scope(Connected("shm"));
    const pid_t worker = InspectWorker(Scaler()).worker;
    EXPECT_OK(cudaDeviceSynchronize());
    ASSERT_EQ(Mappings().size(), 1);
    std::memset(Mappings()[0] + ring, 0x7f, sizeof(uint64_t));  // How much has been written.
    EXPECT_TRUE(Eventually([&] { return !IsRunning(worker); }));
    EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorDevicesUnavailable);
  }
  const SessionScope scope(bystander);
  EXPECT_EQ(Scaler().Read(), 1);
}

}  // namespace
}  // namespace gpuwire::test
