// cuDNN's fixed sequences of fused operations.

#include <cmath>
#include <deque>

#include "tests/conformance/dnn_support.h"

namespace gpuwire::conformance {
namespace {

constexpr auto kConvolution = CUDNN_FUSED_SCALE_BIAS_ACTIVATION_CONV_BNSTATS;
constexpr auto kTraining = CUDNN_FUSED_BN_FINALIZE_STATISTICS_TRAINING;

// The two packs and the plan for one sequence.
struct Fusion {
  explicit Fusion(cudnnFusedOps_t ops) {
    EXPECT_OK(cudnnCreateFusedOpsConstParamPack(&constants, ops));
    EXPECT_OK(cudnnCreateFusedOpsVariantParamPack(&variants, ops));
    EXPECT_OK(cudnnCreateFusedOpsPlan(&plan, ops));
  }
  Fusion(const Fusion&) = delete;
  Fusion& operator=(const Fusion&) = delete;
  ~Fusion() {
    EXPECT_OK(cudnnDestroyFusedOpsPlan(plan));
    EXPECT_OK(cudnnDestroyFusedOpsVariantParamPack(variants));
    EXPECT_OK(cudnnDestroyFusedOpsConstParamPack(constants));
  }

  cudnnStatus_t Fix(cudnnFusedOpsConstParamLabel_t label, const void* param) const {
    return cudnnSetFusedOpsConstParamPackAttribute(constants, label, param);
  }
  cudnnStatus_t Vary(cudnnFusedOpsVariantParamLabel_t label, void* ptr) const {
    return cudnnSetFusedOpsVariantParamPackAttribute(variants, label, ptr);
  }
  // Gives isNULL.
  int Fixed(cudnnFusedOpsConstParamLabel_t label, void* param) const {
    int is_null = -1;
    EXPECT_OK(cudnnGetFusedOpsConstParamPackAttribute(constants, label, param, &is_null));
    return is_null;
  }

  cudnnFusedOpsConstParamPack_t constants = nullptr;
  cudnnFusedOpsVariantParamPack_t variants = nullptr;
  cudnnFusedOpsPlan_t plan = nullptr;
};

using DnnFused = DnnTest;

TEST_F(DnnFused, PacksKeepCopiesOfWhatTheyAreGiven) {
  SKIP_ON_CPU_BACKEND();
  const Fusion fusion(kConvolution);
  const Tensor x({true, Order::kNchw}, {2, 3, 4, 5});
  const TensorDescriptor copy;
  EXPECT_EQ(fusion.Fixed(CUDNN_PARAM_XDESC, copy), 1);
  EXPECT_OK(fusion.Fix(CUDNN_PARAM_XDESC, x.desc()));
  EXPECT_EQ(fusion.Fixed(CUDNN_PARAM_XDESC, copy), 0);
  const double factor = -1.25;  // The copy is of doubles, and so is its scalar.
  EXPECT_OK(cudnnScaleTensor(handle(), copy, x.data(), &factor));
  EXPECT_TRUE(x.Holds(x.values(), factor, 0));

  const FilterDescriptor filters[2];
  size_t bytes = 0;
  EXPECT_OK(cudnnSetFilter4dDescriptor(filters[0], CUDNN_DATA_HALF, CUDNN_TENSOR_NHWC, 8, 4, 3, 1));
  EXPECT_OK(fusion.Fix(CUDNN_PARAM_WDESC, filters[0]));
  EXPECT_EQ(fusion.Fixed(CUDNN_PARAM_WDESC, filters[1]), 0);
  EXPECT_OK(cudnnGetFilterSizeInBytes(filters[1], &bytes));
  EXPECT_EQ(bytes, 192U);

  const ConvolutionDescriptor convolutions[2];
  int number = 0;
  EXPECT_OK(cudnnSetConvolutionGroupCount(convolutions[0], 4));
  EXPECT_OK(fusion.Fix(CUDNN_PARAM_CONV_DESC, convolutions[0]));
  EXPECT_EQ(fusion.Fixed(CUDNN_PARAM_CONV_DESC, convolutions[1]), 0);
  EXPECT_OK(cudnnGetConvolutionGroupCount(convolutions[1], &number));
  EXPECT_EQ(number, 4);

  const ActivationDescriptor activations[2];
  double beta = 0;
  EXPECT_OK(cudnnSetActivationDescriptorSwishBeta(activations[0], 0.375));
  EXPECT_OK(fusion.Fix(CUDNN_PARAM_ACTIVATION_DESC, activations[0]));
  EXPECT_EQ(fusion.Fixed(CUDNN_PARAM_ACTIVATION_DESC, activations[1]), 0);
  EXPECT_OK(cudnnGetActivationDescriptorSwishBeta(activations[1], &beta));
  EXPECT_EQ(beta, 0.375);

  constexpr auto kAligned = CUDNN_PTR_16B_ALIGNED;
  EXPECT_OK(fusion.Fix(CUDNN_PARAM_XDATA_PLACEHOLDER, &kAligned));
  EXPECT_EQ(fusion.Fixed(CUDNN_PARAM_XDATA_PLACEHOLDER, &number), 0);
  EXPECT_EQ(number, kAligned);
  EXPECT_OK(fusion.Fix(CUDNN_PARAM_XDESC, nullptr));
  EXPECT_EQ(fusion.Fixed(CUDNN_PARAM_XDESC, copy), 1);

  void* pointer = nullptr;
  size_t size = size_t{5} << 32;
  EXPECT_OK(fusion.Vary(CUDNN_PTR_XDATA, x.data()));
  EXPECT_OK(fusion.Vary(CUDNN_SCALAR_SIZE_T_WORKSPACE_SIZE_IN_BYTES, &size));
  EXPECT_OK(cudnnGetFusedOpsVariantParamPackAttribute(fusion.variants, CUDNN_PTR_XDATA, &pointer));
  EXPECT_OK(cudnnGetFusedOpsVariantParamPackAttribute(
      fusion.variants, CUDNN_SCALAR_SIZE_T_WORKSPACE_SIZE_IN_BYTES, &bytes));
  EXPECT_EQ(pointer, x.data().value);
  EXPECT_EQ(bytes, size);
}

TEST_F(DnnFused, BadLabelsAreRefusedAfterGoodOnes) {
  SKIP_ON_CPU_BACKEND();
  const Fusion good(kTraining), other(kConvolution);
  double number = 0;
  int is_null = 0;
  constexpr auto kScale = CUDNN_PARAM_BN_SCALE_PLACEHOLDER;
  constexpr auto kEpsilon = CUDNN_SCALAR_DOUBLE_BN_EPSILON;
  EXPECT_AFTER_GOOD(good.Fix(kScale, &number), other.Fix(kScale, &number), 2000);
  EXPECT_AFTER_GOOD(good.Fix(kScale, &number),
                    good.Fix(Unknown<cudnnFusedOpsConstParamLabel_t>(), &number), 2000);
  EXPECT_AFTER_GOOD(good.Vary(kEpsilon, &number), other.Vary(kEpsilon, &number), 2000);
  EXPECT_AFTER_GOOD(good.Vary(kEpsilon, &number),
                    good.Vary(Unknown<cudnnFusedOpsVariantParamLabel_t>(), &number), 2000);
  EXPECT_STATUS(cudnnSetFusedOpsConstParamPackAttribute(nullptr, kScale, &number), 2000);
  EXPECT_STATUS(cudnnSetFusedOpsVariantParamPackAttribute(nullptr, kEpsilon, &number), 2000);
  EXPECT_STATUS(cudnnGetFusedOpsConstParamPackAttribute(good.constants, kScale, nullptr, &is_null),
                2000);
  EXPECT_STATUS(cudnnGetFusedOpsConstParamPackAttribute(good.constants, kScale, &number, nullptr),
                2000);
  EXPECT_STATUS(cudnnGetFusedOpsVariantParamPackAttribute(good.variants, kEpsilon, nullptr), 2000);
  EXPECT_STATUS(cudnnGetFusedOpsVariantParamPackAttribute(other.variants, kEpsilon, &number), 2000);
  cudnnFusedOpsPlan_t plan = nullptr;
  EXPECT_STATUS(cudnnCreateFusedOpsPlan(&plan, Unknown<cudnnFusedOps_t>()), 2000);
  EXPECT_STATUS(cudnnCreateFusedOpsPlan(nullptr, kTraining), 2000);
  EXPECT_OK(cudnnDestroyFusedOpsVariantParamPack(nullptr));
}

TEST_F(DnnFused, BatchStatisticsBecomeAScaleAndABias) {
  SKIP_ON_CPU_BACKEND();
  constexpr int kChannels = 24;
  constexpr auto kMode = CUDNN_BATCHNORM_SPATIAL;
  constexpr auto kAligned = CUDNN_PTR_16B_ALIGNED;
  const Fusion fusion(kTraining);
  const TensorDescriptor channels;
  EXPECT_OK(cudnnSetTensor4dDescriptor(channels, CUDNN_TENSOR_NHWC, CUDNN_DATA_FLOAT, 1, kChannels,
                                       1, 1));
  EXPECT_OK(fusion.Fix(CUDNN_PARAM_BN_MODE, &kMode));
  for (const auto label : {CUDNN_PARAM_YSTATS_DESC, CUDNN_PARAM_BN_SCALEBIAS_MEANVAR_DESC,
                           CUDNN_PARAM_BN_EQSCALEBIAS_DESC}) {
    EXPECT_OK(fusion.Fix(label, channels));
  }
  std::deque<DeviceArray> arrays;
  const auto add = [&](cudnnFusedOpsConstParamLabel_t placeholder,
                       cudnnFusedOpsVariantParamLabel_t label,
                       double centre = 0) -> const DeviceArray& {
    Values values = Random(kChannels);
    for (double& value : values) value = static_cast<float>(value + centre);
    EXPECT_OK(fusion.Fix(placeholder, &kAligned));
    EXPECT_OK(fusion.Vary(label, arrays.emplace_back(false, values).data()));
    return arrays.back();
  };
  const auto& sums = add(CUDNN_PARAM_YSUM_PLACEHOLDER, CUDNN_PTR_YSUM);
  const auto& squares = add(CUDNN_PARAM_YSQSUM_PLACEHOLDER, CUDNN_PTR_YSQSUM, 4);
  const auto& scale = add(CUDNN_PARAM_BN_SCALE_PLACEHOLDER, CUDNN_PTR_BN_SCALE);
  const auto& bias = add(CUDNN_PARAM_BN_BIAS_PLACEHOLDER, CUDNN_PTR_BN_BIAS);
  const auto& running = add(CUDNN_PARAM_BN_RUNNING_MEAN_PLACEHOLDER, CUDNN_PTR_BN_RUNNING_MEAN);
  add(CUDNN_PARAM_BN_RUNNING_VAR_PLACEHOLDER, CUDNN_PTR_BN_RUNNING_VAR, 2);
  add(CUDNN_PARAM_BN_SAVED_MEAN_PLACEHOLDER, CUDNN_PTR_BN_SAVED_MEAN);
  add(CUDNN_PARAM_BN_SAVED_INVSTD_PLACEHOLDER, CUDNN_PTR_BN_SAVED_INVSTD);
  const auto& new_scale = add(CUDNN_PARAM_BN_EQSCALE_PLACEHOLDER, CUDNN_PTR_BN_EQSCALE);
  const auto& new_bias = add(CUDNN_PARAM_BN_EQBIAS_PLACEHOLDER, CUDNN_PTR_BN_EQBIAS);

  const auto run = [&] { return cudnnFusedOpsExecute(handle(), fusion.plan, fusion.variants); };
  EXPECT_STATUS(run(), CUDNN_STATUS_NOT_INITIALIZED);
  size_t size = 1;
  EXPECT_OK(cudnnMakeFusedOpsPlan(handle(), fusion.plan, fusion.constants, &size));
  const DeviceMemory workspace(size + 16);
  int64_t count = 10;
  double epsilon = 0.01;
  EXPECT_OK(fusion.Vary(CUDNN_PTR_WORKSPACE, workspace.data()));
  EXPECT_OK(fusion.Vary(CUDNN_SCALAR_SIZE_T_WORKSPACE_SIZE_IN_BYTES, &size));
  EXPECT_OK(fusion.Vary(CUDNN_SCALAR_INT64_T_BN_ACCUMULATION_COUNT, &count));
  EXPECT_OK(fusion.Vary(CUDNN_SCALAR_DOUBLE_BN_EPSILON, &epsilon));
  Values means = running.initial();
  Values scales(kChannels), biases(kChannels);
  for (double factor : {0.5, 0.25, 0.125}) {
    EXPECT_OK(fusion.Vary(CUDNN_SCALAR_DOUBLE_BN_EXP_AVG_FACTOR, &factor));
    EXPECT_OK(run());
    for (int c = 0; c < kChannels; ++c) {
      const double mean = sums.initial()[c] / 10;
      scales[c] =
          scale.initial()[c] / std::sqrt((squares.initial()[c] / 10) - (mean * mean) + epsilon);
      biases[c] = bias.initial()[c] - (mean * scales[c]);
      means[c] += factor * (mean - means[c]);
    }
  }
  EXPECT_TRUE(Near(new_scale.Read(), scales, 1e-5));
  EXPECT_TRUE(Near(new_bias.Read(), biases, 1e-5));
  EXPECT_TRUE(Near(running.Read(), means, 1e-5));

  const Fusion other(kConvolution);
  EXPECT_AFTER_GOOD(run(), cudnnFusedOpsExecute(nullptr, fusion.plan, fusion.variants), 2000);
  EXPECT_AFTER_GOOD(run(), cudnnFusedOpsExecute(handle(), fusion.plan, nullptr), 2000);
  EXPECT_AFTER_GOOD(run(), cudnnFusedOpsExecute(handle(), fusion.plan, other.variants), 2000);
  EXPECT_STATUS(cudnnMakeFusedOpsPlan(handle(), other.plan, fusion.constants, &size), 2000);
}

}  // namespace
}  // namespace gpuwire::conformance
