// cuDNN's handle and descriptors. What a descriptor holds after a failed setter is undefined.

#include "tests/conformance/dnn_support.h"

namespace gpuwire::conformance {
namespace {

using DnnHandle = DnnTest;
using DnnDescriptors = DeviceTest;

constexpr cudnnDataType_t kFloat = CUDNN_DATA_FLOAT;
constexpr cudnnTensorFormat_t kNchw = CUDNN_TENSOR_NCHW;

TEST_F(DnnHandle, ReportsItsVersion) {
  Dims parts(3, -1);
  EXPECT_OK(cudnnGetProperty(MAJOR_VERSION, parts.data()));
  EXPECT_OK(cudnnGetProperty(MINOR_VERSION, &parts[1]));
  EXPECT_OK(cudnnGetProperty(PATCH_LEVEL, &parts[2]));
  EXPECT_EQ(parts[0], CUDNN_MAJOR);
  EXPECT_EQ(static_cast<int>(cudnnGetVersion()), parts[0] * 10000 + parts[1] * 100 + parts[2]);
  EXPECT_EQ(static_cast<int>(cudnnGetCudartVersion()) / 1000, CUDART_VERSION / 1000);
  EXPECT_STATUS(cudnnGetProperty(Unknown<libraryPropertyType>(3), parts.data()), kBadParam);
}

TEST_F(DnnHandle, KeepsItsStream) {
  cudaStream_t stream = nullptr;
  cudaStream_t reported = nullptr;
  EXPECT_OK(cudaStreamCreate(&stream));
  EXPECT_AFTER_GOOD(cudnnSetStream(handle(), stream), cudnnSetStream(nullptr, stream), kBadParam);
  EXPECT_AFTER_GOOD(cudnnGetStream(handle(), &reported), cudnnGetStream(nullptr, &reported),
                    kBadParam);
  EXPECT_EQ(reported, stream);
  EXPECT_OK(cudnnSetStream(handle(), nullptr));
  EXPECT_OK(cudaStreamDestroy(stream));
}

TEST_F(DnnDescriptors, NullCanBeDestroyedButNotCreated) {
  EXPECT_OK(cudnnDestroy(nullptr));
  EXPECT_OK(cudnnDestroyTensorDescriptor(nullptr));
  EXPECT_OK(cudnnDestroyFilterDescriptor(nullptr));
  EXPECT_OK(cudnnDestroyConvolutionDescriptor(nullptr));
  EXPECT_OK(cudnnDestroyPoolingDescriptor(nullptr));
  EXPECT_OK(cudnnDestroyActivationDescriptor(nullptr));
  EXPECT_STATUS(cudnnCreate(nullptr), kBadParam);
  EXPECT_STATUS(cudnnCreateTensorDescriptor(nullptr), kBadParam);
}

void ExpectTensor(cudnnTensorDescriptor_t desc, cudnnDataType_t type, const Dims& dims,
                  const Dims& strides, size_t bytes) {
  auto actual_type = CUDNN_DATA_INT64;
  int rank = 0;
  size_t actual_bytes = 0;
  Dims d(CUDNN_DIM_MAX);
  Dims s(CUDNN_DIM_MAX);
  EXPECT_OK(
      cudnnGetTensorNdDescriptor(desc, CUDNN_DIM_MAX, &actual_type, &rank, d.data(), s.data()));
  EXPECT_OK(cudnnGetTensorSizeInBytes(desc, &actual_bytes));
  d.resize(rank);
  s.resize(rank);
  EXPECT_EQ(actual_type, type);
  EXPECT_EQ(d, dims);
  EXPECT_EQ(s, strides);
  EXPECT_EQ(actual_bytes, bytes);
}

TEST_F(DnnDescriptors, TensorsReportTheirLatestSettings) {
  const TensorDescriptor desc;
  EXPECT_OK(cudnnSetTensor4dDescriptor(desc, kNchw, kFloat, 2, 3, 4, 5));
  ExpectTensor(desc, kFloat, {2, 3, 4, 5}, {60, 20, 5, 1}, 480);
  EXPECT_OK(cudnnSetTensor4dDescriptor(desc, CUDNN_TENSOR_NHWC, CUDNN_DATA_HALF, 2, 3, 4, 5));
  ExpectTensor(desc, CUDNN_DATA_HALF, {2, 3, 4, 5}, {60, 1, 15, 3}, 240);
  const Dims dims = {2, 3, 4, 5, 6};
  EXPECT_OK(cudnnSetTensorNdDescriptorEx(desc, CUDNN_TENSOR_NHWC, kFloat, 5, dims.data()));
  ExpectTensor(desc, kFloat, dims, {360, 1, 90, 18, 3}, 2880);
  EXPECT_OK(
      cudnnSetTensorNdDescriptor(desc, CUDNN_DATA_DOUBLE, 3, dims.data(), Dims{20, 5, 1}.data()));
  ExpectTensor(desc, CUDNN_DATA_DOUBLE, {2, 3, 4}, {20, 5, 1}, 272);

  EXPECT_OK(cudnnSetTensor4dDescriptorEx(desc, kFloat, 2, 3, 4, 5, 200, 50, 10, 2));
  auto type = CUDNN_DATA_INT64;
  Dims v(8);
  EXPECT_OK(cudnnGetTensor4dDescriptor(desc, &type, v.data(), &v[1], &v[2], &v[3], &v[4], &v[5],
                                       &v[6], &v[7]));
  EXPECT_EQ(type, kFloat);
  EXPECT_EQ(v, (Dims{2, 3, 4, 5, 200, 50, 10, 2}));

  int rank = 0;
  Dims first(4, -1);
  EXPECT_OK(cudnnGetTensorNdDescriptor(desc, 2, &type, &rank, first.data(), v.data()));
  EXPECT_EQ(rank, 4);
  EXPECT_EQ(first, (Dims{2, 3, -1, -1}));
}

TEST_F(DnnDescriptors, TensorsRefuseBadSettings) {
  const TensorDescriptor desc;
  const auto set = [&](cudnnTensorFormat_t format, cudnnDataType_t type, int n) {
    return cudnnSetTensor4dDescriptor(desc, format, type, n, 16, 4, 5);
  };
  EXPECT_AFTER_GOOD(set(kNchw, kFloat, 2), set(kNchw, kFloat, 0), kBadParam);
  EXPECT_AFTER_GOOD(set(kNchw, kFloat, 2), set(kNchw, kFloat, 1 << 30), kNotSupported);
  EXPECT_AFTER_GOOD(set(kNchw, kFloat, 2), set(kNchw, Unknown<cudnnDataType_t>(), 2), kBadParam);
  EXPECT_AFTER_GOOD(set(kNchw, kFloat, 2), set(Unknown<cudnnTensorFormat_t>(), kFloat, 2),
                    kBadParam);
  EXPECT_STATUS(cudnnSetTensor4dDescriptor(nullptr, kNchw, kFloat, 2, 16, 4, 5), kBadParam);
  const Dims ones(9, 1);
  const Dims dims(9, 2);
  const auto set_nd = [&](int rank, const Dims& strides) {
    return cudnnSetTensorNdDescriptor(desc, kFloat, rank, dims.data(), strides.data());
  };
  EXPECT_AFTER_GOOD(set_nd(3, ones), set_nd(3, {1, 0, 1}), kBadParam);
  EXPECT_AFTER_GOOD(set_nd(3, ones), set_nd(0, ones), kBadParam);
  EXPECT_AFTER_GOOD(set_nd(8, ones), set_nd(9, ones), kNotSupported);
}

TEST_F(DnnDescriptors, Filters) {
  const FilterDescriptor desc;
  auto type = CUDNN_DATA_INT64;
  auto format = kNchw;
  int rank = 0;
  size_t bytes = 0;
  Dims v(4);
  EXPECT_AFTER_GOOD(cudnnSetFilter4dDescriptor(desc, kFloat, kNchw, 2, 3, 4, 5),
                    cudnnSetFilter4dDescriptor(desc, kFloat, kNchw, 2, -3, 4, 5), kBadParam);
  EXPECT_OK(cudnnSetFilter4dDescriptor(desc, kFloat, CUDNN_TENSOR_NHWC, 2, 3, 4, 5));
  EXPECT_OK(cudnnGetFilter4dDescriptor(desc, &type, &format, v.data(), &v[1], &v[2], &v[3]));
  EXPECT_EQ((Dims{type, format}), (Dims{kFloat, CUDNN_TENSOR_NHWC}));
  EXPECT_EQ(v, (Dims{2, 3, 4, 5}));

  const Dims dims = {6, 5, 4, 3, 2};
  EXPECT_STATUS(cudnnSetFilterNdDescriptor(desc, kFloat, kNchw, 2, dims.data()), kBadParam);
  EXPECT_OK(cudnnSetFilterNdDescriptor(desc, CUDNN_DATA_DOUBLE, kNchw, 5, dims.data()));
  v.resize(5);
  EXPECT_AFTER_GOOD(cudnnGetFilterNdDescriptor(desc, 5, &type, &format, &rank, v.data()),
                    cudnnGetFilterNdDescriptor(desc, 0, &type, &format, &rank, v.data()),
                    kBadParam);
  EXPECT_OK(cudnnGetFilterSizeInBytes(desc, &bytes));
  EXPECT_EQ((Dims{type, format, rank}), (Dims{CUDNN_DATA_DOUBLE, kNchw, 5}));
  EXPECT_EQ(v, dims);
  EXPECT_EQ(bytes, 720 * sizeof(double));
}

TEST_F(DnnDescriptors, Convolutions) {
  const ConvolutionDescriptor desc;
  auto mode = CUDNN_CONVOLUTION;
  auto type = CUDNN_DATA_INT64;
  auto math = CUDNN_DEFAULT_MATH;
  int groups = 0;
  int rank = 0;
  Dims v(6);
  const auto set = [&](int pad, int stride, int dilation) {
    return cudnnSetConvolution2dDescriptor(desc, pad, 2, stride, 4, dilation, 6,
                                           CUDNN_CROSS_CORRELATION, kFloat);
  };
  EXPECT_AFTER_GOOD(set(1, 3, 5), set(-1, 3, 5), kBadParam);
  EXPECT_AFTER_GOOD(set(1, 3, 5), set(1, 0, 5), kBadParam);
  EXPECT_AFTER_GOOD(set(1, 3, 5), set(1, 3, 0), kBadParam);
  EXPECT_OK(set(1, 3, 5));
  EXPECT_OK(cudnnGetConvolution2dDescriptor(desc, v.data(), &v[1], &v[2], &v[3], &v[4], &v[5],
                                            &mode, &type));
  EXPECT_EQ(v, (Dims{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ((Dims{mode, type}), (Dims{CUDNN_CROSS_CORRELATION, kFloat}));

  EXPECT_AFTER_GOOD(cudnnSetConvolutionGroupCount(desc, 3), cudnnSetConvolutionGroupCount(desc, 0),
                    kBadParam);
  EXPECT_AFTER_GOOD(cudnnSetConvolutionMathType(desc, CUDNN_FMA_MATH),
                    cudnnSetConvolutionMathType(desc, Unknown<cudnnMathType_t>()), kBadParam);
  EXPECT_OK(cudnnSetConvolutionGroupCount(desc, 3));
  EXPECT_OK(cudnnSetConvolutionMathType(desc, CUDNN_FMA_MATH));
  const Dims all = {0, 1, 2, 3, 4, 5, 6, 7, 8};
  EXPECT_OK(cudnnSetConvolutionNdDescriptor(desc, 3, all.data(), &all[3], &all[6],
                                            CUDNN_CONVOLUTION, CUDNN_DATA_DOUBLE));
  v.resize(9);
  EXPECT_OK(cudnnGetConvolutionNdDescriptor(desc, 3, &rank, v.data(), &v[3], &v[6], &mode, &type));
  EXPECT_OK(cudnnGetConvolutionGroupCount(desc, &groups));
  EXPECT_OK(cudnnGetConvolutionMathType(desc, &math));
  EXPECT_EQ(v, all);
  EXPECT_EQ((Dims{rank, mode, type, groups, math}),
            (Dims{3, CUDNN_CONVOLUTION, CUDNN_DATA_DOUBLE, 3, CUDNN_FMA_MATH}));
}

TEST_F(DnnDescriptors, Poolings) {
  const PoolingDescriptor desc;
  auto mode = CUDNN_POOLING_MAX;
  auto nan = CUDNN_NOT_PROPAGATE_NAN;
  int rank = 0;
  Dims v(6);
  const auto set = [&](cudnnPoolingMode_t new_mode, int window, int stride) {
    return cudnnSetPooling2dDescriptor(desc, new_mode, CUDNN_PROPAGATE_NAN, window, 4, 1, 2, stride,
                                       6);
  };
  EXPECT_AFTER_GOOD(set(mode, 3, 5), set(mode, 0, 5), kBadParam);
  EXPECT_AFTER_GOOD(set(mode, 3, 5), set(mode, 3, 0), kBadParam);
  EXPECT_AFTER_GOOD(set(mode, 3, 5), set(Unknown<cudnnPoolingMode_t>(), 3, 5), kBadParam);
  EXPECT_OK(set(CUDNN_POOLING_MAX_DETERMINISTIC, 3, 5));
  EXPECT_OK(
      cudnnGetPooling2dDescriptor(desc, &mode, &nan, v.data(), &v[1], &v[2], &v[3], &v[4], &v[5]));
  EXPECT_EQ(v, (Dims{3, 4, 1, 2, 5, 6}));
  EXPECT_EQ((Dims{mode, nan}), (Dims{CUDNN_POOLING_MAX_DETERMINISTIC, CUDNN_PROPAGATE_NAN}));

  const Dims all = {3, 4, 5, 0, 1, 2, 6, 7, 8};
  EXPECT_OK(cudnnSetPoolingNdDescriptor(desc, CUDNN_POOLING_MAX, CUDNN_NOT_PROPAGATE_NAN, 3,
                                        all.data(), &all[3], &all[6]));
  v.resize(9);
  EXPECT_OK(cudnnGetPoolingNdDescriptor(desc, 3, &mode, &nan, &rank, v.data(), &v[3], &v[6]));
  EXPECT_EQ(v, all);
  EXPECT_EQ((Dims{mode, nan, rank}), (Dims{CUDNN_POOLING_MAX, CUDNN_NOT_PROPAGATE_NAN, 3}));
}

TEST_F(DnnDescriptors, Activations) {
  const ActivationDescriptor desc;
  auto mode = CUDNN_ACTIVATION_RELU;
  auto nan = CUDNN_NOT_PROPAGATE_NAN;
  double coefficient = 0;
  double beta = 0;
  EXPECT_AFTER_GOOD(cudnnSetActivationDescriptor(desc, mode, nan, 0),
                    cudnnSetActivationDescriptor(desc, Unknown<cudnnActivationMode_t>(), nan, 0),
                    kBadParam);
  EXPECT_OK(cudnnSetActivationDescriptor(desc, CUDNN_ACTIVATION_ELU, CUDNN_PROPAGATE_NAN, 0.1));
  EXPECT_OK(cudnnSetActivationDescriptorSwishBeta(desc, 0.3));
  EXPECT_OK(cudnnGetActivationDescriptor(desc, &mode, &nan, &coefficient));
  EXPECT_OK(cudnnGetActivationDescriptorSwishBeta(desc, &beta));
  EXPECT_EQ((Dims{mode, nan}), (Dims{CUDNN_ACTIVATION_ELU, CUDNN_PROPAGATE_NAN}));
  EXPECT_TRUE(Near({coefficient, beta}, {0.1, 0.3}, 0));
}

TEST_F(DnnDescriptors, OutputSizesFollowEveryChange) {
  const TensorDescriptor x;
  const FilterDescriptor w;
  const ConvolutionDescriptor convolution;
  const PoolingDescriptor pooling;
  Dims v(4);
  const auto convolve = [&] {
    return cudnnGetConvolution2dForwardOutputDim(convolution, x, w, v.data(), &v[1], &v[2], &v[3]);
  };
  const auto pool = [&] {
    return cudnnGetPooling2dForwardOutputDim(pooling, x, v.data(), &v[1], &v[2], &v[3]);
  };
  EXPECT_STATUS(convolve(), kBadParam);
  EXPECT_STATUS(pool(), kBadParam);
  EXPECT_OK(cudnnSetFilter4dDescriptor(w, kFloat, kNchw, 6, 4, 3, 2));
  EXPECT_OK(
      cudnnSetConvolution2dDescriptor(convolution, 1, 0, 2, 1, 1, 3, CUDNN_CONVOLUTION, kFloat));
  EXPECT_OK(cudnnSetPooling2dDescriptor(pooling, CUDNN_POOLING_MAX, CUDNN_PROPAGATE_NAN, 3, 4, 1, 0,
                                        2, 1));
  for (const int width : {9, 9, 9, 12}) {
    EXPECT_OK(cudnnSetTensor4dDescriptor(x, kNchw, kFloat, 2, 4, 8, width));
    EXPECT_OK(convolve());
    EXPECT_EQ(v, (Dims{2, 6, 4, width - 3}));
    EXPECT_OK(pool());
    EXPECT_EQ(v, (Dims{2, 4, 4, width - 3}));
  }
  EXPECT_OK(cudnnSetConvolutionGroupCount(convolution, 2));
  EXPECT_STATUS(convolve(), kBadParam);
  EXPECT_OK(cudnnSetTensor4dDescriptor(x, kNchw, kFloat, 2, 8, 8, 3));
  EXPECT_STATUS(convolve(), kBadParam);
  EXPECT_STATUS(pool(), kBadParam);
}

}  // namespace
}  // namespace gpuwire::conformance
