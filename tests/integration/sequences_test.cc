// What gpuwire adds to cuDNN's RNNs, attention and CTC: few waits, and no crash. NVIDIA's cuDNN
// lies over the backend, since its descriptor calls need no GPU.

#include <cmath>

#include "gpuwire/cudnn_legacy.h"
#include "tests/support/client_fixture.h"

namespace gpuwire::test {
namespace {

using testing::HasSubstr;

constexpr cudnnStatus_t kBad = CUDNN_STATUS_BAD_PARAM;
constexpr int kLengths[] = {3, 3};
constexpr cudnnSeqDataAxis_t kAxes[] = {CUDNN_SEQDATA_BATCH_DIM, CUDNN_SEQDATA_BEAM_DIM,
                                        CUDNN_SEQDATA_TIME_DIM, CUDNN_SEQDATA_VECT_DIM};
constexpr size_t kRoom = size_t{64} << 20;

// Destroys the descriptors that it has made.
class Descriptors {
 public:
  Descriptors() = default;
  Descriptors(const Descriptors&) = delete;
  Descriptors& operator=(const Descriptors&) = delete;
  ~Descriptors() {
    for (const auto& destroy : destroyers_) EXPECT_OK(destroy());
  }

  template <typename T>
  T New(cudnnStatus_t (*create)(T*), cudnnStatus_t (*destroy)(T)) {
    T made = nullptr;
    EXPECT_OK(create(&made));
    destroyers_.emplace_back([=] { return destroy(made); });
    return made;
  }

  cudnnTensorDescriptor_t Tensor(int first, int second, int third) {
    const auto tensor = New(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
    const int dims[] = {first, second, third};
    const int strides[] = {second * third, third, 1};
    EXPECT_OK(cudnnSetTensorNdDescriptor(tensor, CUDNN_DATA_FLOAT, 3, dims, strides));
    return tensor;
  }

  cudnnRNNDescriptor_t Lstm(cudnnDropoutDescriptor_t dropout = nullptr) {
    const auto rnn = New(cudnnCreateRNNDescriptor, cudnnDestroyRNNDescriptor);
    EXPECT_OK(cudnnSetRNNDescriptor_v8(rnn, CUDNN_RNN_ALGO_STANDARD, CUDNN_LSTM,
                                       CUDNN_RNN_DOUBLE_BIAS, CUDNN_UNIDIRECTIONAL,
                                       CUDNN_LINEAR_INPUT, CUDNN_DATA_FLOAT, CUDNN_DATA_FLOAT,
                                       CUDNN_DEFAULT_MATH, 4, 4, 4, 1, dropout, 0));
    return rnn;
  }

  cudnnRNNDataDescriptor_t RnnData() {
    const auto data = New(cudnnCreateRNNDataDescriptor, cudnnDestroyRNNDataDescriptor);
    float fill = 1;
    EXPECT_OK(cudnnSetRNNDataDescriptor(
        data, CUDNN_DATA_FLOAT, CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED, 3, 2, 4, kLengths, &fill));
    return data;
  }

  cudnnSeqDataDescriptor_t SeqData(int steps = 3) {
    const auto data = New(cudnnCreateSeqDataDescriptor, cudnnDestroySeqDataDescriptor);
    const int dims[] = {steps, 2, 1, 4};
    EXPECT_OK(
        cudnnSetSeqDataDescriptor(data, CUDNN_DATA_FLOAT, 4, dims, kAxes, 2, kLengths, nullptr));
    return data;
  }

  cudnnAttnDescriptor_t Attention(cudnnDropoutDescriptor_t dropout = nullptr) {
    const auto attention = New(cudnnCreateAttnDescriptor, cudnnDestroyAttnDescriptor);
    EXPECT_OK(cudnnSetAttnDescriptor(attention, 0, 2, 1, CUDNN_DATA_FLOAT, CUDNN_DATA_FLOAT,
                                     CUDNN_DEFAULT_MATH, nullptr, dropout, 4, 4, 4, 2, 2, 2, 4, 3,
                                     3, 2, 1));
    return attention;
  }

  cudnnCTCLossDescriptor_t Ctc() {
    const auto loss = New(cudnnCreateCTCLossDescriptor, cudnnDestroyCTCLossDescriptor);
    EXPECT_OK(cudnnSetCTCLossDescriptor(loss, CUDNN_DATA_FLOAT));
    return loss;
  }

 private:
  std::vector<std::function<cudnnStatus_t()>> destroyers_;
};

class SequencesTest : public ClientTest {
 protected:
  SequencesTest() : ClientTest({"--backend_overlay=libcudnn.so.9"}) {}

  static void ExpectNoWaitsWhenRepeated(const std::function<void()>& pass) {
    EXPECT_GT(CountWaits(pass), 0U);
    EXPECT_EQ(CountWaits(pass), 0U);
    EXPECT_OK(cudaDeviceSynchronize());
  }
};

TEST_F(SequencesTest, DescriptorsMadeAnewDoNotWait) {
  ExpectNoWaitsWhenRepeated([] {
    Descriptors all;
    const auto dropout = all.New(cudnnCreateDropoutDescriptor, cudnnDestroyDropoutDescriptor);
    EXPECT_OK(cudnnRNNSetClip_v9(all.Lstm(dropout), CUDNN_RNN_CLIP_MINMAX, -1, 1));
    all.RnnData();
    all.Attention(dropout);
    all.Ctc();
    int steps = 0;
    EXPECT_OK(cudnnGetSeqDataDescriptor(all.SeqData(), nullptr, nullptr, 1, &steps, nullptr,
                                        nullptr, 0, nullptr, nullptr));
    EXPECT_EQ(steps, 3);
  });
}

TEST_F(SequencesTest, ADestroyedDropoutDescriptorLivesWhileOthersPointToIt) {
  Descriptors all;
  cudnnDropoutDescriptor_t dropout = nullptr;
  ASSERT_OK(cudnnCreateDropoutDescriptor(&dropout));
  const auto rnn = all.Lstm(dropout);
  EXPECT_OK(cudnnRNNSetClip_v9(rnn, CUDNN_RNN_CLIP_MINMAX, -1, 1));
  EXPECT_OK(cudnnDestroyDropoutDescriptor(dropout));
  cudnnDropoutDescriptor_t found = nullptr;
  constexpr std::nullptr_t n = nullptr;
  EXPECT_OK(cudnnGetRNNDescriptor_v8(rnn, n, n, n, n, n, n, n, n, n, n, n, n, &found, n));
  EXPECT_EQ(found, dropout);
  EXPECT_EQ(cudnnDestroyDropoutDescriptor(found), kBad);
}

TEST_F(SequencesTest, ABatchOfBeamsCannotWrapAround) {
  Descriptors all;
  const int dims[] = {3, 1 << 16, (1 << 16) + 1, 4};
  const std::vector<int> lengths(1 << 16, 1);
  EXPECT_EQ(cudnnSetSeqDataDescriptor(all.SeqData(), CUDNN_DATA_FLOAT, 4, dims, kAxes,
                                      lengths.size(), lengths.data(), nullptr),
            kBad);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("an element for each beam"));
}

class SequencePassesTest : public SequencesTest {
 protected:
  void SetUp() override {
    if (session_.backend() != "cuda") GTEST_SKIP() << "The passes need a GPU.";
    ASSERT_OK(cudnnCreate(&handle_));
    for (char*& room : room_) {
      room = Allocate(kRoom);
      EXPECT_OK(cudaMemset(room, 0, kRoom));
    }
    EXPECT_OK(cudaMemcpy(lengths_, kLengths, sizeof(kLengths), cudaMemcpyHostToDevice));
  }

  cudnnStatus_t Forward(cudnnRNNDescriptor_t rnn, cudnnRNNDataDescriptor_t data,
                        cudnnTensorDescriptor_t h, cudnnTensorDescriptor_t c) const {
    return cudnnRNNForward(handle_, rnn, CUDNN_FWD_MODE_INFERENCE, nullptr, data, room_[0], data,
                           room_[1], h, nullptr, nullptr, c, nullptr, nullptr, 4096, room_[0],
                           kRoom, room_[2], 0, nullptr);
  }

  cudnnStatus_t Attend(cudnnAttnDescriptor_t attention, cudnnSeqDataDescriptor_t data,
                       const int* high, int step = -1) const {
    const int low[3] = {};
    return cudnnMultiHeadAttnForward(handle_, attention, step, low, high, lengths_, lengths_, data,
                                     room_[0], nullptr, data, room_[0], data, room_[0], data,
                                     room_[1], 4096, room_[0], kRoom, room_[2], 0, nullptr);
  }

  cudnnStatus_t Loss(cudnnCTCLossDescriptor_t loss, cudnnTensorDescriptor_t tensor,
                     const int* label_lengths) const {
    const int labels[] = {1, 2};
    return cudnnCTCLoss(handle_, tensor, room_[0], labels, label_lengths, kLengths, room_[1],
                        tensor, room_[1] + 256, CUDNN_CTC_LOSS_ALGO_DETERMINISTIC, loss, room_[2],
                        kRoom);
  }

  static constexpr int kHigh[] = {3, 3, 3};
  static constexpr int kLabelLengths[] = {1, 1};
  cudnnHandle_t handle_ = nullptr;
  char* room_[3] = {};
  int* lengths_ = Allocate<int>(2);
};

TEST_F(SequencePassesTest, ASteadyLoopDoesNotWait) {
  ExpectNoWaitsWhenRepeated([&] {
    Descriptors all;
    const auto rnn = all.Lstm();
    const auto data = all.RnnData();
    const auto state = all.Tensor(1, 2, 4);
    size_t size = 0;
    EXPECT_OK(cudnnGetRNNTempSpaceSizes(handle_, rnn, CUDNN_FWD_MODE_TRAINING, data, &size, &size));
    EXPECT_OK(cudnnGetRNNWeightSpaceSize(handle_, rnn, &size));
    EXPECT_OK(Forward(rnn, data, state, state));
    void* matrix = nullptr;
    EXPECT_OK(cudnnGetRNNWeightParams(handle_, rnn, 0, size, room_[0], 1, state, &matrix, nullptr,
                                      nullptr));
    EXPECT_EQ(matrix, room_[0] + 64);
    const auto attention = all.Attention();
    EXPECT_OK(cudnnGetMultiHeadAttnBuffers(handle_, attention, &size, &size, nullptr));
    EXPECT_OK(Attend(attention, all.SeqData(), kHigh));
    EXPECT_OK(Loss(all.Ctc(), all.Tensor(3, 2, 4), kLabelLengths));
  });
}

TEST_F(SequencePassesTest, ASteadyLegacyLoopDoesNotWait) {
  ExpectNoWaitsWhenRepeated([&] {
    Descriptors all;
    const auto rnn = all.New(cudnnCreateRNNDescriptor, cudnnDestroyRNNDescriptor);
    EXPECT_OK(cudnnSetRNNDescriptor_v6(handle_, rnn, 4, 1, nullptr, CUDNN_LINEAR_INPUT,
                                       CUDNN_UNIDIRECTIONAL, CUDNN_GRU, CUDNN_RNN_ALGO_STANDARD,
                                       CUDNN_DATA_FLOAT));
    EXPECT_OK(cudnnSetRNNMatrixMathType(rnn, CUDNN_FMA_MATH));
    const cudnnTensorDescriptor_t steps[] = {all.Tensor(2, 4, 1), all.Tensor(1, 4, 1)};
    size_t size = 0;
    EXPECT_OK(cudnnGetRNNWorkspaceSize(handle_, rnn, 2, steps, &size));
    const auto weights = all.New(cudnnCreateFilterDescriptor, cudnnDestroyFilterDescriptor);
    const auto part = all.New(cudnnCreateFilterDescriptor, cudnnDestroyFilterDescriptor);
    EXPECT_OK(
        cudnnSetFilter4dDescriptor(weights, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 120, 1, 1, 1));
    void* matrix = nullptr;
    EXPECT_OK(cudnnGetRNNLinLayerMatrixParams(handle_, rnn, 0, steps[0], weights, room_[0], 1, part,
                                              &matrix));
    EXPECT_EQ(matrix, room_[0] + 64);
    EXPECT_OK(cudnnRNNForwardInference(handle_, rnn, 2, steps, room_[0], nullptr, nullptr, nullptr,
                                       nullptr, weights, room_[0], steps, room_[1], nullptr,
                                       nullptr, nullptr, nullptr, room_[2], size));
    EXPECT_OK(cudnnGetFilterSizeInBytes(part, &size));
    EXPECT_EQ(size, 64U);
  });
}

TEST_F(SequencePassesTest, SizesFollowALaterChangeOfTheDropout) {
  Descriptors all;
  const auto dropout = all.New(cudnnCreateDropoutDescriptor, cudnnDestroyDropoutDescriptor);
  const auto attention = all.Attention(dropout);
  size_t size = 0;
  const auto ask = [&] {
    EXPECT_OK(cudnnGetMultiHeadAttnBuffers(handle_, attention, &size, &size, &size));
  };
  ExpectNoWaitsWhenRepeated(ask);
  EXPECT_OK(cudnnSetDropoutDescriptor(dropout, handle_, 0.5, room_[0], kRoom, 1));
  ExpectNoWaitsWhenRepeated(ask);
}

TEST_F(SequencePassesTest, CtcNeedsNoDescriptorForGradientsThatItDoesNotGive) {
  Descriptors all;
  const auto tensor = all.Tensor(3, 2, 4);
  const auto loss = all.Ctc();
  EXPECT_OK(cudnnSetCTCLossDescriptor_v9(loss, CUDNN_DATA_FLOAT, CUDNN_LOSS_NORMALIZATION_SOFTMAX,
                                         CUDNN_CTC_ZERO_OOB_GRADIENTS, 3));
  // Each label is the letter 1, and each sequence one time step in which four letters are alike.
  EXPECT_OK(cudaMemcpy(lengths_, kLabelLengths, sizeof(kLabelLengths), cudaMemcpyHostToDevice));
  constexpr auto kAlgorithm = CUDNN_CTC_LOSS_ALGO_DETERMINISTIC;
  for (const bool on_host : {true, false}) {
    const auto run = [&](void* gradients) {
      const int* ones = on_host ? kLabelLengths : lengths_;
      return on_host ? cudnnCTCLoss(handle_, tensor, room_[0], ones, ones, ones, room_[1], nullptr,
                                    gradients, kAlgorithm, loss, room_[2], kRoom)
                     : cudnnCTCLoss_v8(handle_, kAlgorithm, loss, tensor, room_[0], ones, ones,
                                       ones, room_[1], nullptr, gradients, kRoom, room_[2]);
    };
    EXPECT_OK(cudaMemset(room_[1], 0, sizeof(float)));
    EXPECT_OK(run(nullptr));
    EXPECT_EQ(run(room_[1] + 256), kBad);
    float cost = 0;
    EXPECT_OK(cudaMemcpy(&cost, room_[1], sizeof(cost), cudaMemcpyDeviceToHost));
    EXPECT_NEAR(cost, std::log(4), 1e-5);
  }
}

TEST_F(SequencePassesTest, WhatWouldCrashGetsAStatus) {
  Descriptors all;
  const auto state = all.Tensor(1, 2, 4);
  const auto tensor = all.Tensor(3, 2, 4);
  const auto unset = all.New(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
  EXPECT_EQ(Forward(all.New(cudnnCreateRNNDescriptor, cudnnDestroyRNNDescriptor), all.RnnData(),
                    state, state),
            kBad);
  EXPECT_EQ(
      Forward(all.Lstm(), all.New(cudnnCreateRNNDataDescriptor, cudnnDestroyRNNDataDescriptor),
              state, state),
      kBad);
  EXPECT_EQ(Forward(all.Lstm(), nullptr, state, state), kBad);
  EXPECT_OK(Forward(all.Lstm(), all.RnnData(), nullptr, nullptr));
  EXPECT_EQ(cudnnGetRNNWeightParams(handle_, all.Lstm(), 0, 4096, room_[0], 0, unset, nullptr,
                                    nullptr, nullptr),
            kBad);
  EXPECT_EQ(Attend(all.Attention(), all.SeqData(), nullptr), kBad);
  EXPECT_EQ(Attend(all.Attention(), all.SeqData(), lengths_), kBad);
  EXPECT_EQ(Attend(all.Attention(),
                   all.New(cudnnCreateSeqDataDescriptor, cudnnDestroySeqDataDescriptor), kHigh),
            kBad);
  EXPECT_EQ(Attend(all.Attention(), all.SeqData(1 << 30), kHigh, 0), CUDNN_STATUS_NOT_SUPPORTED);
  EXPECT_EQ(Loss(nullptr, tensor, kLabelLengths), kBad);
  EXPECT_EQ(Loss(all.Ctc(), unset, kLabelLengths), kBad);
  EXPECT_EQ(Loss(all.Ctc(), tensor, nullptr), kBad);
  EXPECT_EQ(Loss(all.Ctc(), tensor, lengths_), kBad);
  const int negative[] = {-1000000, 2};
  EXPECT_EQ(Loss(all.Ctc(), tensor, negative), kBad);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("negative"));

  cudnnTensorDescriptor_t steps[2] = {all.Tensor(2, 4, 1)};
  ASSERT_OK(cudnnCreateTensorDescriptor(&steps[1]));
  ASSERT_OK(cudnnDestroyTensorDescriptor(steps[1]));
  size_t size = 0;
  EXPECT_EQ(cudnnGetRNNWorkspaceSize(handle_, all.Lstm(), 2, steps, &size), kBad);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("is not a live tensor handle"));
  EXPECT_OK(cudaDeviceSynchronize());
}

}  // namespace
}  // namespace gpuwire::test
