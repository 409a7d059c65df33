// The descriptors of recurrent networks, and cuDNN 8's algorithm descriptors.

#include "tests/conformance/rnn_support.h"

namespace gpuwire::conformance {
namespace {

using Algorithm = Owned<cudnnAlgorithmDescriptor_t, cudnnCreateAlgorithmDescriptor,
                        cudnnDestroyAlgorithmDescriptor>;

// Room for the results of a getter: numbers and enums of four bytes.
struct Results {
  explicit Results(size_t count) : numbers(count, -1) {}
  Address operator[](size_t i) { return {&numbers[i]}; }

  Dims numbers;
};

using RnnDescriptors = DnnTest;

TEST_F(RnnDescriptors, KeepTheirSettings) {
  SKIP_ON_CPU_BACKEND();
  const RnnDescriptor rnn;
  const Dropout dropout;
  Results r(13);
  cudnnDropoutDescriptor_t found = nullptr;
  const auto get = [&] {
    return cudnnGetRNNDescriptor_v8(rnn, r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7], r[8], r[9],
                                    r[10], r[11], &found, r[12]);
  };
  const auto set = [&](int projection) {
    return cudnnSetRNNDescriptor_v8(rnn, CUDNN_RNN_ALGO_STANDARD, CUDNN_LSTM,
                                    CUDNN_RNN_SINGLE_REC_BIAS, CUDNN_BIDIRECTIONAL,
                                    CUDNN_LINEAR_INPUT, CUDNN_DATA_HALF, CUDNN_DATA_FLOAT,
                                    CUDNN_TENSOR_OP_MATH, 7, 9, projection, 4, dropout, 1);
  };
  EXPECT_STATUS(get(), CUDNN_STATUS_NOT_INITIALIZED);
  EXPECT_AFTER_GOOD(set(9), set(0), kBadParam);
  EXPECT_AFTER_GOOD(set(9), set(10), kNotSupported);
  EXPECT_OK(get());
  EXPECT_EQ(r.numbers, (Dims{0, 2, 3, 1, 0, 2, 0, 1, 7, 9, 9, 4, 1}));
  EXPECT_TRUE(found == dropout);

  Results clip(2);
  Values bounds(2);
  const auto set_v8 = [&](double low) {
    return cudnnRNNSetClip_v8(rnn, CUDNN_RNN_CLIP_MINMAX, CUDNN_PROPAGATE_NAN, low, 2);
  };
  const auto set_v9 = [&](double low) {
    return cudnnRNNSetClip_v9(rnn, CUDNN_RNN_CLIP_MINMAX, low, 3);
  };
  EXPECT_AFTER_GOOD(set_v8(-1), set_v8(4), kBadParam);
  EXPECT_OK(cudnnRNNGetClip_v9(rnn, clip[0], bounds.data(), &bounds[1]));
  EXPECT_TRUE(Near(bounds, {-1, 2}, 0));
  EXPECT_AFTER_GOOD(set_v9(-0.5), set_v9(4), kBadParam);
  EXPECT_OK(cudnnRNNGetClip_v8(rnn, clip[0], clip[1], bounds.data(), &bounds[1]));
  EXPECT_TRUE(Near(bounds, {-0.5, 3}, 0));
  EXPECT_EQ(clip.numbers, (Dims{1, 1}));
  EXPECT_STATUS(cudnnRNNGetClip_v8(nullptr, nullptr, nullptr, nullptr, nullptr), kBadParam);
  EXPECT_OK(set(9));
  EXPECT_OK(cudnnRNNGetClip_v9(rnn, clip[0], nullptr, nullptr));
  EXPECT_EQ(clip.numbers[0], CUDNN_RNN_CLIP_NONE);
}

TEST_F(RnnDescriptors, OfDataKeepTheirLengthsAndPadding) {
  SKIP_ON_CPU_BACKEND();
  const RnnDataDescriptor data;
  const auto set = [&](cudnnDataType_t type, Dims lengths, void* fill) {
    return cudnnSetRNNDataDescriptor(data, type, CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED, 6, 3, 7,
                                     lengths.data(), fill);
  };
  Results r(9);
  const auto get = [&](int requested, void* fill) {
    return cudnnGetRNNDataDescriptor(data, r[0], r[1], r[2], r[3], r[4], requested, r[5], fill);
  };
  for (const bool doubles : {false, true}) {
    const cudnnDataType_t type = Storage{doubles, {}}.type();
    HostArray fill(doubles, {0.1});
    HostArray found(doubles, {5, 5});
    EXPECT_AFTER_GOOD(set(type, {6, 4, 1}, fill.data()), set(type, {6, 1, 4}, fill.data()),
                      kBadParam);
    EXPECT_AFTER_GOOD(get(4, found.data()), get(-1, found.data()), kBadParam);
    EXPECT_EQ(r.numbers, (Dims{type, 1, 6, 3, 7, 6, 4, 1, 0}));
    EXPECT_TRUE(Near(found.Read(), {fill.Read()[0], 5}, 0));
  }
  EXPECT_AFTER_GOOD(set(CUDNN_DATA_HALF, {6, 6, 6}, nullptr),
                    set(CUDNN_DATA_INT8, {6, 6, 6}, nullptr), kNotSupported);
  uint16_t half = 1;
  EXPECT_AFTER_GOOD(get(2, &half), get(2, nullptr), kBadParam);
  EXPECT_EQ(half, 0);
  EXPECT_EQ(r.numbers, (Dims{2, 1, 6, 3, 7, 6, 6, 1, 0}));
}

TEST_F(RnnDescriptors, KeepTheirLegacySettings) {
  SKIP_ON_CPU_BACKEND();
  const RnnDescriptor rnn;
  const Dropout dropout;
  const auto set = [&](int hidden, cudnnRNNMode_t cell = CUDNN_LSTM) {
    return cudnnSetRNNDescriptor_v6(handle(), rnn, hidden, 3, dropout, CUDNN_LINEAR_INPUT,
                                    CUDNN_BIDIRECTIONAL, cell, CUDNN_RNN_ALGO_STANDARD,
                                    CUDNN_DATA_DOUBLE);
  };
  const auto project = [&](int size, int out = 0) {
    return cudnnSetRNNProjectionLayers(handle(), rnn, size, out);
  };
  const auto clip = [&](double low) {
    return cudnnRNNSetClip(handle(), rnn, CUDNN_RNN_CLIP_MINMAX, CUDNN_PROPAGATE_NAN, low, 2);
  };
  Values bounds(2);
  const auto read = [&] {
    Results r(14);
    cudnnDropoutDescriptor_t found = nullptr;
    EXPECT_OK(
        cudnnGetRNNDescriptor_v6(handle(), rnn, r[0], r[1], &found, r[2], r[3], r[4], r[5], r[6]));
    EXPECT_TRUE(found == dropout);
    EXPECT_OK(cudnnGetRNNMatrixMathType(rnn, r[7]));
    EXPECT_OK(cudnnGetRNNBiasMode(rnn, r[8]));
    EXPECT_OK(cudnnGetRNNPaddingMode(rnn, r[9]));
    EXPECT_OK(cudnnGetRNNProjectionLayers(handle(), rnn, r[10], r[11]));
    EXPECT_OK(cudnnRNNGetClip(handle(), rnn, r[12], r[13], bounds.data(), &bounds[1]));
    return r.numbers;
  };
  EXPECT_AFTER_GOOD(set(8), set(0), kBadParam);
  EXPECT_AFTER_GOOD(clip(-1), clip(3), kBadParam);
  EXPECT_AFTER_GOOD(cudnnSetRNNMatrixMathType(rnn, CUDNN_FMA_MATH),
                    cudnnSetRNNMatrixMathType(rnn, Unknown<cudnnMathType_t>()), kBadParam);
  EXPECT_AFTER_GOOD(cudnnSetRNNBiasMode(rnn, CUDNN_RNN_NO_BIAS),
                    cudnnSetRNNBiasMode(rnn, Unknown<cudnnRNNBiasMode_t>()), kBadParam);
  EXPECT_AFTER_GOOD(cudnnSetRNNPaddingMode(rnn, 1), cudnnSetRNNPaddingMode(rnn, 2), kBadParam);
  EXPECT_AFTER_GOOD(project(6), project(6, 1), kNotSupported);
  EXPECT_EQ(read(), (Dims{8, 3, 0, 1, 2, 0, 1, 3, 0, 1, 6, 0, 1, 1}));
  EXPECT_TRUE(Near(bounds, {-1, 2}, 0));

  // The same call now fails, because of what the descriptor holds.
  EXPECT_OK(set(4));
  EXPECT_STATUS(project(6), kNotSupported);
  EXPECT_OK(set(8, CUDNN_GRU));
  EXPECT_STATUS(project(6), kNotSupported);
  EXPECT_EQ(read(), (Dims{8, 3, 0, 1, 3, 0, 1, 0, 2, 0, 8, 0, 0, 0}));
  const RnnDescriptor unset;
  Results r(1);
  EXPECT_STATUS(cudnnSetRNNMatrixMathType(unset, CUDNN_FMA_MATH), CUDNN_STATUS_NOT_INITIALIZED);
  EXPECT_STATUS(cudnnGetRNNBiasMode(unset, r[0]), CUDNN_STATUS_NOT_INITIALIZED);
}

TEST_F(RnnDescriptors, AlgorithmsAreCopiedSavedAndChosen) {
  SKIP_ON_CPU_BACKEND();
  const Algorithm first, copy, restored;
  cudnnAlgorithm_t algorithm = {{.RNNAlgo = CUDNN_RNN_ALGO_PERSIST_STATIC}};
  EXPECT_AFTER_GOOD(cudnnSetAlgorithmDescriptor(first, algorithm),
                    cudnnSetAlgorithmDescriptor(nullptr, algorithm), kBadParam);
  EXPECT_AFTER_GOOD(cudnnCopyAlgorithmDescriptor(first, copy),
                    cudnnCopyAlgorithmDescriptor(nullptr, copy), kBadParam);
  size_t size = 0;
  EXPECT_AFTER_GOOD(cudnnGetAlgorithmSpaceSize(handle(), copy, &size),
                    cudnnGetAlgorithmSpaceSize(handle(), nullptr, &size), kBadParam);
  std::vector<char> saved(size), noise(size);
  EXPECT_AFTER_GOOD(cudnnSaveAlgorithm(handle(), copy, saved.data(), size),
                    cudnnSaveAlgorithm(handle(), copy, saved.data(), size - 1), kBadParam);
  EXPECT_AFTER_GOOD(cudnnRestoreAlgorithm(handle(), saved.data(), size, restored),
                    cudnnRestoreAlgorithm(handle(), noise.data(), size, restored), kBadParam);

  cudnnAlgorithmPerformance_t performance = nullptr;
  EXPECT_STATUS(cudnnCreateAlgorithmPerformance(nullptr, 1), kBadParam);
  EXPECT_OK(cudnnCreateAlgorithmPerformance(&performance, 1));
  EXPECT_AFTER_GOOD(cudnnSetAlgorithmPerformance(performance, restored, kBadParam, 1.5, 77),
                    cudnnSetAlgorithmPerformance(performance, nullptr, kBadParam, 1.5, 77),
                    kBadParam);
  cudnnAlgorithmDescriptor_t kept = nullptr;
  cudnnStatus_t status = CUDNN_STATUS_SUCCESS;
  float time = 0;
  EXPECT_AFTER_GOOD(cudnnGetAlgorithmPerformance(performance, &kept, &status, &time, &size),
                    cudnnGetAlgorithmPerformance(nullptr, &kept, &status, &time, &size), kBadParam);
  EXPECT_TRUE(status == kBadParam && time == 1.5 && size == 77);
  algorithm = {};
  EXPECT_AFTER_GOOD(cudnnGetAlgorithmDescriptor(kept, &algorithm),
                    cudnnGetAlgorithmDescriptor(nullptr, &algorithm), kBadParam);
  EXPECT_EQ(algorithm.algo.RNNAlgo, CUDNN_RNN_ALGO_PERSIST_STATIC);

  const Rnn rnn(handle(), {}, {RnnApi::kLegacy});
  algorithm.algo.RNNAlgo = Unknown<cudnnRNNAlgo_t>();
  EXPECT_OK(cudnnSetAlgorithmDescriptor(first, algorithm));
  EXPECT_AFTER_GOOD(cudnnSetRNNAlgorithmDescriptor(handle(), rnn.passes.rnn, kept),
                    cudnnSetRNNAlgorithmDescriptor(handle(), rnn.passes.rnn, first), kBadParam);
  EXPECT_OK(cudnnGetRNNDescriptor_v6(handle(), rnn.passes.rnn, nullptr, nullptr, nullptr, nullptr,
                                     nullptr, nullptr, &algorithm.algo.RNNAlgo, nullptr));
  EXPECT_EQ(algorithm.algo.RNNAlgo, CUDNN_RNN_ALGO_PERSIST_STATIC);
  EXPECT_OK(cudnnDestroyAlgorithmDescriptor(kept));
  EXPECT_OK(cudnnDestroyAlgorithmPerformance(&performance, 1));
}

}  // namespace
}  // namespace gpuwire::conformance
