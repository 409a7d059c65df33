// Batch normalisation and its general form. Gradients are checked against finite differences.

#include "tests/conformance/dnn_norm.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "tests/conformance/dnn_layers.h"

namespace gpuwire::conformance {
namespace {

using DnnNorms = StorageTest;
using DnnNormArguments = DnnTest;

constexpr double kTolerance = 1e-4;
constexpr std::array kForms = {NormForm::kPlain, NormForm::kEx, NormForm::kGeneral};

Dims FeatureDims(cudnnBatchNormMode_t mode, Dims dims) {
  dims[0] = 1;
  if (mode != CUDNN_BATCHNORM_PER_ACTIVATION) std::fill(dims.begin() + 2, dims.end(), 1);
  return dims;
}

Values Positive(const Dims& dims) {
  Values values = Random(Count(dims));
  for (double& value : values) value = std::abs(value);
  return values;
}

// Random inputs, and outputs for them. One of the two pairs of factors mixes, unless `plain`.
struct Problem {
  Problem(cudnnHandle_t handle, Storage storage, NormForm form, cudnnBatchNormMode_t mode,
          cudnnBatchNormOps_t ops, const Dims& dims)
      : storage(storage),
        dims(dims),
        small(FeatureDims(mode, dims)),
        factors(storage, ops == CUDNN_BATCHNORM_OPS_BN && dims.size() == 4),
        parameter_factors(packed, ops == CUDNN_BATCHNORM_OPS_BN && dims.size() == 5),
        call{form,
             handle,
             mode,
             ops,
             relu,
             factors.alpha(),
             factors.beta(),
             parameter_factors.alpha(),
             parameter_factors.beta(),
             x.desc(),
             y.desc(),
             features,
             statistics,
             x.data(),
             z.data(),
             y.data(),
             dy.data(),
             dz.data(),
             dx.data(),
             scale.data(),
             bias.data(),
             d_scale.data(),
             d_bias.data(),
             mean.data(),
             variance.data(),
             saved_mean.data(),
             saved_inverse.data()} {
    Activation(relu, CUDNN_ACTIVATION_RELU);
    EXPECT_OK(call.Derive());
  }

  // Of each feature: the mean of its values, or of their squared distances from `centres`.
  [[nodiscard]] Values Average(const Values& values, const Values& centres = {}) const {
    Values sums(Count(small));
    for (size_t i = 0; const int at : feature_of) {
      const double value = values[i++];
      sums[at] += (centres.empty() ? value : std::pow(value - centres[at], 2)) / count;
    }
    return sums;
  }

  // `inputs` are x, z, the scale and the bias.
  [[nodiscard]] Values Reference(const std::array<Values, 4>& inputs, const Values& means,
                                 const Values& variances) const {
    Values result;
    for (size_t i = 0; const int at : feature_of) {
      double value =
          (inputs[0][i] - means[at]) / std::sqrt(variances[at] + call.epsilon) * inputs[2][at] +
          inputs[3][at];
      if (call.ops == CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION) value += inputs[1][i];
      result.push_back(call.ops == CUDNN_BATCHNORM_OPS_BN ? value : std::max(value, 0.0));
      ++i;
    }
    return result;
  }

  [[nodiscard]] std::array<Values, 4> Inputs() const {
    return {x.values(), z.values(), scale.values(), bias.values()};
  }

  [[nodiscard]] Values Gradient(int input) const {
    std::array inputs = Inputs();
    const auto train = [&](const Values& values) {
      inputs[input] = values;
      const Values means = Average(inputs[0]);
      return Reference(inputs, means, Average(inputs[0], means));
    };
    return NumericGradient(train, inputs[input], dy.values());
  }

  Storage storage;
  Storage packed{storage.doubles, Order::kNchw};
  Dims dims, small;
  Dims feature_of = Collapse(dims, small);
  double count = static_cast<double>(Count(dims)) / Count(small);
  Factors factors, parameter_factors;
  Tensor x{storage, dims}, z{storage, dims}, dy{storage, dims}, dz{storage, dims};
  Tensor y = factors.Output(dims), dx = factors.Output(dims);
  Tensor scale{packed, small}, bias{packed, small};
  Tensor d_scale = parameter_factors.Output(small), d_bias = parameter_factors.Output(small);
  Tensor mean{packed, small}, variance{packed, small, Positive(small)};
  Tensor saved_mean{packed, small}, saved_inverse{packed, small};
  TensorDescriptor features, statistics;
  ActivationDescriptor relu;
  NormCall call;
};

void CheckInference(const Problem& p) {
  const Tensor y = p.factors.Output(p.dims);
  NormCall call = p.call;
  call.y = y.data();
  EXPECT_OK(call.Infer());
  EXPECT_TRUE(
      p.factors.Gave(y, p.Reference(p.Inputs(), p.mean.values(), p.variance.values()), kTolerance));
}

void CheckTraining(const Problem& p, bool saves) {
  NormCall call = p.call;
  EXPECT_EQ(call.Measure(), Dims(3));
  const DeviceMemory workspace(call.workspace_size), reserve(call.reserve_size);
  call.workspace = workspace.data();
  call.reserve = reserve.data();
  if (!saves) call.saved_mean = call.saved_inverse = nullptr;
  EXPECT_OK(call.Train());
  EXPECT_OK(call.Backward());

  const Values means = p.Average(p.x.values());
  Values variances = p.Average(p.x.values(), means);
  EXPECT_TRUE(p.factors.Gave(p.y, p.Reference(p.Inputs(), means, variances), kTolerance));
  EXPECT_TRUE(p.mean.Holds(means, call.weight, 1 - call.weight, kTolerance));
  EXPECT_TRUE(p.variance.Holds(variances, call.weight * p.count / (p.count - 1), 1 - call.weight,
                               kTolerance));
  EXPECT_TRUE(p.factors.Gave(p.dx, p.Gradient(0), kTolerance));
  EXPECT_TRUE(p.parameter_factors.Gave(p.d_scale, p.Gradient(2), kTolerance));
  EXPECT_TRUE(p.parameter_factors.Gave(p.d_bias, p.Gradient(3), kTolerance));
  if (call.ops == CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION) {
    EXPECT_TRUE(p.dz.Holds(p.Gradient(1), 1, 0, kTolerance));
  }
  if (!saves) return;
  for (double& value : variances) value = 1 / std::sqrt(value + call.epsilon);
  EXPECT_TRUE(p.saved_mean.Holds(means, 1, 0, kTolerance));
  EXPECT_TRUE(p.saved_inverse.Holds(variances, 1, 0, kTolerance));
}

TEST_P(DnnNorms, InferAndTrain) {
  for (const NormForm form : kForms) {
    for (const auto mode : {CUDNN_BATCHNORM_PER_ACTIVATION, CUDNN_BATCHNORM_SPATIAL,
                            CUDNN_BATCHNORM_SPATIAL_PERSISTENT}) {
      for (const Dims& dims : {Dims{3, 4, 2, 3}, Dims{4, 2, 2, 1, 3}}) {
        SCOPED_TRACE(testing::Message() << "form " << static_cast<int>(form) << ", mode " << mode
                                        << ", rank " << dims.size());
        const Problem problem(handle(), GetParam(), form, mode, CUDNN_BATCHNORM_OPS_BN, dims);
        CheckInference(problem);
        CheckTraining(problem, dims.size() == 4);
      }
    }
  }
}

TEST_P(DnnNorms, DeriveDescriptorsOfTheTensorsType) {
  for (const NormForm form : {NormForm::kPlain, NormForm::kGeneral}) {
    Problem p(handle(), GetParam(), form, CUDNN_BATCHNORM_SPATIAL, CUDNN_BATCHNORM_OPS_BN,
              {2, 3, 4, 5});
    EXPECT_OK(cudnnScaleTensor(handle(), p.features, p.scale.data(), p.factors.alpha()));
    EXPECT_TRUE(p.scale.Holds(p.scale.values(), -1.25, 0));
    if (form == NormForm::kPlain) continue;
    EXPECT_OK(cudnnScaleTensor(handle(), p.statistics, p.mean.data(), p.factors.alpha()));
    EXPECT_TRUE(p.mean.Holds(p.mean.values(), -1.25, 0));
  }
}

INSTANTIATE_TEST_SUITE_P(Storages, DnnNorms, testing::ValuesIn(AllStorages()),
                         testing::PrintToStringParamName());

TEST_F(DnnNormArguments, MayAddAResidualAndAnActivation) {
  for (const NormForm form : {NormForm::kEx, NormForm::kGeneral}) {
    for (const auto ops :
         {CUDNN_BATCHNORM_OPS_BN_ACTIVATION, CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION}) {
      SCOPED_TRACE(ops);
      const auto mode = CUDNN_BATCHNORM_SPATIAL_PERSISTENT;
      const Problem problem(handle(), {false, Order::kNhwc}, form, mode, ops, {3, 8, 2, 3});
      CheckTraining(problem, true);
      for (const auto& [order, channels] : {std::pair{Order::kNchw, 8}, {Order::kNhwc, 6}}) {
        const Problem unfit(handle(), {false, order}, form, mode, ops, {3, channels, 2, 3});
        EXPECT_STATUS(unfit.call.Train(), kNotSupported);
        EXPECT_STATUS(unfit.call.Backward(), kNotSupported);
      }
    }
  }
}

struct BoundNorm : NormCall {
  cudnnStatus_t (NormCall::*function)() const;

  [[nodiscard]] cudnnStatus_t Run() const { return (this->*function)(); }
};

TEST_F(DnnNormArguments, AreRefusedWhenMissingOrMismatched) {
  const Tensor fewer_channels(kPlainFloats, {2, 2, 4, 5});
  const TensorDescriptor unset;
  for (const NormForm form : kForms) {
    SCOPED_TRACE(static_cast<int>(form));
    const bool general = form == NormForm::kGeneral;
    const Problem p(handle(), kPlainFloats, form, CUDNN_BATCHNORM_SPATIAL, CUDNN_BATCHNORM_OPS_BN,
                    {2, 3, 4, 5});
    for (const auto function : {&NormCall::Infer, &NormCall::Train, &NormCall::Backward}) {
      const BoundNorm call{p.call, function};
      EXPECT_CHANGE_GIVES(call, x = nullptr, kBadParam);
      EXPECT_CHANGE_GIVES(call, scale = nullptr, kBadParam);
      EXPECT_CHANGE_GIVES(call, epsilon = -1, kBadParam);
      EXPECT_CHANGE_GIVES(call, y_desc = fewer_channels.desc(), kBadParam);
      EXPECT_CHANGE_GIVES(call, features = unset, kBadParam);
      EXPECT_CHANGE_GIVES(call, mode = CUDNN_BATCHNORM_PER_ACTIVATION, kBadParam);
      EXPECT_CHANGE_GIVES(call, mode = Unknown<cudnnBatchNormMode_t>(3),
                          general ? kNotSupported : kBadParam);
      if (general) EXPECT_CHANGE_GIVES(call, groups = 2, kNotSupported);
      if (function != &NormCall::Infer) EXPECT_CHANGE_GIVES(call, saved_mean = nullptr, kBadParam);
    }
    BoundNorm call{p.call, &NormCall::Derive};
    EXPECT_CHANGE_GIVES(call, mode = Unknown<cudnnBatchNormMode_t>(3), kBadParam);
    EXPECT_OK(call.Run());
    EXPECT_EQ(call.Measure(), Dims(3));
    call.handle = nullptr;
    EXPECT_EQ(call.Measure(), Dims(3, kBadParam));
  }
}

}  // namespace
}  // namespace gpuwire::conformance
