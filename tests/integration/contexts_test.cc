// What contexts cost, and what goes with them.

#include "tests/support/client_fixture.h"

namespace gpuwire::test {
namespace {

using testing::HasSubstr;

class ContextsTest : public ClientTest {
 protected:
  ContextsTest() : ClientTest({"--session_memory_limit=256MiB", "--context_memory=100MiB"}) {}

  static CUcontext Create() {
    CUcontext context = nullptr;
    EXPECT_OK(cuCtxCreate(&context, nullptr, 0, 0));
    return context;
  }
};

TEST_F(ContextsTest, AllButOneCountAgainstTheLimitUntilTheyEnd) {
  Create();
  Create();
  CUctx_st* const third = Create();
  Allocate(50 * kMiB);
  CUcontext fourth = nullptr;
  EXPECT_EQ(cuCtxCreate(&fourth, nullptr, 0, 0), CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("a context counts as 104857600 bytes"));
  EXPECT_OK(cuCtxDestroy(third));
  EXPECT_TRUE(RoundTrips(Allocate(156 * kMiB), 3 * kMiB, NewStream()));
}

TEST_F(ContextsTest, TheLastReleaseDropsWhatTheDriverHasMade) {
  CUcontext primary = nullptr;
  CUstream stream = nullptr;
  EXPECT_OK(cuDevicePrimaryCtxRetain(&primary, 0));
  EXPECT_OK(cuCtxSetCurrent(primary));
  EXPECT_OK(cuStreamCreate(&stream, 0));
  EXPECT_OK(cuLaunchHostFunc(stream, [](void*) {}, nullptr));
  EXPECT_OK(cuDevicePrimaryCtxRelease(0));
  EXPECT_EQ(cuLaunchHostFunc(stream, [](void*) {}, nullptr), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_EQ(cuStreamCreate(&stream, 0), CUDA_ERROR_CONTEXT_IS_DESTROYED);
}

TEST_F(ContextsTest, AHandleGoesWithTheContextOfItsStream) {
  const Scaler kept;
  const Scaler dangling;
  CUctx_st* const own = Create();
  CUstream_st* const stream = NewStream();
  EXPECT_OK(cuCtxPopCurrent(nullptr));
  EXPECT_OK(cublasSetStream(dangling.handle, stream));
  EXPECT_OK(cudaStreamDestroy(stream));
  EXPECT_OK(cuCtxDestroy(own));
  EXPECT_EQ(dangling.Scale(2), CUBLAS_STATUS_NOT_INITIALIZED);
  EXPECT_OK(kept.Scale(2));
  EXPECT_EQ(kept.Read(), 2);
}

TEST_F(ContextsTest, ThreadsComeAndGoWithContextsOfTheirOwn) {
  InParallel(2, [](int /*thread*/) {
    for (int round = 0; round < 2; ++round) {
      CUctx_st* const own = Create();
      EXPECT_TRUE(RoundTrips(Allocate(3 * kMiB), 3 * kMiB, NewStream()));
      EXPECT_TRUE(RoundTrips(Allocate(kMiB), 200 * kKiB, cudaStreamPerThread));
      EXPECT_OK(cuCtxDestroy(own));
    }
  });
}

TEST_F(ContextsTest, SwitchingAndQueueingDoNotWait) {
  CUctx_st* const own = Create();
  const auto word = reinterpret_cast<CUdeviceptr>(Allocate(4));
  uint32_t value = 0;
  const auto round = [&] {
    EXPECT_OK(cuCtxSetCurrent(nullptr));
    EXPECT_OK(cuCtxPushCurrent(own));
    EXPECT_OK(cuStreamWriteValue32(nullptr, word, ++value, 0));
    EXPECT_OK(cuStreamWaitValue32(nullptr, word, value, CU_STREAM_WAIT_VALUE_EQ));
  };
  round();
  EXPECT_EQ(CountWaits(round), 0U);
  EXPECT_OK(cuCtxSynchronize());
}

}  // namespace
}  // namespace gpuwire::test
