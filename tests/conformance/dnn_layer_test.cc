// Bias, activation, softmax, pooling and local normalisation. Gradients are checked against
// finite differences.

#include <cmath>
#include <utility>

#include "tests/conformance/dnn_layers.h"

namespace gpuwire::conformance {
namespace {

using DnnLayers = StorageTest;
using DnnLayerArguments = DnnTest;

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

TEST_P(DnnLayers, Lrn) {
  const LrnDescriptor desc;
  for (const int width : {1, 3, 4, 9}) {
    SCOPED_TRACE(width);
    for (const Dims& dims : {Dims{2, 6, 2, 2}, Dims{1, 5, 2, 1, 2}}) {
      if (dims.size() == 5 && GetParam().order != Order::kNchw) continue;  // cuDNN refuses these.
      CheckLayer(handle(), GetParam(), Lrn(desc, width, dims), dims, dims);
    }
  }
}

TEST_P(DnnLayers, DivisiveNormalization) {
  SKIP_ON_CPU_BACKEND();
  constexpr cudnnDivNormMode_t kMode = CUDNN_DIVNORM_PRECOMPUTED_MEANS;
  const LrnDescriptor desc;
  for (const Dims& dims : {Dims{2, 2, 4, 5}, Dims{1, 2, 2, 3, 3}}) {
    Lrn(desc, 3, dims);
    Factors factors(GetParam(), dims.size() == 4);
    const Tensor x(GetParam(), dims), means(GetParam(), dims), dy(GetParam(), dims);
    const Tensor temp(GetParam(), dims), temp2(GetParam(), dims);
    const Tensor y = factors.Output(dims), dx = factors.Output(dims),
                 d_means = factors.Output(dims);
    const auto forward = [&](void* scratch) {
      return cudnnDivisiveNormalizationForward(handle(), desc, kMode, factors.alpha(), x.desc(),
                                               x.data(), means.data(), temp.data(), scratch,
                                               factors.beta(), y.desc(), y.data());
    };
    const auto backward = [&](void* scratch) {
      return cudnnDivisiveNormalizationBackward(
          handle(), desc, kMode, factors.alpha(), x.desc(), x.data(), means.data(), dy.data(),
          temp.data(), scratch, factors.beta(), dx.desc(), dx.data(), d_means.data());
    };
    EXPECT_OK(forward(temp2.data()));
    EXPECT_STATUS(forward(nullptr), kBadParam);
    EXPECT_OK(backward(temp2.data()));
    EXPECT_STATUS(backward(nullptr), kBadParam);
    const auto of_x = [&](const Values& v) { return NormalizeLocally(3, dims, v, means.values()); };
    const auto of_means = [&](const Values& v) { return NormalizeLocally(3, dims, x.values(), v); };
    EXPECT_TRUE(factors.Gave(y, of_x(x.values())));
    EXPECT_TRUE(factors.Gave(dx, NumericGradient(of_x, x.values(), dy.values())));
    EXPECT_TRUE(factors.Gave(d_means, NumericGradient(of_means, means.values(), dy.values())));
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
    EXPECT_CHANGE_GIVES(forward, handle = nullptr, kBadParam);
    EXPECT_CHANGE_GIVES(forward, alpha = nullptr, kBadParam);
    EXPECT_CHANGE_GIVES(forward, x = nullptr, kBadParam);
    EXPECT_CHANGE_GIVES(forward, x_desc = nullptr, kBadParam);
    EXPECT_CHANGE_GIVES(forward, x_desc = unset, kBadParam);
    EXPECT_CHANGE_GIVES(forward, y_desc = fewer_channels.desc(), kBadParam);
    if (!layer.backward) continue;
    const BoundCall backward{call, layer.backward};
    EXPECT_CHANGE_GIVES(backward, dx = nullptr, kBadParam);
    EXPECT_CHANGE_GIVES(backward, x_desc = nullptr, kBadParam);
  }
  EXPECT_AFTER_GOOD(
      softmax.forward(call),
      Softmax(Unknown<cudnnSoftmaxAlgorithm_t>(), CUDNN_SOFTMAX_MODE_CHANNEL, dims).forward(call),
      kBadParam);
  EXPECT_AFTER_GOOD(relu.forward(call),
                    Activation(activation, CUDNN_ACTIVATION_IDENTITY).forward(call), kBadParam);

  const Tensor db(kPlainFloats, {1, 3, 1, 1});
  const auto sum = [&](const Tensor& dy) {
    return cudnnConvolutionBackwardBias(handle(), call.alpha, dy.desc(), dy.data(), call.beta,
                                        db.desc(), db.data());
  };
  EXPECT_AFTER_GOOD(sum(x), sum(fewer_channels), kBadParam);
}

TEST_F(DnnLayerArguments, OfLrnAreChecked) {
  const Tensor x(kPlainFloats, {2, 3, 4, 4});
  const Tensor y(kPlainFloats, x.dims());
  const Tensor fewer_channels(kPlainFloats, {2, 2, 4, 4});
  const LrnDescriptor desc;
  EXPECT_AFTER_GOOD(cudnnSetLRNDescriptor(desc, 16, 1, 1, 1),
                    cudnnSetLRNDescriptor(desc, 17, 1, 1, 1), kBadParam);
  EXPECT_AFTER_GOOD(cudnnSetLRNDescriptor(desc, 3, 1, 1, 1),
                    cudnnSetLRNDescriptor(desc, 3, 1, 1, 0), kBadParam);
  EXPECT_OK(cudnnSetLRNDescriptor(desc, 7, 0.25, 0.5, 3));
  unsigned width = 0;
  Values settings(3);
  EXPECT_OK(cudnnGetLRNDescriptor(desc, &width, nullptr, nullptr, nullptr));
  EXPECT_OK(cudnnGetLRNDescriptor(desc, nullptr, settings.data(), &settings[1], &settings[2]));
  EXPECT_STATUS(cudnnGetLRNDescriptor(nullptr, &width, nullptr, nullptr, nullptr), kBadParam);
  EXPECT_EQ(width, 7U);
  EXPECT_TRUE(Near(settings, {0.25, 0.5, 3}, 0));

  Factors factors(kPlainFloats, false);
  const LayerCall call{handle(), factors.alpha(), factors.beta(), x.desc(), y.desc(),
                       x.data(), y.data(),        x.data(),       y.data()};
  const Layer lrn = Lrn(desc, 3, x.dims());
  const BoundCall forward{call, lrn.forward};
  const BoundCall backward{call, lrn.backward};
  EXPECT_CHANGE_GIVES(forward, x = nullptr, kBadParam);
  EXPECT_CHANGE_GIVES(forward, y_desc = fewer_channels.desc(), kBadParam);
  EXPECT_CHANGE_GIVES(backward, dy = nullptr, kBadParam);
  EXPECT_CHANGE_GIVES(backward, y_desc = fewer_channels.desc(), kNotSupported);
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
