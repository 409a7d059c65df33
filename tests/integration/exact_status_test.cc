// Pipelining changes no status: every call gets what it gets when every call waits.

#include <algorithm>
#include <array>
#include <initializer_list>
#include <random>
#include <utility>
#include <vector>

#include "tests/support/client_fixture.h"

namespace gpuwire::test {
namespace {

using Outcome = std::pair<std::string, int>;

// Makes good and bad calls from few enough choices that shapes repeat. The same seed gives the same
// calls in any session.
class RandomCaller {
 public:
  explicit RandomCaller(unsigned seed) : random_(seed) {
    EXPECT_OK(cudnnCreate(&dnn_));
    for (Buffer& buffer : buffers_) buffer = {Allocate<float>(kLarge), kLarge};
    for (cudnnTensorDescriptor_t& tensor : tensors_)
      EXPECT_OK(cudnnCreateTensorDescriptor(&tensor));
    EXPECT_OK(cudaEventCreate(&event_));
    EXPECT_OK(cudaStreamCreate(&stream_));
  }

  Outcome Call() {
    switch (random_() % 16) {
      case 0:
        return {"allocation", Rarely() ? ChangeAllocation() : cudaGetLastError()};
      case 1:
        return {"tensor", ChangeTensor()};
      case 2:
        return {"stream", ChangeStream()};
      case 3:
        return {"event", cudaEventRecord(event_, Stream())};
      case 4:
        return {"blas stream", cublasSetStream(scaler_.handle, Pick({scaler_.stream, {}}))};
      case 5:
        return {"device", cudaSetDevice(Rarely() ? 999 : 0)};
      case 6:
      case 7:
        return {"memset", Memset()};
      case 8:
      case 9:
        return {"copy", Copy()};
      case 10:
        return {"set vector", SetVector()};
      case 11:
      case 12:
        return {"softmax", Softmax()};
      default:
        return {"gemm", Gemm()};
    }
  }

 private:
  static constexpr int kSmall = 128, kLarge = 256;  // Floats. No operand has more than kSmall / 2.
  static constexpr float kOne = 1;

  struct Buffer {
    float* start = nullptr;
    int size = 0;  // Zero once freed.
  };

  template <typename T>
  T Pick(std::initializer_list<T> values) {
    return values.begin()[random_() % values.size()];
  }
  bool Rarely() { return random_() % 12 == 0; }
  cudaStream_t Stream() { return Pick({stream_, {}}); }

  // Perhaps freed, or too near the end of its allocation.
  float* AnyAddress() {
    const Buffer& buffer = buffers_[random_() % buffers_.size()];
    if (buffer.size == 0) return buffer.start;
    return buffer.start + (Rarely() ? buffer.size - 4 : Pick({0, 0, 4, 5}));
  }

  // On a GPU a kernel with a bad address is not refused, but poisons the session.
  float* Operand() { return OnGpu() ? buffers_[0].start + Pick({0, 64, 128}) : AnyAddress(); }

  int ChangeAllocation() {
    Buffer& buffer = buffers_[1 + random_() % 2];
    if (std::exchange(buffer.size, 0) != 0 || Rarely()) return cudaFree(buffer.start);
    // Whether a freed address comes back differs between sessions, so none is kept past here.
    for (Buffer& other : buffers_) {
      if (other.size == 0) other.start = nullptr;
    }
    buffer.size = Pick({kSmall, kLarge});
    return cudaMalloc(reinterpret_cast<void**>(&buffer.start), buffer.size * sizeof(float));
  }

  int ChangeTensor() {
    cudnnTensorDescriptor_t& tensor = tensors_[random_() % tensors_.size()];
    if (Rarely()) return cudnnDestroyTensorDescriptor(tensor);
    if (random_() % 4 == 0) return cudnnCreateTensorDescriptor(&tensor);
    const int n = Rarely() ? -1 : Pick({2, 2, 2, 4});
    return cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, n, 8, 1, 1);
  }

  int ChangeStream() {
    if (random_() % 3 == 0) return cudaStreamDestroy(stream_);
    cudaStream_t created = nullptr;
    const int status = cudaStreamCreateWithFlags(&created, Rarely() ? 77 : Pick({0, 1}));
    if (status == cudaSuccess) stream_ = created;
    return status;
  }

  int Memset() {
    float* const address = AnyAddress();
    const size_t size = Pick({0, 16, 200, 900});
    return cudaMemsetAsync(address, 0, size, Stream());
  }

  int Copy() {
    float* const to = AnyAddress();
    float* const from = AnyAddress();
    const size_t size = Pick({16, 200, 900});
    switch (random_() % 5) {
      case 0:
        return cudaMemcpy(host_.data(), from, size, cudaMemcpyDeviceToHost);
      case 1:
        return cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, Stream());
      default:
        return cudaMemcpyAsync(to, host_.data(), size, cudaMemcpyHostToDevice, Stream());
    }
  }

  int SetVector() {
    float* const to = AnyAddress();
    const int step = Rarely() ? 0 : Pick({1, 20});
    return cublasSetVector(8, sizeof(float), host_.data(), 2, to, step);
  }

  int Softmax() {
    cudnnTensorDescriptor_t from = tensors_[random_() % tensors_.size()];
    cudnnTensorDescriptor_t to = Rarely() ? tensors_[0] : from;
    float* const x = Operand();
    float* const y = Operand();
    return cudnnSoftmaxForward(dnn_, CUDNN_SOFTMAX_ACCURATE, CUDNN_SOFTMAX_MODE_INSTANCE, &kOne,
                               from, x, &kOne, to, y);
  }

  int Gemm() {
    const auto operation = Rarely() ? static_cast<cublasOperation_t>(3) : CUBLAS_OP_N;
    const int m = Rarely() ? -1 : Pick({4, 8});
    const int lda = Rarely() ? 3 : 8;
    const std::array operands = {Operand(), Operand(), Operand()};
    return cublasSgemm(scaler_.handle, operation, CUBLAS_OP_T, m, 4, 4, &kOne, operands[0], lda,
                       operands[1], 8, &kOne, operands[2], 8);
  }

  std::mt19937 random_;
  const Scaler scaler_;
  std::array<float, kLarge> host_ = {};
  std::array<Buffer, 3> buffers_;
  std::array<cudnnTensorDescriptor_t, 2> tensors_ = {};
  cudnnHandle_t dnn_ = nullptr;
  cudaStream_t stream_ = nullptr;
  cudaEvent_t event_ = nullptr;
};

class RandomCallsTest : public ClientTest, public testing::WithParamInterface<unsigned> {
 protected:
  static constexpr size_t kCalls = 6000;

  static std::vector<Outcome> Play(const Session& session) {
    const SessionScope scope(session);
    cudaGetLastError();
    RandomCaller caller(GetParam());
    std::vector<Outcome> outcomes(kCalls);
    for (Outcome& outcome : outcomes) outcome = caller.Call();
    EXPECT_OK(cudaDeviceSynchronize());
    return outcomes;
  }
};

TEST_P(RandomCallsTest, GetTheSameStatusesPipelinedAndWaiting) {
  const std::vector<Outcome> expected = Play(NewSession("wait"));
  const std::vector<Outcome> actual = Play(session_);
  for (size_t i = 0; i < kCalls; ++i) ASSERT_EQ(actual[i], expected[i]) << "call " << i;

  // The comparison means something only if many calls failed and many were pipelined.
  const auto failed = [](const Outcome& outcome) { return outcome.second != 0; };
  EXPECT_GT(std::ranges::count_if(expected, failed), 600);
  EXPECT_GT(session_.statistics().calls - session_.statistics().waits, kCalls / 4);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomCallsTest, testing::Values(1, 2, 3));

using ExactStatusTest = ClientTest;

TEST_F(ExactStatusTest, WrongLeadingDimensionFailsTheCallThatHasIt) {
  const Scaler scaler;
  float* const a = Allocate<float>(3 * 64);
  const auto gemm = [&](int lda) {
    const float one = 1;
    return cublasSgemm(scaler.handle, CUBLAS_OP_N, CUBLAS_OP_N, 8, 8, 8, &one, a, lda, a + 64, 8,
                       &one, a + 128, 8);
  };
  EXPECT_OK(gemm(8));
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(CountWaits([&] { EXPECT_OK(gemm(8)); }), 0U);
    EXPECT_EQ(gemm(7), CUBLAS_STATUS_INVALID_VALUE);
  }
  EXPECT_THAT(LastErrorDetail(), testing::HasSubstr("cublasSgemm"));
  EXPECT_OK(cudaDeviceSynchronize());
}

TEST_F(ExactStatusTest, FailedChangeLeavesASettingThatEqualsNoOther) {
  cudnnTensorDescriptor_t tensor = nullptr;
  ASSERT_OK(cudnnCreateTensorDescriptor(&tensor));
  const auto set = [&](int n) {
    return cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, n, 1, 1, 1);
  };
  const auto measure = [&] {
    size_t size = 0;
    cudnnGetTensorSizeInBytes(tensor, &size);
  };
  for (int i = 0; i < 2; ++i) {
    EXPECT_OK(set(2));
    measure();
    EXPECT_EQ(CountWaits(measure), 0U);
    EXPECT_EQ(set(-1), CUDNN_STATUS_BAD_PARAM);
    EXPECT_EQ(CountWaits(measure), 1U);
  }
}

TEST_F(ExactStatusTest, HandleGoesOnWorkingAfterItsStreamIsDestroyed) {
  const Scaler scaler;
  EXPECT_OK(cudaStreamDestroy(scaler.stream));
  EXPECT_OK(scaler.Scale(3));
  EXPECT_OK(cudaDeviceSynchronize());
  float value = 0;
  EXPECT_OK(cudaMemcpy(&value, scaler.x, sizeof value, cudaMemcpyDeviceToHost));
  EXPECT_EQ(value, 3);
}

}  // namespace
}  // namespace gpuwire::test
