// What becomes of a call that fails after it has returned success.

#include <string>

#include "tests/support/client_fixture.h"

namespace gpuwire::test {
namespace {

using testing::HasSubstr;

class DeferredFailureTest : public ClientTest {
 protected:
  void Fail() const {
    EXPECT_EQ(CountWaits([&] { EXPECT_OK(scaler_.Scale(faults::kFail)); }), 0U);
  }

  // Makes the thread known to the session.
  static void Introduce(TestThread& thread) { EXPECT_OK(thread.Run(cudaDeviceSynchronize)); }

  const Scaler scaler_;
};

TEST_F(DeferredFailureTest, FailsTheThreadsNextWaitingCallOnce) {
  Fail();
  EXPECT_EQ(cudaStreamSynchronize(scaler_.stream), cudaErrorUnknown);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("cublasSscal"));
  EXPECT_EQ(cudaGetLastError(), cudaErrorUnknown);
  EXPECT_OK(cudaGetLastError());
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(scaler_.Read(), 1);
}

TEST_F(DeferredFailureTest, ArrivesInTheEnumOfTheCallThatReportsIt) {
  cudnnTensorDescriptor_t tensor = nullptr;
  Fail();
  EXPECT_EQ(cudnnCreateTensorDescriptor(&tensor), CUDNN_STATUS_EXECUTION_FAILED);
  EXPECT_OK(cudnnCreateTensorDescriptor(&tensor));
}

TEST_F(DeferredFailureTest, CallThatReportsItDoesNotRun) {
  const float alpha = 3;
  Fail();
  EXPECT_EQ(cublasSscal(scaler_.handle, 1, &alpha, scaler_.x, 1), CUBLAS_STATUS_EXECUTION_FAILED);
  EXPECT_EQ(scaler_.Read(), 1);
}

TEST_F(DeferredFailureTest, FreeThatReportsItKeepsTheAllocation) {
  char* const device = Allocate(64);
  EXPECT_OK(cudaMemset(device, 0, 64));
  Fail();
  EXPECT_EQ(cudaFree(device), cudaErrorUnknown);
  EXPECT_EQ(CountWaits([&] { EXPECT_OK(cudaMemset(device, 7, 64)); }), 0U);
  EXPECT_EQ(Download(device, 64), Bytes(64, 7));
  EXPECT_OK(cudaFree(device));
}

TEST_F(DeferredFailureTest, LargeCopyThatReportsItMovesNothing) {
  const Bytes original = Pattern(8 * kMiB, 1);
  char* const device = Allocate(original.size());
  Upload(device, original);
  Bytes host(original.size(), 5);
  Fail();
  EXPECT_EQ(cudaMemcpy(device, host.data(), 7 * kMiB, cudaMemcpyHostToDevice), cudaErrorUnknown);
  EXPECT_OK(scaler_.Scale(1));
  Fail();
  EXPECT_EQ(cudaMemcpy(host.data(), device, 8 * kMiB, cudaMemcpyDeviceToHost), cudaErrorUnknown);
  EXPECT_TRUE(host == Bytes(original.size(), 5));
  EXPECT_TRUE(Download(device, original.size()) == original);
}

TEST_F(DeferredFailureTest, FailsTheNextSynchroniseOfEveryOtherThreadOnce) {
  TestThread first, second;
  Introduce(first);
  Introduce(second);
  Fail();
  size_t available = 0, total = 0;
  EXPECT_OK(first.Run([&] { return cudaMemGetInfo(&available, &total); }));
  EXPECT_EQ(first.Run(cudaDeviceSynchronize), cudaErrorUnknown);
  EXPECT_OK(first.Run(cudaDeviceSynchronize));

  float value = 0;
  const auto read = [&] { return cublasGetVector(1, sizeof value, scaler_.x, 1, &value, 1); };
  EXPECT_EQ(second.Run(read), CUBLAS_STATUS_EXECUTION_FAILED);
  EXPECT_OK(second.Run(read));

  EXPECT_EQ(cudaMemGetInfo(&available, &total), cudaErrorUnknown);
  EXPECT_OK(cudaDeviceSynchronize());
}

TEST_F(DeferredFailureTest, SparesAThreadThatStartsAfterItWasReported) {
  Fail();
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorUnknown);
  EXPECT_OK(TestThread().Run(cudaDeviceSynchronize));
}

TEST_F(DeferredFailureTest, OutlivesItsThread) {
  InParallel(1, [&](int) { Fail(); });
  EXPECT_EQ(TestThread().Run(cudaDeviceSynchronize), cudaErrorUnknown);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorUnknown);
  EXPECT_OK(cudaDeviceSynchronize());
}

TEST_F(DeferredFailureTest, IsLoggedAndItsShapeIsForgotten) {
  testing::internal::CaptureStderr();
  Fail();
  const cudaError_t status = cudaDeviceSynchronize();
  EXPECT_THAT(Lines(testing::internal::GetCapturedStderr()),
              testing::ElementsAre(HasSubstr("cublasSscal")));
  EXPECT_EQ(status, cudaErrorUnknown);
  EXPECT_EQ(scaler_.Scale(faults::kFail), CUBLAS_STATUS_EXECUTION_FAILED);
  EXPECT_EQ(CountWaits([&] { EXPECT_OK(scaler_.Scale(2)); }), 1U);
  EXPECT_EQ(CountWaits([&] { EXPECT_OK(scaler_.Scale(2)); }), 0U);
}

class StickyErrorTest : public DeferredFailureTest {
 protected:
  void ExpectPoisoned() {
    TestThread other;
    for (int i = 0; i < 2; ++i) {
      EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
      EXPECT_EQ(other.Run(cudaDeviceSynchronize), cudaErrorIllegalAddress);
      EXPECT_EQ(TestThread().Run([&] { return Clear(); }), cudaErrorIllegalAddress);
      EXPECT_EQ(Clear(), cudaErrorIllegalAddress);
      EXPECT_NE(scaler_.Scale(2), CUBLAS_STATUS_SUCCESS);
    }
    const SessionScope scope(NewSession());
    EXPECT_EQ(Scaler().Read(), 1);
  }

  cudaError_t Clear() const { return cudaMemset(scaler_.x, 0, sizeof(float)); }
};

TEST_F(StickyErrorTest, ReachesEveryThreadForGoodAndNoOtherSession) {
  EXPECT_OK(Clear());
  EXPECT_OK(scaler_.Scale(faults::kPoison));
  ExpectPoisoned();
}

TEST_F(StickyErrorTest, BadAddressPoisonsAGpuAndIsRefusedByTheCpuBackend) {
  EXPECT_OK(Clear());
  const float alpha = 2;
  const cublasStatus_t status = cublasSscal(scaler_.handle, Scaler::kLength, &alpha, nullptr, 1);
  if (OnGpu()) return ExpectPoisoned();
  EXPECT_EQ(status, CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_OK(cudaDeviceSynchronize());
}

}  // namespace
}  // namespace gpuwire::test
