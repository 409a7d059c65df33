// Handles that are unknown, stale, of the wrong kind or another session's.

#include <optional>

#include "tests/support/client_fixture.h"

namespace gpuwire::test {
namespace {

using testing::HasSubstr;

class HandlesTest : public ClientTest {
 protected:
  // Each call has succeeded with a good handle, so only the handle can make it wait.
  HandlesTest() {
    EXPECT_OK(cudnnCreateTensorDescriptor(&tensor_));
    EXPECT_OK(UseAsStream(scaler_.stream));
    EXPECT_OK(UseAsTensor(tensor_));
  }

  ~HandlesTest() override {
    EXPECT_OK(cudaDeviceSynchronize());
    EXPECT_TRUE(RoundTrips(scaler_.x, sizeof(float)));
  }

  int UseAsStream(void* id) const {
    return cudaMemsetAsync(scaler_.x, 0, sizeof(float), static_cast<cudaStream_t>(id));
  }

  int UseAsBlas(void* id) const {
    const float alpha = 2;
    return cublasSscal(static_cast<cublasHandle_t>(id), Scaler::kLength, &alpha, scaler_.x, 1);
  }

  static int UseAsTensor(void* id) {
    return cudnnSetTensor4dDescriptor(static_cast<cudnnTensorDescriptor_t>(id), CUDNN_TENSOR_NCHW,
                                      CUDNN_DATA_FLOAT, 1, 1, 1, 1);
  }

  void ExpectRefused(void* stream, void* blas, void* tensor) const {
    EXPECT_EQ(UseAsStream(stream), cudaErrorInvalidResourceHandle);
    EXPECT_THAT(LastErrorDetail(), HasSubstr("stream"));
    EXPECT_EQ(UseAsBlas(blas), CUBLAS_STATUS_NOT_INITIALIZED);
    EXPECT_THAT(LastErrorDetail(), HasSubstr("cublasSscal"));
    EXPECT_EQ(UseAsTensor(tensor), CUDNN_STATUS_BAD_PARAM);
    EXPECT_THAT(LastErrorDetail(), HasSubstr("tensor"));
    EXPECT_EQ(cudaStreamDestroy(static_cast<cudaStream_t>(stream)), cudaErrorInvalidResourceHandle);
    EXPECT_EQ(cublasDestroy(static_cast<cublasHandle_t>(blas)), CUBLAS_STATUS_NOT_INITIALIZED);
    EXPECT_EQ(cudnnDestroyTensorDescriptor(static_cast<cudnnTensorDescriptor_t>(tensor)),
              CUDNN_STATUS_BAD_PARAM);
  }

  const Scaler scaler_;
  cudnnTensorDescriptor_t tensor_ = nullptr;
};

TEST_F(HandlesTest, UnknownOnesAreRefused) {
  int on_the_stack = 0;
  ExpectRefused(&on_the_stack, &on_the_stack, &on_the_stack);
  EXPECT_EQ(UseAsBlas(nullptr), CUBLAS_STATUS_NOT_INITIALIZED);
  EXPECT_THAT(UseAsTensor(nullptr), testing::AllOf(testing::Ge(2000), testing::Lt(3000)));
}

TEST_F(HandlesTest, StaleOnesAreRefused) {
  EXPECT_OK(cublasDestroy(scaler_.handle));
  EXPECT_OK(cudaStreamDestroy(scaler_.stream));
  EXPECT_OK(cudnnDestroyTensorDescriptor(tensor_));
  const Scaler successor;
  ExpectRefused(scaler_.stream, scaler_.handle, tensor_);
}

TEST_F(HandlesTest, OnesOfTheWrongKindAreRefusedAndStayLive) {
  ExpectRefused(tensor_, scaler_.stream, scaler_.handle);
  EXPECT_OK(UseAsStream(scaler_.stream));
  EXPECT_OK(UseAsBlas(scaler_.handle));
  EXPECT_OK(UseAsTensor(tensor_));
}

TEST_F(HandlesTest, AnotherSessionsAreRefused) {
  const Session other = NewSession();
  std::optional<SessionScope> scope(std::in_place, other);
  const Scaler theirs;
  cudnnTensorDescriptor_t their_tensor = nullptr;
  EXPECT_OK(cudnnCreateTensorDescriptor(&their_tensor));
  scope.reset();
  ExpectRefused(theirs.stream, theirs.handle, their_tensor);
}

}  // namespace
}  // namespace gpuwire::test
