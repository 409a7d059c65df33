// A tenant's limits, and the choice of GPUs.

#include <chrono>
#include <csignal>
#include <fstream>
#include <thread>
#include <utility>

#include "tests/support/tenant_fixture.h"

namespace gpuwire::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class LimitsTest : public TenantTest {
 protected:
  void Limit(const std::string& limits, const std::string& context = "0") {
    Start(site_.Tenant("red", limits) + site_.Tenant("blue"), {"--context_memory=" + context});
  }

  static size_t FreeMiB() {
    size_t free = 0;
    size_t total = 0;
    EXPECT_OK(cudaMemGetInfo(&free, &total));
    return free / kMiB;
  }

  void* memory_ = nullptr;
};

TEST_F(LimitsTest, SessionsShareTheirTenantsDeviceMemoryHoweverTheyAllocate) {
  Limit("limits { device_memory: '100MiB' } session_limits { device_memory: '64MiB' }");
  const SessionScope first(Open(As("red")));
  EXPECT_EQ(cudaMalloc(&memory_, 65 * kMiB), cudaErrorMemoryAllocation);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("session's limit on device_memory"));
  char* const held = Allocate(60 * kMiB);
  {
    const SessionScope second(Open(As("red")));
    EXPECT_EQ(FreeMiB(), 40);
    size_t pitch = 0;
    cudaArray_t array = nullptr;
    const cudaChannelFormatDesc bytes = {8, 0, 0, 0, cudaChannelFormatKindUnsigned};
    EXPECT_EQ(cudaMallocManaged(&memory_, 41 * kMiB), cudaErrorMemoryAllocation);
    EXPECT_EQ(cudaMallocPitch(&memory_, &pitch, 41 * kKiB, kKiB), cudaErrorMemoryAllocation);
    EXPECT_EQ(cudaMallocArray(&array, &bytes, 41 * kKiB, kKiB), cudaErrorMemoryAllocation);
    EXPECT_EQ(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 49 * kMiB), cudaErrorMemoryAllocation);
    EXPECT_EQ(cudaMalloc(&memory_, 41 * kMiB), cudaErrorMemoryAllocation);
    EXPECT_THAT(LastErrorDetail(), HasSubstr("tenant's limit on device_memory"));
    EXPECT_OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 18 * kMiB));
    EXPECT_EQ(FreeMiB(), 30);
    Allocate(30 * kMiB);
    const SessionScope other(Open(As("blue")));
    Allocate(200 * kMiB);
  }
  EXPECT_OK(cudaFree(held));
  EXPECT_TRUE(Eventually([] { return FreeMiB() == 64; }));
  Reload(site_.Tenant("red", "limits { device_memory: '10MiB' }"));
  EXPECT_EQ(FreeMiB(), 10);
}

TEST_F(LimitsTest, ImportedMemoryCountsSinceItOutlivesItsExporter) {
  Limit("limits { device_memory: '100MiB' }");
  const SessionScope first(Open(As("red")));
  cudaIpcMemHandle_t handle = {};
  ASSERT_OK(cudaIpcGetMemHandle(&handle, Allocate(20 * kMiB)));
  const SessionScope second(Open(As("red")));
  ASSERT_OK(cudaIpcOpenMemHandle(&memory_, handle, cudaIpcMemLazyEnablePeerAccess));
  EXPECT_EQ(FreeMiB(), 60);
  EXPECT_OK(cudaIpcCloseMemHandle(memory_));
  EXPECT_EQ(FreeMiB(), 80);
}

TEST_F(LimitsTest, ContextsCountAndASessionThatDoesNotFitIsToldToRetry) {
  Limit("limits { device_memory: '250MiB' }", "100MiB");
  const SessionScope first(Open(As("red")));
  EXPECT_EQ(FreeMiB(), 150);
  cublasHandle_t handle = nullptr;
  EXPECT_OK(cublasCreate(&handle));
  EXPECT_EQ(FreeMiB(), 150 - 64);
  EXPECT_OK(cublasDestroy(handle));
  char* const odd = Allocate((2 * kMiB) + 1);
  EXPECT_EQ(FreeMiB(), 150 - 4);
  EXPECT_OK(cudaFree(odd));
  EXPECT_EQ(FreeMiB(), 150);
  {
    const Session second = Open(As("red"));
    EXPECT_EQ(FreeMiB(), 50);
    EXPECT_THAT(RefusalOf(As("red")), AllOf(HasSubstr("device_memory"), HasSubstr("retry")));
  }
  EXPECT_TRUE(Eventually([&] { return RefusalOf(As("red")).empty(); }));
}

TEST_F(LimitsTest, AKilledWorkerGivesEverythingBack) {
  Limit("limits { sessions: 1 device_memory: '8MiB' }");
  const SessionScope first(Open(As("red")));
  Allocate(8 * kMiB);
  EXPECT_THAT(RefusalOf(As("red")), AllOf(HasSubstr("limit on sessions"), HasSubstr("retry")));
  EXPECT_EQ(RefusalOf(As("blue")), "");
  for (const pid_t worker : server_->Workers()) kill(worker, SIGKILL);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorDevicesUnavailable);
  EXPECT_TRUE(Eventually([&] { return RefusalOf(As("red")).empty(); }));
}

TEST_F(LimitsTest, EachSessionReservesItsQueuedBytes) {
  Limit("limits { queued_bytes: '100MiB' } session_limits { queued_bytes: '64MiB' }");
  const Session first = Open(As("red"));
  EXPECT_THAT(RefusalOf(As("red")), AllOf(HasSubstr("queued_bytes"), HasSubstr("retry")));
}

TEST_F(LimitsTest, PinnedMemoryCountsWhetherAllocatedOrRegistered) {
  Limit("limits { pinned_memory: '12MiB' } session_limits { pinned_memory: '8MiB' }");
  const SessionScope first(Open(As("red")));
  EXPECT_EQ(cudaMallocHost(&memory_, 9 * kMiB), cudaErrorMemoryAllocation);
  ASSERT_OK(cudaMallocHost(&memory_, 8 * kMiB));
  Bytes bytes(5 * kMiB);
  const Session second = Open(As("red"));
  const auto register_in_second = [&] {
    const SessionScope scope(second);
    const cudaError_t status = cudaHostRegister(bytes.data(), bytes.size(), 0);
    return status == cudaSuccess ? cudaHostUnregister(bytes.data()) : status;
  };
  EXPECT_EQ(register_in_second(), cudaErrorMemoryAllocation);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("tenant's limit on pinned_memory"));
  EXPECT_OK(cudaFreeHost(memory_));
  EXPECT_OK(register_in_second());
}

TEST_F(LimitsTest, HandlesCount) {
  Limit("limits { handles: 5 } session_limits { handles: 3 }");
  Options options = As("red");
  options.calls = "wait";
  cudaEvent_t event = nullptr;
  const auto fill = [&] {
    int count = 0;
    for (cudaEvent_t next = nullptr; count < 9 && cudaEventCreate(&next) == cudaSuccess; ++count) {
      event = next;
    }
    EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
    return count;
  };
  const SessionScope first(Open(options));
  EXPECT_EQ(fill(), 3);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("session's limit on handles"));
  const SessionScope second(Open(options));
  EXPECT_EQ(fill(), 2);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("tenant's limit on handles"));
  EXPECT_OK(cudaEventDestroy(event));
  EXPECT_EQ(fill(), 1);
}

TEST_F(LimitsTest, AWorkerThatLiesGainsNothingFromTheGateway) {
  Limit("limits { device_memory: '64MiB' }");
  const SessionScope honest(Open(As("red")));
  Allocate(60 * kMiB);
  {
    const SessionScope liar(Open(As("red")));
    const auto enters = [&](const std::string& entry) {
      server_->PrepareAttempt("ledger", entry);
      return cudaSetDevice(faults::kAttempt);
    };
    EXPECT_EQ(enters("1 0 1048576"), faults::kAttemptSucceeded);  // A charge.
    EXPECT_EQ(enters("3 0 2097152"), faults::kAttemptFailed);     // A refund of more.
    EXPECT_EQ(enters("1 0 18446744073709551615"), faults::kAttemptFailed);
    EXPECT_EQ(enters("2 0 18446744073709551615"), faults::kAttemptFailed);
    EXPECT_EQ(FreeMiB(), 3);
    server_->AwaitLog("sent nonsense", [&] { enters("3 4 1"); });  // A refund of its session.
  }
  EXPECT_EQ(FreeMiB(), 4);
}

// The fault library pretends that there are three.
class GpuChoiceTest : public TenantTest {
 protected:
  static std::vector<std::string> Flags(const std::string& more) {
    return {"--backend=cpu", std::string("--worker_env=") + faults::kPretendVariable, more};
  }

  std::vector<std::string> SeenBy(Options options, const std::string& gpus = "") {
    options.gpus = gpus;
    const SessionScope scope(sessions_.emplace_back(Open(options)));
    int count = 0;
    EXPECT_OK(cudaGetDeviceCount(&count));
    std::vector<std::string> names;
    for (int device = 0; device < count; ++device) {
      cudaDeviceProp properties = {};
      EXPECT_OK(cudaGetDeviceProperties(&properties, device));
      names.emplace_back(properties.name);
    }
    return names;
  }

  const std::vector<std::string> variables_ = {"CUDA_VISIBLE_DEVICES=A,B,C",
                                               faults::kPretendVariable + std::string("=1")};
  std::vector<Session> sessions_;
};

TEST_F(GpuChoiceTest, ASessionGetsTheLeastLoadedOfItsTenantsAndMoreOnRequest) {
  Start(site_.Tenant("red") + site_.Tenant("blue", "gpus: [2, 1]") +
            site_.Tenant("green", "session_limits { gpu_count: 1 }"),
        Flags("--warm_workers=1"), variables_);
  EXPECT_EQ(server_->Workers().size(), 3);
  EXPECT_THAT(SeenBy(As("red")), ElementsAre("A"));
  EXPECT_THAT(SeenBy(As("red")), ElementsAre("B"));
  EXPECT_THAT(SeenBy(As("blue")), ElementsAre("C"));
  // Numbers are given out as workers start, so these were the warm ones.
  EXPECT_THAT(server_->log(), AllOf(HasSubstr("session 1: opened"), HasSubstr("session 2: opened"),
                                    HasSubstr("session 3: opened")));
  EXPECT_THAT(SeenBy(As("blue"), "all"), ElementsAre("C", "B"));
  EXPECT_THAT(SeenBy(As("green"), "all"), ElementsAre("A"));
  EXPECT_THAT(SeenBy(As("red")), ElementsAre("A"));
  EXPECT_THAT(SeenBy(As("red"), "2"), ElementsAre("B", "C"));
  Options options = As("red");
  options.gpus = "0,1";
  EXPECT_THAT(RefusalOf(options), HasSubstr("GPUWIRE_GPUS"));
}

TEST_F(GpuChoiceTest, AFullGpuIsPassedOverAndWithNoOtherTheClientIsToldToRetry) {
  Start(site_.Tenant("red") + site_.Tenant("blue", "gpus: 0"), Flags("--warm_workers=0"),
        variables_);
  const std::string full = faults::FullFile(server_->fault_folder(), "A");
  std::ofstream(full).close();
  EXPECT_THAT(SeenBy(As("red")), ElementsAre("B"));
  EXPECT_THAT(RefusalOf(As("blue")), AllOf(HasSubstr("no memory"), HasSubstr("retry")));
  std::remove(full.c_str());
  EXPECT_THAT(SeenBy(As("blue")), ElementsAre("A"));
}

TEST_F(GpuChoiceTest, ASlowContextAfterAnotherWaitDoesNotMakeTheClientGiveUp) {
  Start(site_.Tenant("red"), Flags("--warm_workers=0"), variables_);
  const std::string first = faults::SlowFile(server_->fault_folder(), "A");
  const std::string second = faults::SlowFile(server_->fault_folder(), "B");
  for (const std::string& file : {faults::FullFile(server_->fault_folder(), "A"), first, second}) {
    std::ofstream(file).close();
  }
  const std::jthread release([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(1500));
    std::remove(first.c_str());
  });
  Options options = As("red");
  options.transport = "grpc";  // The other waits for its worker.
  Session session(options);
  EXPECT_TRUE(session.Connect()) << LastErrorDetail();
  std::remove(second.c_str());
}

TEST_F(GpuChoiceTest, WithoutTenantsASessionSeesAllUnlessTheServerSaysOne) {
  server_.emplace(Flags("--default_gpus="), variables_);
  EXPECT_THAT(SeenBy({.server = server_->address()}), ElementsAre("A", "B", "C"));
  sessions_.clear();
  server_.emplace(Flags("--default_gpus=1"), variables_);
  EXPECT_THAT(SeenBy({.server = server_->address()}), ElementsAre("A"));
  EXPECT_THAT(SeenBy({.server = server_->address()}), ElementsAre("B"));
}

}  // namespace
}  // namespace gpuwire::test
