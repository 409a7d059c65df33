// Pinned memory, managed memory and callbacks: what they cost in waits, and how they fail.

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <future>
#include <random>

#include "tests/support/client_fixture.h"

namespace gpuwire::test {
namespace {

class HostMemoryTest : public ClientTest {
 protected:
  HostMemoryTest() : ClientTest({"--session_memory_limit=256MiB"}) {}

  template <typename T = char>
  static T* Pinned(size_t count) {
    void* memory = nullptr;
    EXPECT_OK(cudaMallocHost(&memory, count * sizeof(T)));
    return static_cast<T*>(memory);
  }

  template <typename T = char>
  static T* Managed(size_t count) {
    void* memory = nullptr;
    EXPECT_OK(cudaMallocManaged(&memory, count * sizeof(T), cudaMemAttachGlobal));
    return static_cast<T*>(memory);
  }

  cudaError_t ReportStatus(std::promise<cudaError_t>& status) const {
    const auto report = [](cudaStream_t /*stream*/, cudaError_t reached, void* promise) {
      static_cast<std::promise<cudaError_t>*>(promise)->set_value(reached);
    };
    return cudaStreamAddCallback(scaler_.stream, report, &status, 0);
  }

  Scaler scaler_;
};

TEST_F(HostMemoryTest, ASteadyLoopWaitsOnlyToSynchronise) {
  float* const pinned = Pinned<float>(Scaler::kLength);
  float* const managed = Managed<float>(Scaler::kLength);
  const auto step = [&](float value) {
    pinned[0] = managed[0] = value;
    const float two = 2;
    EXPECT_OK(cudaMemcpyAsync(scaler_.x, pinned, 4, cudaMemcpyHostToDevice, scaler_.stream));
    EXPECT_OK(cublasSaxpy(scaler_.handle, 1, &two, scaler_.x, 1, managed, 1));
    EXPECT_OK(cudaMemcpyAsync(pinned + 1, scaler_.x, 4, cudaMemcpyDeviceToHost, scaler_.stream));
    EXPECT_OK(
        cudaLaunchHostFunc(scaler_.stream, [](void* x) { ++*static_cast<float*>(x); }, pinned + 1));
    EXPECT_OK(cudaStreamSynchronize(scaler_.stream));
    EXPECT_EQ(pinned[1], value + 1);
    EXPECT_EQ(managed[0], 3 * value);
  };
  step(1);
  EXPECT_EQ(CountWaits([&] {
              for (int i = 0; i < 100; ++i) step(static_cast<float>(i));
            }),
            100);
}

TEST_F(HostMemoryTest, ASuccessfulQueryBringsTheBytes) {
  constexpr size_t kSize = (40 * kMiB) + 3;
  char* const pinned = Pinned(kSize);
  char* const managed = Managed(kSize);
  char* const device = Allocate(kSize);
  const Bytes bytes = Pattern(kSize, 1);
  std::ranges::copy(bytes, managed);
  EXPECT_OK(cudaMemcpyAsync(device, managed, kSize, cudaMemcpyDefault, scaler_.stream));
  EXPECT_OK(cudaMemsetAsync(managed, 7, kSize, scaler_.stream));
  EXPECT_OK(cudaMemcpyAsync(pinned, device, kSize, cudaMemcpyDefault, scaler_.stream));
  EXPECT_TRUE(Eventually([&] { return cudaStreamQuery(scaler_.stream) == cudaSuccess; }));
  EXPECT_TRUE(Bytes(pinned, pinned + kSize) == bytes);
  EXPECT_TRUE(Bytes(managed, managed + kSize) == Bytes(kSize, 7));
}

TEST_F(HostMemoryTest, CallbacksGoOnWhileTheOrderOfCallsWaitsForTheirStream) {
  constexpr size_t kSize = 48 * kMiB;  // More than the worker sets aside.
  const Bytes bytes = Pattern(kSize, 2);
  char* const device = Allocate(kSize);
  char* const managed = Managed(kMiB);
  Upload(device, bytes, scaler_.stream);
  for (int round = 0; round < 3; ++round) {
    const auto fill = [](void* memory) {
      std::memset(memory, *static_cast<char*>(memory) + 1, kMiB);
    };
    EXPECT_OK(cudaLaunchHostFunc(scaler_.stream, fill, managed));
    EXPECT_OK(cudaMemcpyAsync(device, bytes.data(), kSize, cudaMemcpyDefault, scaler_.stream));
  }
  EXPECT_OK(cudaMemcpyAsync(device, managed, kMiB, cudaMemcpyDefault, scaler_.stream));
  EXPECT_TRUE(Download(device, kMiB, scaler_.stream) == Bytes(kMiB, 3));
}

TEST_F(HostMemoryTest, ThreadsShareOneManagedAllocationByteByByte) {
  constexpr int kThreads = 6;
  constexpr size_t kPart = 1001;
  char* const managed = Managed(kThreads * kPart);
  InParallel(kThreads, [&](int thread) {
    std::mt19937 random(thread);
    char* const part = managed + (thread * kPart);
    char* const device = Allocate(kPart);
    cudaStream_t stream = NewStream();
    for (int round = 0; round < 60; ++round) {
      const Bytes bytes = Pattern(kPart, random());
      const size_t half = random() % kPart;
      std::ranges::copy(bytes, part);
      ASSERT_OK(cudaMemcpyAsync(device, part, kPart, cudaMemcpyDeviceToDevice, stream));
      ASSERT_OK(cudaMemsetAsync(part + half, round, kPart - half, stream));
      ASSERT_TRUE(Download(device, kPart, stream) == bytes);
      Bytes expected = bytes;
      std::fill(expected.begin() + static_cast<ptrdiff_t>(half), expected.end(), round);
      ASSERT_TRUE(Bytes(part, part + kPart) == expected);
    }
  });
}

TEST_F(HostMemoryTest, ACallbackMayMakeNoCall) {
  cudaError_t status = cudaSuccess;
  const auto call = [](void* result) {
    *static_cast<cudaError_t*>(result) = cudaDeviceSynchronize();
  };
  EXPECT_OK(cudaLaunchHostFunc(scaler_.stream, call, &status));
  EXPECT_OK(cudaStreamSynchronize(scaler_.stream));
  EXPECT_EQ(status, cudaErrorNotPermitted);
}

TEST_F(HostMemoryTest, ALostSessionTellsStreamCallbacksAndDropsHostFunctions) {
  const Gate gate(server_);
  EXPECT_OK(scaler_.Scale(gate.hold_stream()));
  std::atomic<bool> ran = false;
  std::promise<cudaError_t> status;
  EXPECT_OK(cudaLaunchHostFunc(
      scaler_.stream, [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }, &ran));
  EXPECT_OK(ReportStatus(status));
  kill(gate.AwaitVisitor().worker, SIGKILL);
  EXPECT_EQ(status.get_future().get(), cudaErrorDevicesUnavailable);
  EXPECT_FALSE(ran);
}

TEST_F(HostMemoryTest, ManagedMemoryCountsAgainstTheLimit) {
  void* memory = nullptr;
  char* const first = Managed(200 * kMiB);
  EXPECT_EQ(cudaMallocManaged(&memory, 100 * kMiB, cudaMemAttachGlobal), cudaErrorMemoryAllocation);
  EXPECT_OK(cudaFree(first));
  EXPECT_OK(cudaMalloc(&memory, 200 * kMiB));
}

TEST_F(HostMemoryTest, ItIsTheFirstCallOfANewWorkerThread) {
  char* const managed = Managed(64);
  const Gate gate(server_);
  EXPECT_OK(scaler_.Scale(gate.hold_stream()));
  TestThread waiters[8];  // Each takes up one more of the worker's threads.
  for (TestThread& waiter : waiters) {
    StartCall(waiter, [&] { return cudaStreamSynchronize(scaler_.stream); });
    int value = 1;
    EXPECT_OK(cudaMemRangeGetAttribute(&value, sizeof value, cudaMemRangeAttributeReadMostly,
                                       managed, 64));
    EXPECT_EQ(value, 0);
  }
  gate.Release();
}

TEST_F(HostMemoryTest, ArgumentsThatCrashCudaAreRefused) {
  EXPECT_EQ(cudaIpcGetMemHandle(nullptr, scaler_.x), cudaErrorInvalidValue);
  EXPECT_EQ(cudaStreamAttachMemAsync(scaler_.stream, Managed(64), 0, 0), cudaErrorInvalidValue);
  EXPECT_EQ(cudaHostRegister(reinterpret_cast<void*>(4096), 4096, 0), cudaErrorInvalidValue);
}

TEST_F(HostMemoryTest, SessionsHavePinnedMemoryOfTheirOwn) {
  char* const first = Pinned(100);
  std::memset(first, 1, 100);
  const SessionScope scope(NewSession());
  for (int i = 0; i < 20; ++i) {
    std::memset(Pinned(100), 2, 100);
    std::memset(Managed(100), 2, 100);
    EXPECT_TRUE(RoundTrips(Allocate(100), 100));
  }
  EXPECT_TRUE(Bytes(first, first + 100) == Bytes(100, 1));
  EXPECT_EQ(cudaFreeHost(first), cudaErrorInvalidValue);
}

}  // namespace
}  // namespace gpuwire::test
