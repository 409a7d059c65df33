// What a session adds to cuDNN's layers: no waits in a steady loop, and a status where cuDNN
// crashes.

#include <array>
#include <cstdint>

#include "tests/support/client_fixture.h"
#include "tests/support/system.h"

namespace gpuwire::test {
namespace {

using testing::HasSubstr;

class DnnLayersTest : public ClientTest {
 protected:
  static constexpr size_t kRoom = 16 << 20;
  static constexpr double kOne = 1, kZero = 0;
  static constexpr cudnnDataType_t kType = CUDNN_DATA_DOUBLE;

  DnnLayersTest() {
    EXPECT_OK(cudnnCreate(&dnn_));
    for (char*& memory : memory_) {
      memory = Allocate(kRoom);
      EXPECT_OK(cudaMemset(memory, 0, kRoom));
    }
  }

  // Runs `step(pass)`, which makes its descriptors anew each time. Only the first pass may wait.
  static void ExpectSteady(const std::function<void(int)>& step) {
    EXPECT_GT(CountWaits([&] { step(0); }), 0U);
    for (int pass = 1; pass < 4; ++pass) EXPECT_EQ(CountWaits([&] { step(pass); }), 0U);
    EXPECT_OK(cudaDeviceSynchronize());
  }

  // Makes a descriptor that lasts until the end of the test.
  template <typename Descriptor>
  static Descriptor New(cudnnStatus_t (*create)(Descriptor*)) {
    Descriptor desc = nullptr;
    EXPECT_OK(create(&desc));
    return desc;
  }

  static cudnnTensorDescriptor_t NewTensor(int n, int c, int h, int w) {
    auto* const desc = New(cudnnCreateTensorDescriptor);
    EXPECT_OK(cudnnSetTensor4dDescriptor(desc, CUDNN_TENSOR_NCHW, kType, n, c, h, w));
    return desc;
  }

  static void ExpectRefused(cudnnStatus_t status, const char* reason,
                            cudnnStatus_t expected = CUDNN_STATUS_BAD_PARAM) {
    EXPECT_EQ(status, expected);
    EXPECT_THAT(LastErrorDetail(), HasSubstr(reason));
  }

  cudnnHandle_t dnn_ = nullptr;
  std::array<char*, 6> memory_{};
};

TEST_F(DnnLayersTest, TensorOperationsDoNotWait) {
  ExpectSteady([&, &m = memory_](int /*pass*/) {
    auto* const x = NewTensor(2, 3, 4, 4);
    auto* const sums = NewTensor(1, 3, 1, 1);
    auto* const padded = New(cudnnCreateTensorDescriptor);
    auto* const transform = New(cudnnCreateTensorTransformDescriptor);
    auto* const op = New(cudnnCreateOpTensorDescriptor);
    auto* const reduce = New(cudnnCreateReduceTensorDescriptor);
    const int after[] = {0, 0, 1, 2};
    size_t size = 0;
    EXPECT_OK(cudnnSetTensorTransformDescriptor(transform, 4, CUDNN_TENSOR_NCHW, nullptr, after,
                                                nullptr, CUDNN_TRANSFORM_FOLD));
    EXPECT_OK(cudnnInitTransformDest(transform, x, padded, &size));
    EXPECT_EQ(size, sizeof(double) * 2 * 3 * 5 * 6);
    EXPECT_OK(cudnnSetTensor(dnn_, x, m[0], &kOne));
    EXPECT_OK(cudnnTransformTensorEx(dnn_, transform, &kOne, x, m[0], &kZero, padded, m[1]));
    EXPECT_OK(cudnnSetOpTensorDescriptor(op, CUDNN_OP_TENSOR_ADD, kType, CUDNN_PROPAGATE_NAN));
    EXPECT_OK(
        cudnnOpTensor(dnn_, op, &kOne, padded, m[1], &kOne, padded, m[1], &kZero, padded, m[1]));
    EXPECT_OK(cudnnSetReduceTensorDescriptor(reduce, CUDNN_REDUCE_TENSOR_ADD, kType,
                                             CUDNN_PROPAGATE_NAN, CUDNN_REDUCE_TENSOR_NO_INDICES,
                                             CUDNN_32BIT_INDICES));
    EXPECT_OK(cudnnGetReductionIndicesSize(dnn_, reduce, padded, sums, &size));
    EXPECT_OK(cudnnGetReductionWorkspaceSize(dnn_, reduce, padded, sums, &size));
    EXPECT_OK(cudnnReduceTensor(dnn_, reduce, nullptr, 0, m[3], size, &kOne, padded, m[1], &kOne,
                                sums, m[2]));
    EXPECT_OK(cudnnDestroyTensorTransformDescriptor(transform));
    EXPECT_OK(cudnnDestroyOpTensorDescriptor(op));
    EXPECT_OK(cudnnDestroyReduceTensorDescriptor(reduce));
  });
  double sum = 0;
  EXPECT_OK(cudaMemcpy(&sum, memory_[2], sizeof sum, cudaMemcpyDeviceToHost));
  EXPECT_EQ(sum, 4 * 2 * 32);  // Passes, the sum with itself, and a channel's ones.
}

// The seed and the weight of the running mean change with each pass, and optional operands are
// null.
TEST_F(DnnLayersTest, NormalisationAndDropoutDoNotWait) {
  ExpectSteady([&, &m = memory_](int pass) {
    auto* const x = NewTensor(2, 3, 4, 4);
    auto* const features = New(cudnnCreateTensorDescriptor);
    auto* const statistics = New(cudnnCreateTensorDescriptor);
    auto* const lrn = New(cudnnCreateLRNDescriptor);
    auto* const dropout = New(cudnnCreateDropoutDescriptor);
    const auto mode = CUDNN_BATCHNORM_SPATIAL;
    const auto ops = CUDNN_BATCHNORM_OPS_BN;
    size_t size = 0;
    EXPECT_OK(cudnnDeriveNormTensorDescriptor(features, statistics, x, CUDNN_NORM_PER_CHANNEL, 1));
    EXPECT_OK(cudnnDeriveBNTensorDescriptor(features, x, mode));
    EXPECT_OK(
        cudnnGetBatchNormalizationTrainingExReserveSpaceSize(dnn_, mode, ops, nullptr, x, &size));
    EXPECT_OK(cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize(
        dnn_, mode, ops, x, nullptr, x, features, nullptr, &size));
    EXPECT_OK(cudnnBatchNormalizationForwardTraining(dnn_, mode, &kOne, &kZero, x, m[0], x, m[1],
                                                     features, m[2], m[2], 1.0 / (pass + 1), m[3],
                                                     m[4], 1e-5, nullptr, nullptr));
    EXPECT_OK(cudnnSetLRNDescriptor(lrn, 3, 1, 1, 1));
    EXPECT_OK(cudnnLRNCrossChannelForward(dnn_, lrn, CUDNN_LRN_CROSS_CHANNEL_DIM1, &kOne, x, m[1],
                                          &kZero, x, m[0]));
    EXPECT_OK(cudnnDropoutGetStatesSize(dnn_, &size));
    EXPECT_OK(cudnnSetDropoutDescriptor(dropout, dnn_, 0.5, m[5], size, pass));
    EXPECT_OK(cudnnDropoutGetReserveSpaceSize(x, &size));
    EXPECT_OK(cudnnDropoutForward(dnn_, dropout, x, m[0], x, m[1], m[4], size));
    EXPECT_OK(cudnnDestroyLRNDescriptor(lrn));
    EXPECT_OK(cudnnDestroyDropoutDescriptor(dropout));
  });
}

TEST_F(DnnLayersTest, HeuristicsAreRememberedButSearchesWait) {
  auto* const x = NewTensor(2, 3, 4, 4);
  auto* const w = New(cudnnCreateFilterDescriptor);
  auto* const convolution = New(cudnnCreateConvolutionDescriptor);
  EXPECT_OK(cudnnSetFilter4dDescriptor(w, kType, CUDNN_TENSOR_NCHW, 3, 3, 1, 1));
  EXPECT_OK(
      cudnnSetConvolution2dDescriptor(convolution, 0, 0, 1, 1, 1, 1, CUDNN_CONVOLUTION, kType));
  const auto waits = [&](auto list) {
    int count = 0;
    cudnnConvolutionFwdAlgoPerf_t best{};
    best.status = CUDNN_STATUS_INTERNAL_ERROR;
    const uint64_t result =
        CountWaits([&] { EXPECT_OK(list(dnn_, x, w, convolution, x, 1, &count, &best)); });
    EXPECT_TRUE(count == 1 && best.status == CUDNN_STATUS_SUCCESS);
    return result;
  };
  EXPECT_EQ(waits(cudnnGetConvolutionForwardAlgorithm_v7), 1U);
  EXPECT_EQ(waits(cudnnGetConvolutionForwardAlgorithm_v7), 0U);
  EXPECT_EQ(waits(cudnnFindConvolutionForwardAlgorithm), 1U);
  EXPECT_EQ(waits(cudnnFindConvolutionForwardAlgorithm), 1U);
}

TEST_F(DnnLayersTest, DescriptorsThatWouldCrashCudnnAreRefused) {
  auto* const x = NewTensor(2, 4, 4, 4);
  auto* const unset = New(cudnnCreateTensorDescriptor);
  char* const data = memory_[0];
  ExpectRefused(cudnnSetLRNDescriptor(nullptr, 3, 1, 1, 1), "a required descriptor is null");
  ExpectRefused(cudnnDeriveBNTensorDescriptor(unset, nullptr, CUDNN_BATCHNORM_SPATIAL),
                "a required descriptor is null");
  ExpectRefused(
      cudnnBatchNormalizationForwardInference(nullptr, CUDNN_BATCHNORM_SPATIAL, &kOne, &kZero, x,
                                              data, x, data, x, data, data, data, data, 1),
      "the handle or a required descriptor is null");
  ExpectRefused(cudnnPoolingBackward(dnn_, New(cudnnCreatePoolingDescriptor), &kOne, x, data, x,
                                     data, unset, data, &kZero, unset, data),
                "dx is null or unset");

  ExpectRefused(cudnnDropoutForward(dnn_, New(cudnnCreateDropoutDescriptor), unset, data, unset,
                                    data, data, kRoom),
                "null or unset");
  ExpectRefused(cudnnTransformTensorEx(dnn_, New(cudnnCreateTensorTransformDescriptor), &kOne,
                                       unset, data, &kZero, unset, data),
                "null or unset");

  // cuDNN leaves a new one uninitialised, so it would tell of the worker's memory.
  cudnnOpTensorOp_t op{};
  cudnnDataType_t type{};
  cudnnNanPropagation_t nan{};
  size_t size = 0;
  ExpectRefused(cudnnGetOpTensorDescriptor(New(cudnnCreateOpTensorDescriptor), &op, &type, &nan),
                "has not been set");
  ExpectRefused(
      cudnnGetReductionWorkspaceSize(dnn_, New(cudnnCreateReduceTensorDescriptor), x, x, &size),
      "has not been set");

  // The second call leaves the first one's third fold in place.
  auto* const transform = New(cudnnCreateTensorTransformDescriptor);
  const auto fold = [&](int rank, std::array<uint32_t, 3> folds) {
    return cudnnSetTensorTransformDescriptor(transform, rank, CUDNN_TENSOR_NCHW, nullptr, nullptr,
                                             folds.data(), CUDNN_TRANSFORM_UNFOLD);
  };
  EXPECT_OK(fold(5, {1, 1, 1 << 16}));
  ExpectRefused(fold(4, {1, 1 << 16}), "the product of the folds", CUDNN_STATUS_NOT_SUPPORTED);
  EXPECT_OK(cudnnInitTransformDest(transform, x, unset, &size));
  EXPECT_EQ(size, sizeof(double) * 2 * 4 * 4 * 4);
}

TEST_F(DnnLayersTest, UnrollingAndFoldingNeedStridesAndAFilter) {
  if (!OnGpu()) GTEST_SKIP() << "the CPU backend lacks these functions";
  auto* const x = NewTensor(2, 4, 4, 4);
  auto* const y = New(cudnnCreateTensorDescriptor);
  auto* const w = New(cudnnCreateFilterDescriptor);
  auto* const conv = New(cudnnCreateConvolutionDescriptor);
  auto* const transform = New(cudnnCreateTensorTransformDescriptor);
  const auto unroll = [&] { return cudnnIm2Col(dnn_, x, memory_[0], w, conv, memory_[1]); };
  const auto set = [&](int stride) {
    return cudnnSetConvolution2dDescriptor(conv, 0, 0, 1, stride, 1, 1, CUDNN_CONVOLUTION, kType);
  };
  ExpectRefused(unroll(), "the filter's descriptor is unset");
  EXPECT_OK(cudnnSetFilter4dDescriptor(w, kType, CUDNN_TENSOR_NCHW, 4, 4, 1, 1));
  EXPECT_OK(set(1));
  EXPECT_OK(unroll());
  EXPECT_EQ(set(0), CUDNN_STATUS_BAD_PARAM);
  ExpectRefused(unroll(), "the convolution's descriptor");
  ExpectRefused(
      cudnnGetFoldedConvBackwardDataDescriptors(dnn_, w, x, conv, x, CUDNN_TENSOR_NCHW, w, y, conv,
                                                y, transform, transform, transform, transform),
      "the convolution's descriptor");
}

TEST_F(DnnLayersTest, FreedDropoutStatesAreAFaultOnTheCpuBackend) {
  if (OnGpu()) GTEST_SKIP() << "a GPU may not notice";
  auto* const x = NewTensor(1, 1, 4, 4);
  auto* const dropout = New(cudnnCreateDropoutDescriptor);
  EXPECT_OK(cudnnSetDropoutDescriptor(dropout, dnn_, 0.5, memory_[2], kRoom, 1));
  EXPECT_OK(cudaFree(memory_[2]));
  EXPECT_OK(cudnnDropoutForward(dnn_, dropout, x, memory_[0], x, memory_[0], memory_[1], kRoom));
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("states have been freed"));
}

}  // namespace
}  // namespace gpuwire::test
