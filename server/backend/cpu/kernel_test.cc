// What the conformance suite cannot ask of cuBLAS and cuDNN: held streams, layouts that NVIDIA's
// kernels refuse, and arguments that would crash them.

#include <algorithm>
#include <array>
#include <climits>
#include <numeric>
#include <random>
#include <string_view>

#include "server/backend/cpu/testing.h"
#include "server/backend/extensions.h"

namespace gpuwire::cpu {
namespace {

using Doubles = std::vector<double>;
using Four = std::array<int, 4>;

constexpr double kOne = 1;
constexpr double kZero = 0;

void ExpectFailure(int status, int expected, std::string_view cause) {
  EXPECT_EQ(status, expected) << cause;
  const char* const reason = gpuwireTakeFailureReason();
  ASSERT_NE(reason, nullptr) << cause;
  EXPECT_NE(std::string_view(reason).find(cause), std::string_view::npos) << reason;
  EXPECT_EQ(gpuwireTakeFailureReason(), nullptr);
}

class Kernels : public BackendTest {
 protected:
  Kernels() {
    EXPECT_OK(cublasCreate(&blas_));
    EXPECT_OK(cudnnCreate(&dnn_));
    EXPECT_OK(cudnnCreateTensorDescriptor(&x_));
    EXPECT_OK(cudnnCreateTensorDescriptor(&y_));
    EXPECT_OK(cudnnCreateFilterDescriptor(&w_));
    EXPECT_OK(cudnnCreateConvolutionDescriptor(&convolution_));
    EXPECT_OK(cudnnCreatePoolingDescriptor(&pooling_));
  }

  ~Kernels() override {
    cublasDestroy(blas_);
    cudnnDestroy(dnn_);
    cudnnDestroyTensorDescriptor(x_);
    cudnnDestroyTensorDescriptor(y_);
    cudnnDestroyFilterDescriptor(w_);
    cudnnDestroyConvolutionDescriptor(convolution_);
    cudnnDestroyPoolingDescriptor(pooling_);
  }

  static void Describe(cudnnTensorDescriptor_t desc, Four dims, Four strides) {
    EXPECT_OK(cudnnSetTensorNdDescriptor(desc, CUDNN_DATA_DOUBLE, 4, dims.data(), strides.data()));
  }

  void DescribeConvolution(cudnnTensorFormat_t format, Four filter, int padding, int stride) {
    const auto [k, c, h, w] = filter;
    EXPECT_OK(cudnnSetFilter4dDescriptor(w_, CUDNN_DATA_DOUBLE, format, k, c, h, w));
    EXPECT_OK(cudnnSetConvolution2dDescriptor(convolution_, padding, padding, stride, stride, 1, 1,
                                              CUDNN_CROSS_CORRELATION, CUDNN_DATA_DOUBLE));
  }

  cudnnStatus_t Convolve(const double* x, const double* w, double* y) {
    return cudnnConvolutionForward(dnn_, &kOne, x_, x, w_, w, convolution_, {}, nullptr, 0, &kZero,
                                   y_, y);
  }

  cublasHandle_t blas_ = nullptr;
  cudnnHandle_t dnn_ = nullptr;
  cudnnTensorDescriptor_t x_ = nullptr;
  cudnnTensorDescriptor_t y_ = nullptr;
  cudnnFilterDescriptor_t w_ = nullptr;
  cudnnConvolutionDescriptor_t convolution_ = nullptr;
  cudnnPoolingDescriptor_t pooling_ = nullptr;
};

TEST_F(Kernels, TakeHostArgumentsAtTheCallAndDeviceScalarsInTheirTurn) {
  double* const x = Upload(Doubles{1, 2});
  double* const y = Upload(Doubles{0, 0});
  double* const factor = Upload(Doubles{0});
  cudaStream_t stream = NewStream();
  EXPECT_OK(cublasSetStream(blas_, stream));
  EXPECT_OK(cudnnSetStream(dnn_, stream));
  Describe(x_, {1, 1, 1, 2}, {2, 2, 2, 1});
  Hold hold(stream);
  double alpha = 2;
  EXPECT_OK(cublasDscal(blas_, 2, &alpha, x, 1));
  alpha = 3;
  EXPECT_OK(cudnnAddTensor(dnn_, &alpha, x_, x, &kZero, x_, y));
  EXPECT_OK(cublasSetPointerMode(blas_, CUBLAS_POINTER_MODE_DEVICE));
  EXPECT_OK(cublasDscal(blas_, 2, factor, y, 1));
  alpha = 10;
  Describe(x_, {1, 1, 1, 1}, {1, 1, 1, 1});
  EXPECT_OK(cudaMemcpy(factor, &alpha, sizeof alpha, cudaMemcpyHostToDevice));
  EXPECT_EQ(Download(y, 2), (Doubles{0, 0}));
  hold.Release();
  EXPECT_EQ(Download(y, 2, stream), (Doubles{60, 120}));
}

TEST_F(Kernels, FailOnAStreamThatWasDestroyed) {
  double* const x = Upload(Doubles{1});
  cudaStream_t stream = nullptr;
  EXPECT_OK(cudaStreamCreate(&stream));
  EXPECT_OK(cublasSetStream(blas_, stream));
  EXPECT_OK(cudnnSetStream(dnn_, stream));
  EXPECT_OK(cudaStreamDestroy(stream));
  Describe(x_, {1, 1, 1, 1}, {1, 1, 1, 1});
  ExpectFailure(cublasDscal(blas_, 1, &kOne, x, 1), CUBLAS_STATUS_EXECUTION_FAILED, "destroyed");
  ExpectFailure(cudnnAddTensor(dnn_, &kOne, x_, x, &kOne, x_, x), CUDNN_STATUS_EXECUTION_FAILED,
                "destroyed");
}

TEST_F(Kernels, SayWhyTheyRefuse) {
  double* const x = Upload(Doubles(4));
  const auto add = [&] { return cudnnAddTensor(dnn_, &kOne, x_, x, &kOne, x_, x); };
  ExpectFailure(cublasDscal(blas_, 1, nullptr, x, 1), CUBLAS_STATUS_INVALID_VALUE, "alpha");
  ExpectFailure(cublasDaxpy(blas_, 1, &kOne, nullptr, 1, x, 1), CUBLAS_STATUS_INVALID_VALUE,
                "null");
  ExpectFailure(cublasDaxpy_64(blas_, INT64_MAX, &kOne, x, 0, x, 0), CUBLAS_STATUS_NOT_SUPPORTED,
                "2^31");
  ExpectFailure(cublasDaxpy(blas_, 1, &kOne, x, INT_MIN, x, 1), CUBLAS_STATUS_NOT_SUPPORTED,
                "2^31");
  EXPECT_OK(cudnnSetTensor4dDescriptor(x_, CUDNN_TENSOR_NCHW, CUDNN_DATA_HALF, 1, 1, 1, 1));
  ExpectFailure(add(), CUDNN_STATUS_NOT_SUPPORTED, "float and double");
  Describe(x_, {1, 1, 1, 2}, {2, 2, 2, -1});
  ExpectFailure(add(), CUDNN_STATUS_NOT_SUPPORTED, "negative");
  Describe(x_, {1000, 1000, 1000, 1000}, {1, 1, 1, 1});
  ExpectFailure(add(), CUDNN_STATUS_NOT_SUPPORTED, "2^31");
  ExpectFailure(cudaMemcpy2D(x, SIZE_MAX / 2, x, 8, 8, 5, cudaMemcpyDefault), cudaErrorInvalidValue,
                "address space");
  ExpectFailure(cudaMemcpy2D(x, 4, x, 8, 8, 2, cudaMemcpyDefault), cudaErrorInvalidPitchValue,
                "pitch");
}

TEST_F(Kernels, ReportNoWrappedSizeForAHugeFilter) {
  size_t bytes = 0;
  DescribeConvolution(CUDNN_TENSOR_NCHW, {1 << 30, 1 << 30, 1 << 30, 1 << 30}, 0, 1);
  EXPECT_OK(cudnnGetFilterSizeInBytes(w_, &bytes));
  EXPECT_GE(bytes, size_t{1} << 62);
}

TEST_F(Kernels, VisitOnlyTheInputUnderHugeWindowsAndPadding) {
  constexpr int kHuge = 1 << 29;
  const double* const x = Upload(Doubles{5});
  double* const y = Upload(Doubles(9, -1));
  Describe(x_, {1, 1, 1, 1}, {1, 1, 1, 1});
  Describe(y_, {1, 1, 3, 3}, {9, 9, 3, 1});
  DescribeConvolution(CUDNN_TENSOR_NCHW, {1, 1, 1, 1}, kHuge, kHuge);
  EXPECT_OK(Convolve(x, x, y));
  EXPECT_EQ(Download(y, 9), (Doubles{0, 0, 0, 0, 25, 0, 0, 0, 0}));
  EXPECT_OK(cudnnSetPooling2dDescriptor(pooling_, CUDNN_POOLING_MAX, CUDNN_PROPAGATE_NAN, INT_MAX,
                                        INT_MAX, 2 * kHuge, 2 * kHuge, kHuge, kHuge));
  EXPECT_OK(cudnnPoolingForward(dnn_, pooling_, &kOne, x_, x, &kZero, y_, y));
  EXPECT_EQ(Download(y, 9), Doubles(9, 5));
}

// Convolution is linear in x and in w, so with small whole numbers a difference of 1 is exact.
TEST_F(Kernels, ConvolutionGradientsEqualFiniteDifferencesInMixedLayouts) {
  Describe(x_, {2, 2, 4, 3}, {1, 2, 5, 21});
  Describe(y_, {2, 3, 3, 2}, {25, 1, 8, 4});
  DescribeConvolution(CUDNN_TENSOR_NHWC, {3, 2, 2, 3}, 1, 2);
  constexpr size_t kSize = 64;
  std::mt19937 generator(1);  // NOLINT(bugprone-random-generator-seed): runs must repeat.
  const auto random = [&] {
    Doubles values(kSize);
    std::ranges::generate(values, [&] { return static_cast<double>(generator() % 9) - 4; });
    return Upload(values);
  };
  double* const x = random();
  double* const w = random();
  const double* const dy = random();
  double* const y = Upload(Doubles(kSize));
  double* const dx = Upload(Doubles(kSize));
  double* const dw = Upload(Doubles(kSize));
  const auto loss = [&] {
    EXPECT_OK(Convolve(x, w, y));
    EXPECT_OK(cudaDeviceSynchronize());
    return std::inner_product(y, y + kSize, dy, 0.0);
  };
  EXPECT_OK(cudnnConvolutionBackwardData(dnn_, &kOne, w_, w, y_, dy, convolution_, {}, nullptr, 0,
                                         &kZero, x_, dx));
  EXPECT_OK(cudnnConvolutionBackwardFilter(dnn_, &kOne, x_, x, y_, dy, convolution_, {}, nullptr, 0,
                                           &kZero, w_, dw));
  const double centre = loss();
  EXPECT_NE(centre, 0);
  for (const auto& [input, gradient] : {std::pair{x, dx}, {w, dw}}) {
    for (size_t i = 0; i < kSize; ++i) {
      input[i] += 1;  // This backend's device memory is the host's.
      EXPECT_EQ(loss() - centre, gradient[i]) << i;
      input[i] -= 1;
    }
  }
}

}  // namespace
}  // namespace gpuwire::cpu
