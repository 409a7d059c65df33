// Bias, activation, softmax and pooling. Gradients are checked against finite differences.

#include <cmath>
#include <utility>

#include "tests/conformance/dnn_layers.h"

namespace gpuwire::conformance {
namespace {

using DnnLayers = StorageTest;
using DnnLayerArguments = DnnTest;

constexpr cudnnStatus_t kBad = CUDNN_STATUS_BAD_PARAM;

void CheckLayer(cudnnHandle_t handle, Storage storage, const Layer& layer, const Dims& x_dims,
                const Dims& y_dims) {
  const Tensor x(storage, x_dims);
  const Tensor y(storage, y_dims, layer.reference(x.values()));
  const Tensor dy(storage, y_dims);
  const Values gradient = NumericGradient(layer.reference, x.values(), dy.values());
  for (const bool mixes : {false, true}) {
    Factors factors(storage, mixes);
    const Tensor result = factors.Output(y_dims);
    const Tensor dx = factors.Output(x_dims);
    LayerCall call{handle,   factors.alpha(), factors.beta(), x.desc(), y.desc(),
                   x.data(), y.data(),        dy.data(),      dx.data()};
    EXPECT_OK(layer.backward(call));
    call.y = result.data();
    EXPECT_OK(layer.forward(call));
    EXPECT_TRUE(factors.Gave(result, y.values())) << "rank " << x_dims.size();
    EXPECT_TRUE(factors.Gave(dx, gradient)) << "rank " << x_dims.size();
  }
}

TEST_P(DnnLayers, Activation) {
  const ActivationDescriptor desc;
  for (const auto mode :
       {CUDNN_ACTIVATION_SIGMOID, CUDNN_ACTIVATION_RELU, CUDNN_ACTIVATION_TANH,
        CUDNN_ACTIVATION_CLIPPED_RELU, CUDNN_ACTIVATION_ELU, CUDNN_ACTIVATION_SWISH}) {
    SCOPED_TRACE(mode);
    for (const Dims& dims : {Dims{2, 3, 4, 5}, Dims{2, 3, 2, 1, 4}}) {
      CheckLayer(handle(), GetParam(), Activation(desc, mode), dims, dims);
    }
  }
}

TEST_P(DnnLayers, Softmax) {
  for (const auto algorithm : {CUDNN_SOFTMAX_FAST, CUDNN_SOFTMAX_ACCURATE, CUDNN_SOFTMAX_LOG}) {
    for (const auto mode : {CUDNN_SOFTMAX_MODE_INSTANCE, CUDNN_SOFTMAX_MODE_CHANNEL}) {
      SCOPED_TRACE(testing::Message() << "algorithm " << algorithm << ", mode " << mode);
      for (const Dims& dims : {Dims{2, 5, 3, 2}, Dims{3, 10, 1, 1}}) {
        CheckLayer(handle(), GetParam(), Softmax(algorithm, mode, dims), dims, dims);
      }
    }
  }
}

TEST_P(DnnLayers, Pooling) {
  const PoolingDescriptor desc;
  for (const PoolingShape& shape :
       {PoolingShape{{2, 3, 4, 6}, {2, 3, 2, 3}, {2, 2}, {0, 0}, {2, 2}},
        PoolingShape{{2, 2, 5, 6}, {2, 2, 3, 5}, {3, 2}, {1, 0}, {2, 1}},
        PoolingShape{{1, 2, 3, 4, 5}, {1, 2, 2, 2, 2}, {2, 3, 2}, {0, 1, 0}, {1, 2, 3}}}) {
    for (const auto mode :
         {CUDNN_POOLING_MAX, CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING,
          CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING, CUDNN_POOLING_MAX_DETERMINISTIC}) {
      SCOPED_TRACE(mode);
      CheckLayer(handle(), GetParam(), Pooling(desc, mode, shape), shape.x, shape.y);
    }
    Dims dims(shape.y.size());
    EXPECT_OK(cudnnGetPoolingNdForwardOutputDim(desc, Tensor(GetParam(), shape.x).desc(),
                                                static_cast<int>(dims.size()), dims.data()));
    EXPECT_EQ(dims, shape.y);
  }
}

TEST_P(DnnLayers, Bias) {
  for (const bool mixes : {false, true}) {
    Factors factors(GetParam(), mixes);
    for (const auto& [large, small] : {std::pair<Dims, Dims>{{2, 3, 4, 5}, {1, 3, 1, 1}},
                                       {{2, 3, 4, 5}, {2, 3, 4, 5}},
                                       {{2, 3, 4, 5}, {1, 1, 4, 5}},
                                       {{2, 3, 2, 4, 3}, {1, 3, 1, 1, 1}}}) {
      const Tensor bias(GetParam(), small);
      const Tensor dy(GetParam(), large);
      Values spread;
      Values sums(Count(small));
      for (const int place : Collapse(large, small)) {
        sums[place] += dy.values()[spread.size()];
        spread.push_back(bias.values()[place]);
      }
      const Tensor y = factors.Output(large);
      EXPECT_OK(cudnnAddTensor(handle(), factors.alpha(), bias.desc(), bias.data(), factors.beta(),
                               y.desc(), y.data()));
      EXPECT_TRUE(factors.Gave(y, spread));
      if (Count(small) != large[1]) continue;
      const Tensor db = factors.Output(small);
      EXPECT_OK(cudnnConvolutionBackwardBias(handle(), factors.alpha(), dy.desc(), dy.data(),
                                             factors.beta(), db.desc(), db.data()));
      EXPECT_TRUE(factors.Gave(db, sums));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Storages, DnnLayers, testing::ValuesIn(AllStorages()),
                         testing::PrintToStringParamName());

struct BoundCall : LayerCall {
  std::function<cudnnStatus_t(const LayerCall&)> function;

  [[nodiscard]] cudnnStatus_t Run() const { return function(*this); }
};

TEST_F(DnnLayerArguments, AreRefusedWhenMissingOrMismatched) {
  const Dims dims = {2, 3, 4, 4};
  const Tensor x(kPlainFloats, dims);
  const Tensor y(kPlainFloats, dims);
  const Tensor dx(kPlainFloats, dims);
  const Tensor fewer_channels(kPlainFloats, {2, 2, 4, 4});
  const TensorDescriptor unset;
  const ActivationDescriptor activation;
  const PoolingDescriptor pooling;
  Factors factors(kPlainFloats, false);
  const LayerCall call{handle(), factors.alpha(), factors.beta(), x.desc(), y.desc(),
                       x.data(), y.data(),        y.data(),       dx.data()};
  const Layer relu = Activation(activation, CUDNN_ACTIVATION_RELU);
  const Layer softmax = Softmax(CUDNN_SOFTMAX_ACCURATE, CUDNN_SOFTMAX_MODE_CHANNEL, dims);
  const Layer pool = Pooling(pooling, CUDNN_POOLING_MAX, {dims, dims, {3, 3}, {1, 1}, {1, 1}});
  const auto add = [](const LayerCall& c) {
    return cudnnAddTensor(c.handle, c.alpha, c.x_desc, c.x, c.beta, c.y_desc, c.y);
  };
  for (const Layer& layer : {relu, softmax, pool, Layer{{}, add, {}}}) {
    const BoundCall forward{call, layer.forward};
    EXPECT_CHANGE_GIVES(forward, handle = nullptr, kBad);
    EXPECT_CHANGE_GIVES(forward, alpha = nullptr, kBad);
    EXPECT_CHANGE_GIVES(forward, x = nullptr, kBad);
    EXPECT_CHANGE_GIVES(forward, x_desc = nullptr, kBad);
    EXPECT_CHANGE_GIVES(forward, x_desc = unset, kBad);
    EXPECT_CHANGE_GIVES(forward, y_desc = fewer_channels.desc(), kBad);
    if (!layer.backward) continue;
    const BoundCall backward{call, layer.backward};
    EXPECT_CHANGE_GIVES(backward, dx = nullptr, kBad);
    EXPECT_CHANGE_GIVES(backward, x_desc = nullptr, kBad);
  }
  EXPECT_AFTER_GOOD(
      softmax.forward(call),
      Softmax(Unknown<cudnnSoftmaxAlgorithm_t>(), CUDNN_SOFTMAX_MODE_CHANNEL, dims).forward(call),
      kBad);
  EXPECT_AFTER_GOOD(relu.forward(call),
                    Activation(activation, CUDNN_ACTIVATION_IDENTITY).forward(call), kBad);

  const Tensor db(kPlainFloats, {1, 3, 1, 1});
  const auto sum = [&](const Tensor& dy) {
    return cudnnConvolutionBackwardBias(handle(), call.alpha, dy.desc(), dy.data(), call.beta,
                                        db.desc(), db.data());
  };
  EXPECT_AFTER_GOOD(sum(x), sum(fewer_channels), kBad);
}

TEST_F(DnnLayerArguments, MayShareMemoryAndHoldExtremeValues) {
  const ActivationDescriptor desc;
  Factors factors(kPlainFloats, false);
  const auto in_place = [&](const Layer& layer, const Values& values, const Values& expected) {
    const Tensor x(kPlainFloats, {1, 3, 1, 1}, values);
    EXPECT_OK(layer.forward({handle(), factors.alpha(), factors.beta(), x.desc(), x.desc(),
                             x.data(), x.data(), nullptr, nullptr}));
    return factors.Gave(x, expected);
  };
  const Layer relu = Activation(desc, CUDNN_ACTIVATION_RELU);
  EXPECT_TRUE(in_place(relu, {-1, NAN, 2}, {0, NAN, 2}));
  EXPECT_OK(cudnnSetActivationDescriptor(desc, CUDNN_ACTIVATION_RELU, CUDNN_NOT_PROPAGATE_NAN, 0));
  EXPECT_TRUE(in_place(relu, {-1, NAN, 2}, {0, 0, 2}));
  EXPECT_TRUE(in_place(Softmax(CUDNN_SOFTMAX_ACCURATE, CUDNN_SOFTMAX_MODE_CHANNEL, {1, 3, 1, 1}),
                       {1000, -1000, 1000}, {0.5, 0, 0.5}));
}

}  // namespace
}  // namespace gpuwire::conformance
