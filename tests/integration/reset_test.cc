// cudaDeviceReset: in place on a healthy session, and with a fresh worker on a broken one.

#include <csignal>
#include <cstring>
#include <latch>
#include <vector>

#include "tests/faults/faults.h"
#include "tests/support/client_fixture.h"

namespace gpuwire::test {
namespace {

using testing::HasSubstr;

class ResetTest : public ClientTest {
 protected:
  ResetTest() : ClientTest({"--session_memory_limit=256MiB"}) {}

  void ExpectOldHandlesRefused() {
    EXPECT_EQ(scaler_.Scale(2), CUBLAS_STATUS_NOT_INITIALIZED);
    EXPECT_EQ(cudaStreamSynchronize(scaler_.stream), cudaErrorInvalidResourceHandle);
  }

  Scaler scaler_;
  const pid_t worker_ = InspectWorker(scaler_).worker;
};

TEST_F(ResetTest, AHealthySessionKeepsItsWorkerAndGetsItsMemoryBack) {
  for (int round = 0; round < 2; ++round) {
    EXPECT_TRUE(RoundTrips(Allocate(200 * kMiB), kMiB, NewStream()));
    EXPECT_OK(cudaDeviceReset());
    ExpectOldHandlesRefused();
  }
  EXPECT_EQ(InspectWorker(Scaler()).worker, worker_);
}

TEST_F(ResetTest, ItWaitsForOtherThreadsCallsAndForDownloads) {
  std::vector<float> host(Scaler::kLength);
  EXPECT_OK(cudaHostRegister(host.data(), 4, 0));
  const Gate gate(server_);
  EXPECT_OK(scaler_.Scale(gate.hold_stream()));
  EXPECT_OK(cudaMemcpyAsync(host.data(), scaler_.x, 4, cudaMemcpyDefault, scaler_.stream));
  TestThread waiter;
  TestThread resetter;
  std::future<int> waited =
      StartCall(waiter, [&] { return cudaStreamSynchronize(scaler_.stream); });
  std::future<int> reset = StartCall(resetter, cudaDeviceReset);
  EXPECT_TRUE(IsBlocked(reset));
  gate.Release();
  EXPECT_OK(waited.get());
  EXPECT_OK(reset.get());
  EXPECT_EQ(host[0], 1);
}

enum class Harm { kReportedFault, kUnreportedFault, kRealFault, kKilledWorker };

class RecoveryTest : public ResetTest, public testing::WithParamInterface<Harm> {
 protected:
  void Break(const Scaler& scaler) {
    const pid_t worker = InspectWorker(scaler).worker;
    if (GetParam() == Harm::kKilledWorker) {
      kill(worker, SIGKILL);
      EXPECT_TRUE(Eventually([&] { return !IsRunning(worker); }));
    } else if (GetParam() == Harm::kRealFault) {
      // A table whose one matrix is at an address that nothing maps.
      const Bytes table = {0, 16, 0, 0, 0, 0, 0, 0};
      float** const matrices = Allocate<float*>(1);
      const float one = 1;
      Upload(matrices, table);
      EXPECT_OK(cublasSgemmBatched(scaler.handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, matrices,
                                   2, matrices, 2, &one, matrices, 2, 1));
    } else {
      EXPECT_OK(scaler.Scale(faults::kPoison));
    }
    if (GetParam() == Harm::kReportedFault || GetParam() == Harm::kRealFault) {
      EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Harms, RecoveryTest,
                         testing::Values(Harm::kReportedFault, Harm::kUnreportedFault,
                                         Harm::kRealFault, Harm::kKilledWorker));

TEST_P(RecoveryTest, AFreshWorkerRefusesAllThatIsOld) {
  std::vector<char*> old;
  void* pinned = nullptr;
  EXPECT_OK(cudaMallocHost(&pinned, 100));
  std::memset(pinned, 5, 100);
  for (int round = 0; round < 2; ++round) {
    for (const size_t size : {size_t{100}, size_t{5000}, 3 * kMiB, 150 * kMiB})
      old.push_back(Allocate(size));
    Break(Scaler());
    ASSERT_OK(cudaDeviceReset());
    EXPECT_OK(cudaGetLastError());
  }
  EXPECT_TRUE(Eventually([&] { return !IsRunning(worker_); }));
  ExpectOldHandlesRefused();
  for (const size_t size : {size_t{100}, size_t{5000}, 3 * kMiB, 150 * kMiB}) Allocate(size);
  Scaler fresh;
  EXPECT_EQ(fresh.Read(), 1);
  for (char* pointer : old) {
    EXPECT_EQ(cudaMemset(pointer, 0, 1), cudaErrorInvalidValue);
    EXPECT_EQ(cudaFree(pointer), cudaErrorInvalidValue);
    fresh.x = reinterpret_cast<float*>(pointer);
    EXPECT_EQ(fresh.Scale(2), CUBLAS_STATUS_INVALID_VALUE);
    EXPECT_THAT(LastErrorDetail(), HasSubstr("before the last cudaDeviceReset"));
  }
  EXPECT_EQ(cudaFreeHost(pinned), cudaErrorInvalidValue);
  EXPECT_EQ(static_cast<char*>(pinned)[99], 5);
  EXPECT_OK(cudaDeviceSynchronize());
}

TEST_P(RecoveryTest, ItHappensOnceHoweverManyThreadsAskAndHoweverLate) {
  constexpr int kThreads = 12;
  TestThread late;
  EXPECT_OK(late.Run(cudaDeviceSynchronize));
  std::latch started(kThreads);
  std::latch broken(1);
  std::latch reset(kThreads);
  InParallel(kThreads, [&](int thread) {
    EXPECT_OK(cudaDeviceSynchronize());
    started.arrive_and_wait();
    if (thread == 0) {
      Break(scaler_);
      broken.count_down();
    }
    broken.wait();
    EXPECT_OK(cudaDeviceReset());
    char* const memory = Allocate(100);
    reset.arrive_and_wait();
    EXPECT_TRUE(RoundTrips(memory, 100));
  });
  const Scaler fresh;
  EXPECT_EQ(late.Run([&] { return scaler_.Scale(2); }), CUBLAS_STATUS_NOT_INITIALIZED);
  EXPECT_OK(late.Run(cudaDeviceReset));
  EXPECT_EQ(fresh.Read(), 1);
  EXPECT_THAT(Lines(server_.log()), testing::Contains(HasSubstr("opened for")).Times(2));

  // Asking again is a reset like any other.
  EXPECT_OK(late.Run(cudaDeviceReset));
  EXPECT_EQ(fresh.Scale(2), CUBLAS_STATUS_NOT_INITIALIZED);
}

TEST_F(ResetTest, ItFailsWhileTheServerIsGoneAndWorksOnceItIsBack) {
  server_.process().Signal(SIGKILL);
  server_.process().Wait();
  // On the same host it serves calls until it has noticed.
  EXPECT_TRUE(Eventually([&] { return !IsRunning(worker_); }));
  EXPECT_EQ(cudaDeviceReset(), cudaErrorNoDevice);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorDevicesUnavailable);
  const TestServer again({"--listen=" + server_.address()});
  EXPECT_TRUE(Eventually([] { return cudaDeviceReset() == cudaSuccess; }));
  ExpectOldHandlesRefused();
  EXPECT_EQ(Scaler().Read(), 1);
}

}  // namespace
}  // namespace gpuwire::test
