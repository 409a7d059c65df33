// The CTC loss, against a reference on the host.

#include <cmath>

#include "tests/conformance/rnn_support.h"

namespace gpuwire::conformance {
namespace {

constexpr int kSteps = 7, kBatch = 3, kLetters = 5;

using CtcDescriptor =
    Owned<cudnnCTCLossDescriptor_t, cudnnCreateCTCLossDescriptor, cudnnDestroyCTCLossDescriptor>;

// The arguments of both forms.
struct Ctc {
  cudnnStatus_t Measure() {
    if (on_device[0] != nullptr)
      return cudnnGetCTCLossWorkspaceSize_v8(handle, algorithm, loss, desc, gradients_desc, &bytes);
    return cudnnGetCTCLossWorkspaceSize(handle, desc, gradients_desc, labels.data(),
                                        label_lengths.data(), input_lengths.data(), algorithm, loss,
                                        &bytes);
  }

  [[nodiscard]] cudnnStatus_t Run() const {
    if (on_device[0] != nullptr) {
      return cudnnCTCLoss_v8(handle, algorithm, loss, desc, activations, on_device[0], on_device[1],
                             on_device[2], costs, gradients_desc, gradients, bytes, work);
    }
    return cudnnCTCLoss(handle, desc, activations, labels.data(), label_lengths.data(),
                        input_lengths.data(), costs, gradients_desc, gradients, algorithm, loss,
                        work, bytes);
  }

  // Sums the paths through each label with a blank before, between and after its letters.
  [[nodiscard]] Values Costs(const Values& x) const {
    Values all;
    for (int sequence = 0, next = 0; sequence < kBatch; ++sequence) {
      Dims path = {0};
      for (int i = 0; i < label_lengths[sequence]; ++i)
        path.insert(path.end(), {labels[next++], 0});
      Values reach(path.size());
      reach[0] = 1;
      for (int step = 0; step < input_lengths[sequence]; ++step) {
        const double* scores = &x[Flat({step, sequence, 0}, {kSteps, kBatch, kLetters})];
        double total = 0;
        for (int letter = 0; letter < kLetters; ++letter) total += std::exp(scores[letter]);
        for (size_t i = path.size(); i-- > 0;) {
          if (i > 0) reach[i] += reach[i - 1];
          if (i > 1 && path[i] != path[i - 2]) reach[i] += reach[i - 2];
          reach[i] *= std::exp(scores[path[i]]) / total;
        }
      }
      all.push_back(-std::log(reach.back() + reach[path.size() - 2]));
    }
    return all;
  }

  cudnnHandle_t handle;
  cudnnCTCLossDescriptor_t loss;
  cudnnTensorDescriptor_t desc, gradients_desc;
  void *activations, *costs, *gradients;
  cudnnCTCLossAlgo_t algorithm = CUDNN_CTC_LOSS_ALGO_DETERMINISTIC;
  Dims labels = {1, 2, 2, 4, 3, 1};
  Dims label_lengths = {3, 1, 2};
  Dims input_lengths = {7, 4, 6};
  const int* on_device[3] = {};
  void* work = nullptr;
  size_t bytes = 0;
};

class CtcTest : public DnnTest {
 protected:
  void Check(bool on_device) {
    const CtcDescriptor loss;
    EXPECT_OK(cudnnSetCTCLossDescriptor_v9(loss, CUDNN_DATA_FLOAT, CUDNN_LOSS_NORMALIZATION_SOFTMAX,
                                           CUDNN_CTC_ZERO_OOB_GRADIENTS, 3));
    const Dims dims = {kSteps, kBatch, kLetters};
    const Tensor x(kPlainFloats, dims), dx(kPlainFloats, dims, Values(Count(dims)));
    const Tensor other(kPlainFloats, {kSteps, kBatch, 4});
    const DeviceArray costs(false, Values(kBatch));
    Ctc good = {handle(),           loss,           x.desc(), dx.desc(), x.data().value,
                costs.data().value, dx.data().value};
    std::deque<DeviceMemory> spaces;
    for (int i = 0; const Dims& array : {good.labels, good.label_lengths, good.input_lengths}) {
      if (on_device) good.on_device[i++] = UploadInts(array, spaces);
    }
    EXPECT_OK(good.Measure());
    good.work = spaces.emplace_back(good.bytes).data().value;
    EXPECT_OK(good.Run());
    EXPECT_TRUE(Near(costs.Read(), good.Costs(x.values()), 1e-5));
    const auto run = [&](const Values& moved) { return good.Costs(moved); };
    EXPECT_TRUE(dx.Holds(NumericGradient(run, x.values(), Values(kBatch, 1)), 1, 0, 1e-4));

    Ctc bad = good;
    bad.gradients_desc = other.desc();
    EXPECT_AFTER_GOOD(good.Measure(), bad.Measure(), kBadParam);
    EXPECT_CHANGE_GIVES(good, gradients_desc = other.desc(), kBadParam);
    EXPECT_CHANGE_GIVES(good, algorithm = Unknown<cudnnCTCLossAlgo_t>(), kNotSupported);
    if (!on_device) EXPECT_CHANGE_GIVES(good, input_lengths[1] = kSteps + 1, kBadParam);
  }
};

TEST_F(CtcTest, MatchesTheReferenceWithLabelsOnTheHost) {
  SKIP_ON_CPU_BACKEND();
  Check(/*on_device=*/false);
}

TEST_F(CtcTest, MatchesTheReferenceWithLabelsOnTheDevice) {
  SKIP_ON_CPU_BACKEND();
  Check(/*on_device=*/true);
}

TEST_F(CtcTest, DescriptorsKeepTheirSettings) {
  SKIP_ON_CPU_BACKEND();
  const CtcDescriptor loss;
  const auto expect = [&](const Dims& expected, auto set, auto get, auto... settings) {
    EXPECT_AFTER_GOOD(set(loss, CUDNN_DATA_DOUBLE, settings...),
                      set(loss, CUDNN_DATA_HALF, settings...), kNotSupported);
    EXPECT_OK(set(loss, CUDNN_DATA_DOUBLE, settings...));
    Dims found(4, -1);
    const auto read = [&]<size_t... I>(cudnnCTCLossDescriptor_t from, std::index_sequence<I...>) {
      return get(from, Address{&found[I]}...);
    };
    const std::make_index_sequence<1 + sizeof...(settings)> all;
    EXPECT_AFTER_GOOD(read(loss, all), read(nullptr, all), kBadParam);
    EXPECT_EQ(found, expected);
  };
  constexpr auto kSoftmax = CUDNN_LOSS_NORMALIZATION_SOFTMAX;
  expect({1, 1, 1, 20}, cudnnSetCTCLossDescriptor_v9, cudnnGetCTCLossDescriptor_v9, kSoftmax,
         CUDNN_CTC_SKIP_OOB_GRADIENTS, 20);
  expect({1, 1, 0, 30}, cudnnSetCTCLossDescriptor_v8, cudnnGetCTCLossDescriptor_v8, kSoftmax,
         CUDNN_NOT_PROPAGATE_NAN, 30);
  expect({1, 0, 1, -1}, cudnnSetCTCLossDescriptorEx, cudnnGetCTCLossDescriptorEx,
         CUDNN_LOSS_NORMALIZATION_NONE, CUDNN_PROPAGATE_NAN);
  expect({1, -1, -1, -1}, cudnnSetCTCLossDescriptor, cudnnGetCTCLossDescriptor);
}

}  // namespace
}  // namespace gpuwire::conformance
