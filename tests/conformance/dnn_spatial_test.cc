// Spatial transformers.

#include <cmath>

#include "tests/conformance/dnn_support.h"
#include "tests/conformance/exact_values.h"

namespace gpuwire::conformance {
namespace {

using Transformer =
    Owned<cudnnSpatialTransformerDescriptor_t, cudnnCreateSpatialTransformerDescriptor,
          cudnnDestroySpatialTransformerDescriptor>;

const Dims kInput = {2, 3, 5, 3};
const Dims kOutput = {2, 3, 3, 5};
const Dims kGrid = {2, 3, 5, 2};  // For each output pixel, a column and a row from -1 to 1.

Values GridOf(const Values& theta) {
  Values grid;
  for (const Dims& i : Indices(kGrid)) {
    const double* row = &theta[Flat({i[0], i[3], 0}, {2, 2, 3})];
    grid.push_back((row[0] * ((i[2] / 2.0) - 1)) + (row[1] * (i[1] - 1)) + row[2]);
  }
  return grid;
}

Values Sample(const Values& x, const Values& grid) {
  Values y;
  for (const Dims& i : Indices(kOutput)) {
    const double* point = &grid[Flat({i[0], i[2], i[3], 0}, kGrid)];
    const auto weight = [&](int axis, int pixel, int size) {
      return std::fmax(0, 1 - std::abs(((point[axis] + 1) * (size - 1) / 2) - pixel));
    };
    y.push_back(0);
    for (const Dims& p : Indices({kInput[2], kInput[3]})) {
      y.back() += weight(1, p[0], kInput[2]) * weight(0, p[1], kInput[3]) *
                  x[Flat({i[0], i[1], p[0], p[1]}, kInput)];
    }
  }
  return y;
}

class DnnSpatial : public StorageTest {
 protected:
  static cudnnStatus_t Describe(const Transformer& transformer,
                                cudnnSamplerType_t sampler = CUDNN_SAMPLER_BILINEAR) {
    return cudnnSetSpatialTransformerNdDescriptor(transformer, sampler, GetParam().type(), 4,
                                                  kOutput.data());
  }
};

TEST_P(DnnSpatial, GridsFollowTheirMatrices) {
  SKIP_ON_CPU_BACKEND();
  const bool doubles = GetParam().doubles;
  const Transformer transformer;
  EXPECT_AFTER_GOOD(Describe(transformer), Describe(transformer, Unknown<cudnnSamplerType_t>()),
                    2000);
  EXPECT_OK(Describe(transformer));
  const DeviceArray theta(doubles, Sixteenths(12)), dtheta(doubles, Random(12));
  const DeviceArray grid(doubles, Random(Count(kGrid))), dgrid(doubles, Sixteenths(Count(kGrid)));
  const auto forward = [&](cudnnHandle_t dnn, void* to) {
    return cudnnSpatialTfGridGeneratorForward(dnn, transformer, theta.data(), to);
  };
  const auto backward = [&](cudnnHandle_t dnn, void* to) {
    return cudnnSpatialTfGridGeneratorBackward(dnn, transformer, dgrid.data(), to);
  };
  EXPECT_AFTER_GOOD(forward(handle(), grid.data()), forward(handle(), nullptr), 2000);
  EXPECT_AFTER_GOOD(forward(handle(), grid.data()), forward(nullptr, grid.data()), 2000);
  EXPECT_TRUE(Near(grid.Read(), GridOf(theta.initial()), 1e-6));
  EXPECT_AFTER_GOOD(backward(handle(), dtheta.data()), backward(handle(), nullptr), 2000);
  EXPECT_TRUE(Near(dtheta.Read(), NumericGradient(GridOf, theta.initial(), dgrid.initial()), 1e-6));
}

TEST_P(DnnSpatial, SamplersInterpolateAndGiveBothGradients) {
  SKIP_ON_CPU_BACKEND();
  const Storage storage = GetParam();
  const Transformer transformer;
  EXPECT_OK(Describe(transformer));
  // Off the pixels, where the gradient jumps. Some points are outside the image.
  Values points = Sixteenths(Count(kGrid));
  for (double& point : points) point += 3.0 / 32;
  const Tensor grid(storage, kGrid, points);
  const Tensor x(storage, kInput, Sixteenths(Count(kInput)));
  const Tensor dy(storage, kOutput, Sixteenths(Count(kOutput)));
  const Tensor other(storage, {2, 4, 3, 5});
  Factors mix(storage, true), plain(storage, false);
  const Tensor y = mix.Output(kOutput);
  const auto forward = [&](cudnnHandle_t dnn, const void* at) {
    return cudnnSpatialTfSamplerForward(dnn, transformer, mix.alpha(), x.desc(), x.data(), at,
                                        mix.beta(), y.desc(), y.data());
  };
  EXPECT_OK(forward(handle(), grid.data()));
  EXPECT_TRUE(mix.Gave(y, Sample(x.values(), points)));
  EXPECT_AFTER_GOOD(forward(handle(), grid.data()), forward(handle(), nullptr), 2000);
  EXPECT_AFTER_GOOD(forward(handle(), grid.data()), forward(nullptr, grid.data()), 2000);

  const Tensor dx = plain.Output(kInput);
  const Tensor dgrid = mix.Output(kGrid);
  const auto backward = [&](const Tensor& from, void* to) {
    return cudnnSpatialTfSamplerBackward(
        handle(), transformer, plain.alpha(), from.desc(), from.data(), plain.beta(), dx.desc(),
        dx.data(), mix.alpha(), dy.desc(), dy.data(), grid.data(), mix.beta(), to);
  };
  EXPECT_OK(backward(x, dgrid.data()));
  EXPECT_TRUE(plain.Gave(dx, NumericGradient([&](const Values& v) { return Sample(v, points); },
                                             x.values(), dy.values())));
  EXPECT_TRUE(
      mix.Gave(dgrid, NumericGradient([&](const Values& v) { return Sample(x.values(), v); },
                                      points, dy.values())));
  EXPECT_AFTER_GOOD(backward(x, dgrid.data()), backward(x, nullptr), 2000);
  EXPECT_AFTER_GOOD(backward(x, dgrid.data()), backward(other, dgrid.data()), 2000);
}

INSTANTIATE_TEST_SUITE_P(Each, DnnSpatial,
                         testing::Values(kPlainFloats, Storage{true, Order::kNchw}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuwire::conformance
