// Multi-head attention, against a reference on the host.

#include <algorithm>
#include <cmath>

#include "tests/conformance/rnn_support.h"

namespace gpuwire::conformance {
namespace {

constexpr int kBatch = 2, kHeads = 2, kQueries = 3, kKeys = 5;
// By cudnnMultiHeadAttnWeightKind_t. The last is the size of a projected value.
constexpr int kInputs[] = {4, 5, 6, 2};
constexpr int kProjections[] = {3, 3, 2, 4};
constexpr int kLow[] = {0, 1, 2}, kHigh[] = {2, 9, 5}, kKeyLengths[] = {5, 4};
constexpr double kScale = 0.7;

using AttnDescriptor =
    Owned<cudnnAttnDescriptor_t, cudnnCreateAttnDescriptor, cudnnDestroyAttnDescriptor>;
using SeqDescriptor =
    Owned<cudnnSeqDataDescriptor_t, cudnnCreateSeqDataDescriptor, cudnnDestroySeqDataDescriptor>;

cudnnStatus_t Describe(cudnnSeqDataDescriptor_t data, int steps, int width, Dims lengths,
                       void* fill = nullptr) {
  constexpr cudnnSeqDataAxis_t kAxes[] = {CUDNN_SEQDATA_BATCH_DIM, CUDNN_SEQDATA_BEAM_DIM,
                                          CUDNN_SEQDATA_TIME_DIM, CUDNN_SEQDATA_VECT_DIM};
  const int dims[] = {steps, kBatch, 1, width};
  return cudnnSetSeqDataDescriptor(data, CUDNN_DATA_DOUBLE, 4, dims, kAxes, lengths.size(),
                                   lengths.data(), fill);
}

cudnnStatus_t Describe(cudnnAttnDescriptor_t attention, int heads,
                       cudnnDropoutDescriptor_t first = nullptr,
                       cudnnDropoutDescriptor_t second = nullptr) {
  return cudnnSetAttnDescriptor(attention, CUDNN_ATTN_QUERYMAP_ONE_TO_ONE, heads, kScale,
                                CUDNN_DATA_DOUBLE, CUDNN_DATA_DOUBLE, CUDNN_DEFAULT_MATH, first,
                                second, kInputs[0], kInputs[1], kInputs[2], kProjections[0],
                                kProjections[1], kProjections[2], kProjections[3], kQueries, kKeys,
                                kBatch, 1);
}

struct Reference {
  // Of the vector at `row` of `values`.
  [[nodiscard]] Values Project(const Values& w, int kind, int head, const Values& values,
                               int row) const {
    Values projected(kProjections[kind]);
    const Dims& stride = strides[kind];
    for (const Dims& i : Indices({kProjections[kind], kInputs[kind]})) {
      projected[i[0]] +=
          values[(row * kInputs[kind]) + i[1]] *
          w[starts[kind] + (head * stride[0]) + (i[0] * stride[1]) + (i[1] * stride[2])];
    }
    return projected;
  }

  // From the queries, keys, values and weights.
  [[nodiscard]] Values Run(const std::vector<Values>& in) const {
    Values out(Count({kBatch, kQueries, kProjections[3]}));
    for (const Dims& index : Indices({kBatch, kQueries, kHeads})) {
      const int sequence = index[0], step = index[1], head = index[2];
      const int row = (sequence * kQueries) + step;
      const Values query = Project(in[3], 0, head, in[0], row);
      Values mean(kProjections[2]);
      double total = 0;
      for (int at = kLow[step]; at < std::min(kHigh[step], kKeyLengths[sequence]); ++at) {
        const Values key = Project(in[3], 1, head, in[1], (sequence * kKeys) + at);
        const Values value = Project(in[3], 2, head, in[2], (sequence * kKeys) + at);
        double score = 0;
        for (size_t i = 0; i < key.size(); ++i) score += kScale * key[i] * query[i];
        total += std::exp(score);
        for (size_t i = 0; i < mean.size(); ++i) mean[i] += std::exp(score) * value[i];
      }
      for (int at = row * kProjections[3]; const double part : Project(in[3], 3, head, mean, 0))
        out[at++] += part / total;
    }
    return out;
  }

  ptrdiff_t starts[4] = {};
  Dims strides[4] = {Dims(3), Dims(3), Dims(3), Dims(3)};
};

// The arguments of the passes. Queries, keys and values are at 0 to 2, and then the output or
// weights.
struct Passes {
  [[nodiscard]] cudnnStatus_t Forward(int step = -1, const void* residuals = nullptr) const {
    return cudnnMultiHeadAttnForward(handle, attention, step, low, kHigh, lengths[0], lengths[1],
                                     descs[0], in[0], residuals, descs[1], in[1], descs[2], in[2],
                                     descs[3], out, sizes[0], in[3], sizes[1], work,
                                     step < 0 ? sizes[2] : 0, step < 0 ? reserve : nullptr);
  }
  [[nodiscard]] cudnnStatus_t BackwardData() const {
    return cudnnMultiHeadAttnBackwardData(handle, attention, low, kHigh, lengths[0], lengths[1],
                                          descs[3], seed, descs[0], gradients[0], in[0], descs[1],
                                          gradients[1], in[1], descs[2], gradients[2], in[2],
                                          sizes[0], in[3], sizes[1], work, sizes[2], reserve);
  }
  [[nodiscard]] cudnnStatus_t BackwardWeights() const {
    return cudnnMultiHeadAttnBackwardWeights(
        handle, attention, CUDNN_WGRAD_MODE_SET, descs[0], in[0], descs[1], in[1], descs[2], in[2],
        descs[3], seed, sizes[0], in[3], gradients[3], sizes[1], work, sizes[2], reserve);
  }

  cudnnHandle_t handle;
  cudnnAttnDescriptor_t attention;
  const int *low, *lengths[2];
  cudnnSeqDataDescriptor_t descs[4];
  void *in[4], *gradients[4], *out, *seed, *work, *reserve;
  size_t sizes[3];
};

struct Attention {
  explicit Attention(cudnnHandle_t handle) {
    p.handle = handle;
    p.attention = attention;
    p.low = kLow;
    EXPECT_OK(Describe(attention, kHeads));
    EXPECT_OK(cudnnGetMultiHeadAttnBuffers(handle, attention, p.sizes, &p.sizes[1], &p.sizes[2]));
    p.work = spaces.emplace_back(p.sizes[1]).data().value;
    p.reserve = spaces.emplace_back(p.sizes[2]).data().value;
    const Dims lengths[] = {{kQueries, kQueries}, {kKeyLengths[0], kKeyLengths[1]}};
    for (const int i : {0, 1}) p.lengths[i] = UploadInts(lengths[i], spaces);
    for (const int i : {0, 1, 2, 3}) {
      const Dims& own = lengths[i == 1 || i == 2 ? 1 : 0];
      p.descs[i] = descs[i];
      EXPECT_OK(Describe(descs[i], own[0], kInputs[i % 3], own));
      values.push_back(
          Random(i == 3 ? p.sizes[0] / sizeof(double) : Count({kBatch, own[0], kInputs[i]})));
      p.in[i] = inputs.emplace_back(true, values[i]).data().value;
      p.gradients[i] = gradients.emplace_back(true, Values(values[i].size())).data().value;
    }
    p.out = out.data().value;
    p.seed = seed.data().value;
    for (const int kind : {0, 1, 2, 3}) Locate(kind);
  }

  void Locate(int kind) {
    const TensorDescriptor part;
    void* address = nullptr;
    EXPECT_OK(cudnnGetMultiHeadAttnWeights(p.handle, attention,
                                           static_cast<cudnnMultiHeadAttnWeightKind_t>(kind),
                                           p.sizes[0], p.in[3], part, &address));
    reference.starts[kind] = static_cast<double*>(address) - static_cast<double*>(p.in[3]);
    cudnnDataType_t type = CUDNN_DATA_FLOAT;
    int rank = 0;
    Dims dims(3);
    EXPECT_OK(cudnnGetTensorNdDescriptor(part, 3, &type, &rank, dims.data(),
                                         reference.strides[kind].data()));
    EXPECT_EQ(dims, (Dims{kHeads, kProjections[kind], kInputs[kind]}));
  }

  AttnDescriptor attention;
  SeqDescriptor descs[4];
  std::deque<DeviceMemory> spaces;
  std::deque<DeviceArray> inputs, gradients;
  DeviceArray out{true, Values(Count({kBatch, kQueries, kProjections[3]}))};
  DeviceArray seed{true, Random(out.initial().size())};
  std::vector<Values> values;
  Reference reference;
  Passes p = {};
};

using AttentionTest = DnnTest;

TEST_F(AttentionTest, MatchesTheReferenceForwardsAndBackwards) {
  SKIP_ON_CPU_BACKEND();
  const Attention a(handle());
  EXPECT_OK(a.p.Forward());
  EXPECT_TRUE(Near(a.out.Read(), a.reference.Run(a.values), 1e-9));
  EXPECT_OK(a.p.BackwardData());
  EXPECT_OK(a.p.BackwardWeights());
  for (const int i : {0, 1, 2, 3}) {
    std::vector<Values> moved = a.values;
    const auto run = [&](const Values& input) {
      moved[i] = input;
      return a.reference.Run(moved);
    };
    EXPECT_TRUE(
        Near(a.gradients[i].Read(), NumericGradient(run, a.values[i], a.seed.initial()), 1e-6))
        << i;
  }
}

TEST_F(AttentionTest, GoesStepByStepWithResiduals) {
  SKIP_ON_CPU_BACKEND();
  const Attention a(handle());
  Passes inference = a.p;
  EXPECT_OK(cudnnGetMultiHeadAttnBuffers(handle(), a.attention, inference.sizes,
                                         &inference.sizes[1], nullptr));
  const DeviceMemory work(inference.sizes[1]);
  inference.work = work.data().value;
  for (int step = 0; step < kQueries; ++step) EXPECT_OK(inference.Forward(step, a.p.in[0]));
  Values expected = a.reference.Run(a.values);
  for (size_t i = 0; i < expected.size(); ++i) expected[i] += a.values[0][i];
  EXPECT_TRUE(Near(a.out.Read(), expected, 1e-9));
  EXPECT_STATUS(inference.Forward(kQueries), kBadParam);
}

TEST_F(AttentionTest, RefusesBadArguments) {
  SKIP_ON_CPU_BACKEND();
  const Attention a(handle());
  const Passes& good = a.p;
  std::vector<Passes> bad(3, good);
  bad[0].sizes[0] = 8;
  bad[1].descs[1] = good.descs[2];
  bad[2].sizes[1] = 8;
  for (const Passes& changed : bad) {
    SCOPED_TRACE(&changed - bad.data());
    EXPECT_AFTER_GOOD(good.Forward(), changed.Forward(), kBadParam);
    EXPECT_AFTER_GOOD(good.BackwardData(), changed.BackwardData(), kBadParam);
    EXPECT_AFTER_GOOD(good.BackwardWeights(), changed.BackwardWeights(), kBadParam);
  }
  size_t sizes[2] = {};
  const auto for_inference = [&](cudnnAttnDescriptor_t attention) {
    return cudnnGetMultiHeadAttnBuffers(handle(), attention, sizes, &sizes[1], nullptr);
  };
  EXPECT_AFTER_GOOD(for_inference(a.attention), for_inference(nullptr), kBadParam);
  const TensorDescriptor part;
  void* address = good.out;
  const auto find = [&](int kind) {
    return cudnnGetMultiHeadAttnWeights(handle(), a.attention,
                                        Unknown<cudnnMultiHeadAttnWeightKind_t>(kind), sizes[0],
                                        good.in[3], part, &address);
  };
  EXPECT_AFTER_GOOD(find(CUDNN_MH_ATTN_Q_BIASES), find(8), kBadParam);
  EXPECT_TRUE(address == nullptr);
}

TEST_F(AttentionTest, DescriptorsKeepTheirSettings) {
  SKIP_ON_CPU_BACKEND();
  const AttnDescriptor attention;
  const Dropout first, second;
  EXPECT_AFTER_GOOD(Describe(attention, 3, first, second), Describe(attention, 0), kBadParam);
  Dims r(16, -1);
  const auto at = [&](int i) { return Address{&r[i]}; };
  double scale = 0;
  cudnnDropoutDescriptor_t found[2] = {};
  EXPECT_OK(cudnnGetAttnDescriptor(attention, at(0), at(1), &scale, at(2), at(3), at(4), found,
                                   &found[1], at(5), at(6), at(7), at(8), at(9), at(10), at(11),
                                   at(12), at(13), at(14), at(15)));
  EXPECT_EQ(r, (Dims{1, 3, 1, 1, 0, 4, 5, 6, 3, 3, 2, 4, 3, 5, 2, 1}));
  EXPECT_TRUE(scale == kScale && found[0] == first && found[1] == second);

  const SeqDescriptor data;
  double fill = 0.1;
  EXPECT_AFTER_GOOD(Describe(data, 6, 7, {6, 2}, &fill), Describe(data, 6, 7, {7, 2}, &fill),
                    kBadParam);
  EXPECT_AFTER_GOOD(Describe(data, 6, 7, {6, 2}, &fill), Describe(data, 6, 7, {6}, &fill),
                    kBadParam);
  r.assign(14, -1);
  size_t count = 0;
  const auto get = [&](int requested) {
    return cudnnGetSeqDataDescriptor(data, at(0), at(1), requested, at(2), at(7), &count, 3, at(11),
                                     &scale);
  };
  EXPECT_AFTER_GOOD(get(4), get(-1), kBadParam);
  EXPECT_EQ(r, (Dims{1, 4, 6, 2, 1, 7, -1, 1, 2, 0, 3, 6, 2, -1}));
  EXPECT_TRUE(count == 2 && scale == fill);
}

}  // namespace
}  // namespace gpuwire::conformance
