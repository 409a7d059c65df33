// The passes of recurrent networks, through cuDNN 9's calls and the removed ones.

#include "tests/conformance/rnn_support.h"

namespace gpuwire::conformance {
namespace {

struct Network {
  const char* name;
  RnnModel model;
  Rnn::Options options;
};

void PrintTo(const Network& network, std::ostream* out) { *out << network.name; }

std::vector<Network> Networks() {
  using enum RnnApi;
  constexpr auto kTimeFirst = CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_UNPACKED;
  constexpr auto kBatchFirst = CUDNN_RNN_DATA_LAYOUT_BATCH_MAJOR_UNPACKED;
  return {{"Lstm", {.directions = 2}, {}},
          {"PaddedLstmWithProjection", {.output = 2, .layout = kBatchFirst}, {.doubles = true}},
          {"Gru", {.cell = CUDNN_GRU}, {}},
          {"LegacyLstm", {.directions = 2}, {kLegacy}},
          {"LegacyLstmWithProjection", {.output = 2}, {kLegacy, /*doubles=*/true}},
          {"LegacyGru", {.cell = CUDNN_GRU, .directions = 2}, {kLegacy, /*doubles=*/true}},
          {"LegacyPaddedLstm", {.layout = kTimeFirst}, {kLegacyEx}},
          {"LegacyPaddedGru", {.cell = CUDNN_GRU, .layout = kBatchFirst}, {kLegacyEx}}};
}

class RnnTest : public DnnTest, public testing::WithParamInterface<Network> {};
INSTANTIATE_TEST_SUITE_P(Each, RnnTest, testing::ValuesIn(Networks()),
                         testing::PrintToStringParamName());

TEST_P(RnnTest, MatchesTheReferenceForwardsAndBackwards) {
  SKIP_ON_CPU_BACKEND();
  Rnn(handle(), GetParam().model, GetParam().options).ExpectCorrect();
}

TEST_P(RnnTest, RefusesBadArguments) {
  SKIP_ON_CPU_BACKEND();
  const Rnn rnn(handle(), GetParam().model, GetParam().options);
  const RnnPasses& good = rnn.passes;
  std::vector<RnnPasses> bad(4, good);
  bad[0].work_bytes = 16;
  bad[1].h_desc = good.xs[0];
  bad[2].y_desc = good.x_desc;
  bad[2].ys = good.xs;
  bad[3].w_bytes = 16;
  bad[3].w_desc = nullptr;
  if (good.api == RnnApi::kLegacy) {
    bad.resize(7, good);
    bad[4].steps = 0;
    bad[5].xs[1] = nullptr;
    std::swap(bad[6].xs[0], bad[6].xs[3]);  // The batch grows.
  }
  for (const RnnPasses& changed : bad) {
    SCOPED_TRACE(&changed - bad.data());
    EXPECT_AFTER_GOOD(good.Forward(false), changed.Forward(false), kBadParam);
    EXPECT_AFTER_GOOD(good.Forward(true), changed.Forward(true), kBadParam);
    EXPECT_AFTER_GOOD(good.BackwardData(), changed.BackwardData(), kBadParam);
    EXPECT_AFTER_GOOD(good.BackwardWeights(), changed.BackwardWeights(), kBadParam);
  }
}

using RnnCalls = DnnTest;

TEST_F(RnnCalls, TakeNullStatesForZeros) {
  SKIP_ON_CPU_BACKEND();
  for (const RnnApi api : {RnnApi::kCurrent, RnnApi::kLegacy}) {
    const Rnn rnn(handle(), {.layers = 1, .lengths = {3}}, {api});
    RnnPasses stateless = rnn.passes;
    stateless.hx = stateless.cx = nullptr;
    EXPECT_OK(stateless.Forward(false));
    const Values outputs = rnn.ReadOutputs();
    EXPECT_OK(rnn.passes.Forward(false));
    EXPECT_FALSE(Near(rnn.ReadOutputs(), outputs, 1e-3));
    for (void* state : {rnn.passes.hx, rnn.passes.cx})
      EXPECT_OK(cudaMemset(state, 0, 5 * sizeof(float)));
    EXPECT_OK(rnn.passes.Forward(false));
    EXPECT_TRUE(Near(rnn.ReadOutputs(), outputs, 1e-6));
  }
}

TEST_F(RnnCalls, DropOutOnlyInTraining) {
  SKIP_ON_CPU_BACKEND();
  size_t bytes = 0;
  EXPECT_OK(cudnnDropoutGetStatesSize(handle(), &bytes));
  const DeviceMemory states(bytes);
  const Dropout dropout;
  EXPECT_OK(cudnnSetDropoutDescriptor(dropout, handle(), 0.5, states.data(), bytes, 7));
  for (const RnnApi api : {RnnApi::kCurrent, RnnApi::kLegacy}) {
    const Rnn rnn(handle(), {}, {.api = api, .dropout = dropout});
    EXPECT_OK(rnn.passes.Forward(false));
    const Values inferred = rnn.ReadOutputs();
    EXPECT_OK(rnn.passes.Forward(true));
    EXPECT_FALSE(Near(rnn.ReadOutputs(), inferred, 1e-3));
    EXPECT_OK(rnn.passes.Forward(false));
    EXPECT_TRUE(Near(rnn.ReadOutputs(), inferred, 0));
  }
}

TEST_F(RnnCalls, ClipTheCells) {
  SKIP_ON_CPU_BACKEND();
  Rnn rnn(handle(), {}, {});
  const auto run = [&] {
    EXPECT_OK(rnn.passes.Forward(false));
    return rnn.ReadOutputs();
  };
  const Values free = run();
  EXPECT_OK(cudnnRNNSetClip_v9(rnn.passes.rnn, CUDNN_RNN_CLIP_MINMAX, -0.1, 0.1));
  const Values clipped = run();
  EXPECT_FALSE(Near(clipped, free, 1e-3));
  rnn.passes.api = RnnApi::kLegacy;
  for (const cudnnRNNClipMode_t mode : {CUDNN_RNN_CLIP_NONE, CUDNN_RNN_CLIP_MINMAX}) {
    EXPECT_OK(cudnnRNNSetClip(handle(), rnn.passes.rnn, mode, CUDNN_NOT_PROPAGATE_NAN, -0.1, 0.1));
    EXPECT_TRUE(Near(run(), mode == CUDNN_RNN_CLIP_NONE ? free : clipped, 1e-6));
  }
}

TEST_F(RnnCalls, CompileDynamicKernels) {
  SKIP_ON_CPU_BACKEND();
  const RnnModel model = {.layers = 1, .input = 4, .hidden = 8, .output = 8, .lengths = {3, 3}};
  const Rnn current(handle(), model, {.algorithm = CUDNN_RNN_ALGO_PERSIST_DYNAMIC});
  current.ExpectCorrect();
  EXPECT_STATUS(cudnnBuildRNNDynamic(handle(), current.passes.rnn, 0), kBadParam);

  const Rnn legacy(handle(), model,
                   {.api = RnnApi::kLegacy, .algorithm = CUDNN_RNN_ALGO_PERSIST_DYNAMIC});
  cudnnPersistentRNNPlan_t plan = nullptr;
  EXPECT_OK(cudnnCreatePersistentRNNPlan(legacy.passes.rnn, 2, CUDNN_DATA_FLOAT, &plan));
  EXPECT_AFTER_GOOD(cudnnSetPersistentRNNPlan(legacy.passes.rnn, plan),
                    cudnnSetPersistentRNNPlan(legacy.passes.rnn, nullptr), kBadParam);
  legacy.ExpectCorrect();
  EXPECT_OK(cudnnDestroyPersistentRNNPlan(plan));
  plan = nullptr;
  EXPECT_STATUS(cudnnCreatePersistentRNNPlan(legacy.passes.rnn, 0, CUDNN_DATA_FLOAT, &plan),
                kBadParam);
  const Rnn standard(handle(), model, {RnnApi::kLegacy});
  EXPECT_STATUS(cudnnCreatePersistentRNNPlan(standard.passes.rnn, 2, CUDNN_DATA_FLOAT, &plan),
                kNotSupported);
}

TEST_F(RnnCalls, SearchesRunAndTimeThePasses) {
  SKIP_ON_CPU_BACKEND();
  Rnn rnn(handle(), {}, {RnnApi::kSearch});
  RnnPasses& good = rnn.passes;
  for (const auto function :
       {cudnnGetRNNForwardInferenceAlgorithmMaxCount, cudnnGetRNNForwardTrainingAlgorithmMaxCount,
        cudnnGetRNNBackwardDataAlgorithmMaxCount, cudnnGetRNNBackwardWeightsAlgorithmMaxCount}) {
    int count = 0;
    EXPECT_AFTER_GOOD(function(handle(), good.rnn, &count), function(handle(), nullptr, &count),
                      kBadParam);
    EXPECT_EQ(count, 1);
  }
  int returned = 0;
  cudnnAlgorithmPerformance_t results[2] = {};
  EXPECT_OK(cudnnCreateAlgorithmPerformance(results, 2));
  good.requested = 2;
  good.returned = &returned;
  good.results = results;
  rnn.ExpectCorrect();
  EXPECT_EQ(returned, 1);

  cudnnAlgorithmDescriptor_t best = nullptr;
  cudnnStatus_t status = kBadParam;
  float time = 0;
  size_t memory = 0;
  EXPECT_OK(cudnnGetAlgorithmPerformance(results[0], &best, &status, &time, &memory));
  EXPECT_TRUE(status == CUDNN_STATUS_SUCCESS && time > 0 && memory == good.work_bytes);
  EXPECT_OK(cudnnSetRNNAlgorithmDescriptor(handle(), good.rnn, best));
  RnnPasses bad = good;
  bad.requested = 0;
  EXPECT_AFTER_GOOD(good.Forward(false), bad.Forward(false), kBadParam);
  EXPECT_AFTER_GOOD(good.Forward(true), bad.Forward(true), kBadParam);
  EXPECT_AFTER_GOOD(good.BackwardData(), bad.BackwardData(), kBadParam);
  EXPECT_AFTER_GOOD(good.BackwardWeights(), bad.BackwardWeights(), kBadParam);
  EXPECT_OK(cudnnDestroyAlgorithmPerformance(results, 2));
}

TEST_F(RnnCalls, SizesAndPlacesRefuseBadArguments) {
  SKIP_ON_CPU_BACKEND();
  const Rnn rnn(handle(), {}, {.doubles = true});
  const RnnPasses& p = rnn.passes;
  size_t size = 0;
  const auto spaces = [&](cudnnRNNDataDescriptor_t data) {
    return cudnnGetRNNTempSpaceSizes(handle(), p.rnn, CUDNN_FWD_MODE_TRAINING, data, &size, &size);
  };
  EXPECT_AFTER_GOOD(spaces(p.x_desc), spaces(p.y_desc), kBadParam);
  EXPECT_AFTER_GOOD(cudnnGetRNNWeightSpaceSize(handle(), p.rnn, &size),
                    cudnnGetRNNWeightSpaceSize(nullptr, p.rnn, &size), kBadParam);
  for (const auto function : {cudnnGetRNNWorkspaceSize, cudnnGetRNNTrainingReserveSize}) {
    EXPECT_AFTER_GOOD(function(handle(), p.rnn, 4, p.xs.data(), &size),
                      function(handle(), p.rnn, 1, &p.h_desc, &size), kBadParam);
  }
  EXPECT_AFTER_GOOD(cudnnGetRNNParamsSize(handle(), p.rnn, p.xs[0], &size, CUDNN_DATA_DOUBLE),
                    cudnnGetRNNParamsSize(handle(), p.rnn, p.xs[0], &size, CUDNN_DATA_INT8),
                    kNotSupported);
  void* address = nullptr;
  const FilterDescriptor filter;
  for (const auto function : {cudnnGetRNNLinLayerMatrixParams, cudnnGetRNNLinLayerBiasParams}) {
    const auto find = [&](int layer) {
      return function(handle(), p.rnn, layer, p.xs[0], p.w_desc, p.w, 0, filter, &address);
    };
    EXPECT_AFTER_GOOD(find(1), find(2), kBadParam);
  }
  const TensorDescriptor bias;
  const auto find = [&](int id, void** matrix) {
    return cudnnGetRNNWeightParams(handle(), p.rnn, 0, p.w_bytes, p.w, id, nullptr, matrix, bias,
                                   &address);
  };
  EXPECT_AFTER_GOOD(find(0, nullptr), find(9, nullptr), kBadParam);
  EXPECT_AFTER_GOOD(find(0, nullptr), find(0, &address), kBadParam);
}

}  // namespace
}  // namespace gpuwire::conformance
