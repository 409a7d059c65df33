// One order across threads, in which no thread holds another up.

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <vector>

#include "tests/support/client_fixture.h"
#include "tests/support/heap.h"

namespace gpuwire::test {
namespace {

class ThreadsTest : public ClientTest {
 protected:
  // `blocked` waits for `gate`, and calls and copies on another stream finish meanwhile.
  void ExpectOthersGoOn(const Gate& gate, std::future<int> blocked) {
    gate.AwaitVisitor();
    EXPECT_TRUE(IsBlocked(blocked));
    for (int i = 1; i <= 10; ++i) {
      EXPECT_OK(free_.Scale(2));
      EXPECT_EQ(free_.Read(), 1 << i);
    }
    EXPECT_TRUE(RoundTrips(spare_, kSpare, free_.stream));
    EXPECT_TRUE(IsBlocked(blocked));
    gate.Release();
    EXPECT_OK(blocked.get());
  }

  static constexpr size_t kSpare = 24 * kMiB;
  static constexpr size_t kLarge = 192 * kMiB;  // More than the client and the worker may buffer.
  static constexpr int kMany = 200;

  const Scaler held_;
  const Scaler free_;
  char* const spare_ = Allocate(kSpare);
  TestThread thread_;
};

TEST_F(ThreadsTest, CallsThatHaveReturnedComeBeforeAnotherThreads) {
  const Gate gate(server_);
  EXPECT_OK(held_.Scale(gate.block_call()));
  EXPECT_OK(held_.Scale(3));
  std::future<int> read = StartCall(thread_, [&] { return static_cast<int>(held_.Read()); });
  EXPECT_TRUE(IsBlocked(read));
  gate.Release();
  EXPECT_EQ(read.get(), 3);
}

TEST_F(ThreadsTest, UploadThatHasReturnedComesBeforeAnotherThreadsCalls) {
  for (const size_t size : {kKiB, 300 * kKiB, 3 * kMiB, kSpare}) {
    for (char round = 1; round <= 10; ++round) {
      const Bytes bytes(size, round);
      ASSERT_OK(cudaMemcpyAsync(spare_, bytes.data(), size, cudaMemcpyHostToDevice, free_.stream));
      ASSERT_EQ(thread_.Run([&] { return Download(spare_ + size - 1, 1, free_.stream)[0]; }), round)
          << size << " bytes";
    }
  }
}

TEST_F(ThreadsTest, HandleMadeWithoutWaitingServesAnotherThread) {
  for (int i = 0; i < 500; ++i) {
    cudaStream_t stream = NewStream();
    ASSERT_OK(thread_.Run([&] { return cudaMemsetAsync(spare_, i, 4, stream); }));
    ASSERT_OK(cudaStreamDestroy(stream));
  }
  EXPECT_OK(thread_.Run(cudaDeviceSynchronize));
}

TEST_F(ThreadsTest, CallsGoOnBesideASynchronise) {
  const Gate gate(server_);
  EXPECT_OK(held_.Scale(gate.hold_stream()));
  ExpectOthersGoOn(gate, StartCall(thread_, [&] { return cudaStreamSynchronize(held_.stream); }));
}

TEST_F(ThreadsTest, CallsGoOnBesideASlowCallThatWaits) {
  const Gate gate(server_);
  const float alpha = gate.block_call();
  ExpectOthersGoOn(
      gate, StartCall(thread_, [&] { return cublasSscal(held_.handle, 1, &alpha, held_.x, 1); }));
}

TEST_F(ThreadsTest, CallsGoOnBesideALargeUpload) {
  char* const device = Allocate(kLarge);
  Upload(device, Bytes(kLarge), held_.stream);  // The second one is streamed.
  const Bytes bytes = Pattern(kLarge, 1);
  const Gate gate(server_);
  EXPECT_OK(held_.Scale(gate.hold_stream()));
  const auto upload = [&] {
    return cudaMemcpyAsync(device, bytes.data(), kLarge, cudaMemcpyHostToDevice, held_.stream);
  };
  ExpectOthersGoOn(gate, StartCall(thread_, upload));
  EXPECT_TRUE(Download(device, kLarge, held_.stream) == bytes);
}

TEST_F(ThreadsTest, CallsGoOnAfterAnAsynchronousUploadIntoABusyStream) {
  char* const device = Allocate(8 * kMiB);
  for (const size_t size : {kKiB, 200 * kKiB, 8 * kMiB}) {
    Upload(device, Bytes(size), held_.stream);
    const Gate gate(server_);
    EXPECT_OK(held_.Scale(gate.hold_stream()));
    gate.AwaitVisitor();
    Bytes bytes = Pattern(size, size);
    EXPECT_OK(cudaMemcpyAsync(device, bytes.data(), size, cudaMemcpyHostToDevice, held_.stream));
    bytes.assign(size, 0);
    EXPECT_OK(thread_.Run([&] { return cudaStreamSynchronize(free_.stream); }));
    EXPECT_EQ(cudaStreamQuery(held_.stream), cudaErrorNotReady);
    gate.Release();
    EXPECT_TRUE(Download(device, size, held_.stream) == Pattern(size, size));
  }
}

TEST_F(ThreadsTest, ChildOfForkGetsAStatusInsteadOfHanging) {
  const pid_t child = fork();
  if (child == 0) _exit(cudaDeviceSynchronize());
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(WEXITSTATUS(status), cudaErrorNoDevice);
  EXPECT_OK(cudaDeviceSynchronize());
}

TEST_F(ThreadsTest, CallsGoOnBesideALargeDownload) {
  char* const device = Allocate(kLarge);
  const Bytes bytes = Pattern(kLarge, 1);
  Upload(device, bytes);
  const Gate gate(server_);
  EXPECT_OK(held_.Scale(gate.hold_stream()));
  const auto download = [&] { return Download(device, kLarge, held_.stream) == bytes ? 0 : 1; };
  ExpectOthersGoOn(gate, StartCall(thread_, download));
}

TEST_F(ThreadsTest, EachThreadHasItsOwnPerThreadStream) {
  const auto query = [] { return cudaStreamQuery(cudaStreamPerThread); };
  const Gate gate(server_);
  EXPECT_OK(cublasSetStream(held_.handle, cudaStreamPerThread));
  EXPECT_OK(thread_.Run([&] { return held_.Scale(gate.hold_stream()); }));
  gate.AwaitVisitor();
  InParallel(16, [&](int) { EXPECT_OK(query()); });
  EXPECT_OK(query());
  EXPECT_EQ(thread_.Run(query), cudaErrorNotReady);
  gate.Release();
  EXPECT_OK(thread_.Run([] { return cudaStreamSynchronize(cudaStreamPerThread); }));
}

TEST_F(ThreadsTest, LastErrorBelongsToItsThread) {
  EXPECT_EQ(cudaSetDevice(999), cudaErrorInvalidDevice);
  EXPECT_OK(thread_.Run(cudaGetLastError));
  EXPECT_TRUE(thread_.Run([] { return LastErrorDetail().empty(); }));
  EXPECT_EQ(cudaPeekAtLastError(), cudaErrorInvalidDevice);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);
  EXPECT_OK(cudaGetLastError());
}

TEST_F(ThreadsTest, TwoHundredThreadsShareOneSession) {
  InParallel(kMany, [](int index) {
    for (int round = 0; round < 5; ++round) {
      const size_t size = index % 20 == 0 ? 2 * kMiB : 100 + index;
      char* const device = Allocate(size);
      cudaStream_t stream = index % 2 == 0 ? NewStream() : cudaStreamPerThread;
      EXPECT_TRUE(RoundTrips(device, size, stream));
      EXPECT_OK(cudaMemsetAsync(device, index, 64, stream));
      EXPECT_EQ(Download(device, 64, stream), Bytes(64, static_cast<char>(index)));
      EXPECT_OK(cudaFree(device));
    }
  });
}

TEST_F(ThreadsTest, TwoHundredThreadsWaitAtOnce) {
  const Gate gate(server_);
  EXPECT_OK(held_.Scale(gate.hold_stream()));
  const uint64_t before = session_.statistics().calls;
  std::atomic<int> succeeded = 0;
  std::future<int> all = thread_.Start([&] {
    InParallel(kMany,
               [&](int) { succeeded += cudaStreamSynchronize(held_.stream) == cudaSuccess; });
    return kMany - succeeded;
  });
  EXPECT_TRUE(Eventually([&] { return session_.statistics().calls >= before + kMany; }));
  EXPECT_EQ(succeeded, 0);
  ExpectOthersGoOn(gate, std::move(all));
}

TEST_F(ThreadsTest, ShortLivedThreadsLeaveNothingBehind) {
  constexpr int kAtOnce = 10;
  const auto churn = [&](int threads) {
    for (int round = 0; round < threads / kAtOnce && !HasFailure(); ++round) {
      InParallel(kAtOnce, [&](int index) {
        cudaStream_t stream = index == 0 ? cudaStreamPerThread : free_.stream;
        EXPECT_OK(cudaMemsetAsync(spare_, 0, 4, stream));
        if (index == 1) {
          EXPECT_OK(cudaStreamSynchronize(stream));
        }
      });
    }
    EXPECT_OK(cudaDeviceSynchronize());
  };
  churn(5'000);
  const Gate::Visitor before = InspectWorker(free_);
  const int64_t heap = HeapBytes();
  const std::vector<pid_t> processes = {getpid(), server_.process().id(), before.worker};
  std::vector<std::pair<int, int>> counts;
  counts.reserve(processes.size());
  for (const pid_t id : processes) counts.emplace_back(ThreadCount(id), DescriptorCount(id));

  constexpr int kThreads = 100'000;
  churn(kThreads);

  // The smallest block that malloc gives out takes 32 bytes.
  EXPECT_LT(HeapBytes() - heap, kThreads * 16);
  EXPECT_LT(InspectWorker(free_).heap_bytes - before.heap_bytes, kThreads * 16);
  for (size_t i = 0; i < processes.size(); ++i) {
    constexpr int kPooled = 32;
    // A stream's thread in the CPU backend lingers for a moment.
    EXPECT_TRUE(Eventually([&] { return ThreadCount(processes[i]) <= counts[i].first + kPooled; }))
        << "process " << i << " has " << ThreadCount(processes[i]) << " threads";
    EXPECT_LE(DescriptorCount(processes[i]), counts[i].second + 4) << "process " << i;
  }
}

}  // namespace
}  // namespace gpuwire::test
