// The order of work, shown by holding streams.

#include "server/backend/cpu/scheduler.h"

#include <algorithm>
#include <deque>
#include <thread>

#include "server/backend/cpu/testing.h"

namespace gpuwire::cpu {
namespace {

using Ordering = BackendTest;
using Ints = std::vector<int>;

TEST_F(Ordering, AHeldStreamIsNotReadyAndThatIsNoError) {
  cudaStream_t stream = NewStream();
  cudaEvent_t before = Mark(stream);
  Hold hold(stream);
  cudaEvent_t after = Mark(stream);
  float time = 0;
  cudaGetLastError();
  EXPECT_OK(cudaEventSynchronize(before));
  EXPECT_EQ(cudaStreamQuery(stream), cudaErrorNotReady);
  EXPECT_EQ(cudaEventQuery(after), cudaErrorNotReady);
  EXPECT_EQ(cudaEventElapsedTime(&time, before, after), cudaErrorNotReady);
  EXPECT_OK(cudaGetLastError());
  ExpectWaitsFor(hold, [&] { return cudaEventSynchronize(after); });
  EXPECT_OK(cudaStreamQuery(stream));
}

TEST_F(Ordering, TheLegacyStreamWaitsForBlockingStreams) {
  for (cudaStream_t stream : {NewStream(cudaStreamDefault), cudaStreamPerThread}) {
    Hold hold(stream);
    EXPECT_EQ(cudaStreamQuery(nullptr), cudaErrorNotReady);
    cudaEvent_t event = Mark(cudaStreamLegacy);
    ExpectWaitsFor(hold, [&] { return cudaEventSynchronize(event); });
  }
}

TEST_F(Ordering, BlockingStreamsWaitForTheLegacyStream) {
  for (cudaStream_t stream : {NewStream(cudaStreamDefault), cudaStreamPerThread}) {
    Hold hold(nullptr);
    cudaEvent_t event = Mark(stream);
    ExpectWaitsFor(hold, [&] { return cudaEventSynchronize(event); });
  }
}

TEST_F(Ordering, NonBlockingStreamsAndTheLegacyStreamPassEachOther) {
  cudaStream_t stream = NewStream();
  for (const auto& [held, free] :
       {std::pair{stream, cudaStreamLegacy}, {cudaStreamLegacy, stream}}) {
    Hold hold(held);
    EXPECT_OK(cudaEventSynchronize(Mark(free)));
    EXPECT_OK(cudaStreamSynchronize(free));
    ExpectWaitsFor(hold, cudaDeviceSynchronize);
  }
}

TEST_F(Ordering, ManyHeldStreamsDoNotHoldUpAnother) {
  std::deque<Hold> holds;
  for (int i = 0; i < 40; ++i) holds.emplace_back(NewStream(cudaStreamDefault));
  EXPECT_OK(cudaEventSynchronize(Mark(NewStream(cudaStreamDefault))));
}

TEST_F(Ordering, EachThreadHasItsOwnStream) {
  const Hold hold(cudaStreamPerThread);
  std::thread([&] { EXPECT_OK(cudaEventSynchronize(Mark(cudaStreamPerThread))); }).join();
  EXPECT_EQ(cudaStreamQuery(cudaStreamPerThread), cudaErrorNotReady);
}

TEST_F(Ordering, AStreamWaitsForTheRecordingThatWasCurrent) {
  cudaStream_t first = NewStream();
  cudaStream_t second = NewStream();
  cudaStream_t idle = NewStream();
  Hold hold(first);
  cudaEvent_t event = Mark(first);
  EXPECT_OK(cudaStreamWaitEvent(second, event, 0));
  EXPECT_OK(cudaEventRecord(event, idle));
  EXPECT_OK(cudaEventSynchronize(event));
  ExpectWaitsFor(hold, [&] { return cudaStreamSynchronize(second); });
}

TEST_F(Ordering, ADestroyedStreamFinishesItsWork) {
  int* const value = Upload(Ints{1});
  cudaStream_t stream = nullptr;
  EXPECT_OK(cudaStreamCreate(&stream));
  Hold hold(stream);
  EXPECT_OK(cudaMemsetAsync(value, 0, sizeof(int), stream));
  EXPECT_OK(cudaStreamDestroy(stream));
  ExpectWaitsFor(hold, [] { return cudaStreamSynchronize(nullptr); });
  EXPECT_EQ(Download(value, 1), Ints{0});
}

TEST_F(Ordering, AFullQueueBlocksItsCaller) {
  int* const value = Upload(Ints{1});
  cudaStream_t stream = NewStream();
  const auto enqueue = [&] { return cudaMemsetAsync(value, 0, sizeof(int), stream); };
  Hold hold(stream);
  for (int i = 1; i < kMaxPendingEntries; ++i) EXPECT_OK(enqueue());
  ExpectWaitsFor(hold, enqueue);
}

TEST_F(Ordering, FreeAndSynchronousCopiesWait) {
  void* memory = nullptr;
  int value = 0;
  EXPECT_OK(cudaMalloc(&memory, sizeof value));
  Hold legacy(nullptr);
  EXPECT_OK(cudaMemset(memory, 0, sizeof value));
  ExpectWaitsFor(legacy,
                 [&] { return cudaMemcpy(memory, &value, sizeof value, cudaMemcpyDefault); });
  Hold other(NewStream());
  ExpectWaitsFor(other, [&] { return cudaFree(memory); });
}

TEST_F(Ordering, PageableUploadsAreTakenAtOnceAndDownloadsWait) {
  int* const device = Upload(Ints{0});
  cudaStream_t stream = NewStream();
  int value = 7;
  Hold hold(stream);
  EXPECT_OK(cudaMemcpyAsync(device, &value, sizeof value, cudaMemcpyHostToDevice, stream));
  value = 8;
  ExpectWaitsFor(hold, [&] {
    return cudaMemcpyAsync(&value, device, sizeof value, cudaMemcpyDeviceToHost, stream);
  });
  EXPECT_EQ(value, 7);
}

TEST_F(Ordering, PinnedMemoryIsCopiedWhenTheStreamGetsThere) {
  int* const device = Upload(Ints{0, 0, 0});
  int* pinned = nullptr;
  cudaStream_t stream = NewStream();
  EXPECT_OK(cudaMallocHost(reinterpret_cast<void**>(&pinned), 5 * sizeof(int)));
  std::fill_n(pinned, 5, -1);
  Hold hold(stream);
  EXPECT_OK(cudaMemcpy2DAsync(device, 8, pinned, 4, 4, 2, cudaMemcpyHostToDevice, stream));
  EXPECT_OK(cudaMemcpyAsync(pinned + 2, device, 12, cudaMemcpyDeviceToHost, stream));
  pinned[0] = 5;
  pinned[1] = 6;
  EXPECT_EQ(pinned[2], -1);
  ExpectWaitsFor(hold, [&] { return cudaStreamSynchronize(stream); });
  EXPECT_EQ(Ints(pinned + 2, pinned + 5), (Ints{5, 0, 6}));
  EXPECT_OK(cudaFreeHost(pinned));
}

TEST_F(Ordering, ThreadsShareAStreamWithoutLosingWork) {
  int count = 0;
  cudaStream_t stream = NewStream();
  const auto add = [](void* total) { ++*static_cast<int*>(total); };
  {
    std::vector<std::jthread> threads(8);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int i = 0; i < 1000; ++i) EXPECT_OK(cudaLaunchHostFunc(stream, add, &count));
        EXPECT_OK(cudaStreamSynchronize(stream));
      });
    }
  }
  EXPECT_EQ(count, 8000);
}

}  // namespace
}  // namespace gpuwire::cpu
