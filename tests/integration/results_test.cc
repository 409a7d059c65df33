// Results that follow cuBLAS's pointer mode: when their calls wait, and what they report.

#include "tests/support/client_fixture.h"

namespace gpuwire::test {
namespace {

class ResultsTest : public ClientTest {
 protected:
  cublasStatus_t Sum(float* result) const {
    return cublasSasum(scaler_.handle, Scaler::kLength, scaler_.x, 1, result);
  }

  const Scaler scaler_;
};

TEST_F(ResultsTest, OnTheHostEveryCallWaitsAndSeesEarlierWork) {
  for (const float expected : {32, 64, 128}) {
    float sum = 0;
    EXPECT_OK(scaler_.Scale(2));
    EXPECT_EQ(CountWaits([&] { EXPECT_OK(Sum(&sum)); }), 1U);
    EXPECT_EQ(sum, expected);
  }
}

// The worker reuses the arguments of a request that differs only in its scalars.
TEST_F(ResultsTest, EachQueuedCallHasItsOwnScalars) {
  const float one = 1;
  float* const a = Allocate<float>(1);
  float* const c[] = {Allocate<float>(1), Allocate<float>(1)};
  float expected[] = {1, 1};
  for (float* place : {a, c[0], c[1]}) {
    ASSERT_OK(cudaMemcpy(place, &one, sizeof one, cudaMemcpyHostToDevice));
  }
  ASSERT_OK(cudaDeviceSynchronize());
  for (int i = 0; i < 60; ++i) {
    const auto alpha = static_cast<float>(i);
    const float beta = i % 3 == 0 ? -1 : 1;
    ASSERT_OK(cublasSgemm(scaler_.handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &alpha, a, 1, a, 1,
                          &beta, c[i % 2], 1));
    expected[i % 2] = alpha + (beta * expected[i % 2]);
  }
  ASSERT_OK(cudaStreamSynchronize(scaler_.stream));
  for (int i = 0; i < 2; ++i) {
    float found = 0;
    ASSERT_OK(cudaMemcpy(&found, c[i], sizeof found, cudaMemcpyDeviceToHost));
    EXPECT_EQ(found, expected[i]);
  }
}

TEST_F(ResultsTest, OnTheDeviceOnlyTheFirstCallWaits) {
  float* const sum = Allocate<float>(1);
  ASSERT_OK(cublasSetPointerMode(scaler_.handle, CUBLAS_POINTER_MODE_DEVICE));
  const auto pass = [&] {
    EXPECT_OK(Sum(sum));
    EXPECT_OK(cublasSscal(scaler_.handle, Scaler::kLength, sum, scaler_.x, 1));
  };
  EXPECT_EQ(CountWaits(pass), 2U);
  EXPECT_EQ(CountWaits(pass), 0U);
  EXPECT_EQ(scaler_.Read(), 16 * 256);
}

TEST_F(ResultsTest, DevicePointerInHostModeIsRefused) {
  EXPECT_EQ(Sum(Allocate<float>(1)), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_THAT(LastErrorDetail(), testing::HasSubstr("result must be host memory"));
}

TEST_F(ResultsTest, NullResultIsRefusedEvenForAnEmptyVector) {
  for (const auto mode : {CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE}) {
    ASSERT_OK(cublasSetPointerMode(scaler_.handle, mode));
    EXPECT_EQ(cublasSasum(scaler_.handle, 0, scaler_.x, 1, nullptr), CUBLAS_STATUS_INVALID_VALUE);
  }
}

TEST_F(ResultsTest, OnlyAResultOnTheHostReportsAnotherThreadsFailure) {
  const Scaler failing;
  float* const on_device = Allocate<float>(1);
  float on_host = -1;
  TestThread other;
  const auto sum = [&](cublasPointerMode_t mode, float* result) {
    return other.Run([&] {
      EXPECT_OK(cublasSetPointerMode(scaler_.handle, mode));
      return Sum(result);
    });
  };
  EXPECT_OK(other.Run(cudaDeviceSynchronize));
  EXPECT_OK(failing.Scale(faults::kFail));
  EXPECT_OK(sum(CUBLAS_POINTER_MODE_DEVICE, on_device));
  EXPECT_EQ(sum(CUBLAS_POINTER_MODE_HOST, &on_host), CUBLAS_STATUS_EXECUTION_FAILED);
  EXPECT_EQ(on_host, -1);
  EXPECT_OK(sum(CUBLAS_POINTER_MODE_HOST, &on_host));
  EXPECT_EQ(on_host, Scaler::kLength);
}

}  // namespace
}  // namespace gpuwire::test
