// cuBLAS's legacy API: when its calls wait, and whose state they share.

#include "tests/support/client_fixture.h"

// The fixture has cublas_v2.h, which rules out cublas.h.
#undef cublasSasum
#undef cublasSgemm
#undef cublasSscal
extern "C" {
cublasStatus_t cublasAlloc(int, int, void**);
cublasStatus_t cublasGetError();
cublasStatus_t cublasInit();
cublasStatus_t cublasSetKernelStream(cudaStream_t);
cublasStatus_t cublasShutdown();
float cublasSasum(int, const float*, int);
void cublasSgemm(char, char, int, int, int, float, const float*, int, const float*, int, float,
                 float*, int);
void cublasSscal(int, float, float*, int);
}

namespace gpuwire::test {
namespace {

class LegacyTest : public ClientTest {
 protected:
  static constexpr int kLength = 4;

  static float* NewOnes() {
    const float ones[kLength] = {1, 1, 1, 1};
    auto* x = Allocate<float>(kLength);
    EXPECT_OK(cublasSetVector(kLength, sizeof(float), ones, 1, x, 1));
    return x;
  }

  static cublasStatus_t Scale(float* x, float alpha) {
    cublasSscal(kLength, alpha, x, 1);
    return cublasGetError();
  }
};

TEST_F(LegacyTest, LoopThatChecksEveryStatusDoesNotWait) {
  float* const x = NewOnes();
  EXPECT_OK(Scale(x, 1));
  EXPECT_EQ(CountWaits([&] {
              for (int i = 0; i < 10; ++i) EXPECT_OK(Scale(x, 2));
            }),
            0U);
  EXPECT_EQ(cublasSasum(kLength, x, 1), 4096);
}

TEST_F(LegacyTest, DeferredFailureReachesTheNextRoutineThatWaits) {
  float* const x = NewOnes();
  EXPECT_OK(Scale(x, 1));
  EXPECT_OK(Scale(x, faults::kFail));
  EXPECT_EQ(cublasSasum(kLength, x, 1), 0);
  EXPECT_EQ(cublasGetError(), CUBLAS_STATUS_EXECUTION_FAILED);
  EXPECT_EQ(cublasSasum(kLength, x, 1), 4);
}

TEST_F(LegacyTest, RoutinesRunInTheKernelStream) {
  float* const x = NewOnes();
  cudaStream_t stream = NewStream();
  EXPECT_OK(cublasSetKernelStream(stream));
  Gate gate(server_);
  EXPECT_OK(Scale(x, gate.hold_stream()));
  EXPECT_EQ(cudaStreamQuery(stream), cudaErrorNotReady);
  gate.Release();
  EXPECT_OK(cudaStreamSynchronize(stream));
}

TEST_F(LegacyTest, WorksAgainOnceAResetHasReplacedAPoisonedWorker) {
  EXPECT_OK(Scale(NewOnes(), faults::kPoison));
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
  EXPECT_OK(cudaDeviceReset());
  EXPECT_OK(cublasInit());
  EXPECT_EQ(cublasSasum(kLength, NewOnes(), 1), 4);
}

TEST_F(LegacyTest, EachSessionHasItsOwnHandleAndStatus) {
  cublasSgemm('X', 'N', 1, 1, 1, 1, nullptr, 1, nullptr, 1, 0, nullptr, 1);
  {
    const Session other = NewSession();
    const SessionScope scope(other);
    EXPECT_OK(cublasGetError());
    EXPECT_OK(Scale(NewOnes(), 2));
    EXPECT_OK(cublasShutdown());
  }
  EXPECT_EQ(cublasGetError(), CUBLAS_STATUS_INVALID_VALUE);
}

TEST_F(LegacyTest, ThreadsThatStartAtOnceShareOneHandle) {
  float* const x = NewOnes();
  InParallel(8, [&](int) { EXPECT_EQ(cublasSasum(kLength, x, 1), 4); });
  EXPECT_OK(cublasGetError());
}

TEST_F(LegacyTest, AllocRefusesANullOutput) {
  EXPECT_EQ(cublasAlloc(1, 1, nullptr), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_THAT(LastErrorDetail(), testing::HasSubstr("devicePtr is null"));
}

}  // namespace
}  // namespace gpuwire::test
