#include "tests/conformance/dnn_layers.h"

#include <algorithm>
#include <cmath>

namespace gpuwire::conformance {
namespace {

constexpr double kCoefficient = 0.625;
constexpr double kSwishBeta = 1.5;
constexpr double kLrnAlpha = 1.25, kLrnBeta = 0.75, kLrnK = 0.5;

double Activate(cudnnActivationMode_t mode, double x) {
  switch (mode) {
    case CUDNN_ACTIVATION_SIGMOID:
      return (1 + std::tanh(x / 2)) / 2;
    case CUDNN_ACTIVATION_RELU:
      return std::max(x, 0.0);
    case CUDNN_ACTIVATION_TANH:
      return std::tanh(x);
    case CUDNN_ACTIVATION_CLIPPED_RELU:
      return std::clamp(x, 0.0, kCoefficient);
    case CUDNN_ACTIVATION_ELU:
      return x > 0 ? x : kCoefficient * (std::exp(x) - 1);
    default:
      return x / (1 + std::exp(-kSwishBeta * x));
  }
}

// For each output, the places of the inputs in its window.
std::vector<Dims> Windows(const PoolingShape& shape) {
  std::vector<Dims> windows;
  for (const Dims& output : Indices(shape.y)) {
    Dims& window = windows.emplace_back();
    for (const Dims& input : Indices(shape.x)) {
      bool inside = input[0] == output[0] && input[1] == output[1];
      for (size_t i = 0; i < shape.window.size(); ++i) {
        const int offset = input[i + 2] + shape.padding[i] - output[i + 2] * shape.strides[i];
        inside = inside && offset >= 0 && offset < shape.window[i];
      }
      if (inside) window.push_back(Flat(input, shape.x));
    }
  }
  return windows;
}

}  // namespace

Dims Collapse(const Dims& large, const Dims& small) {
  Dims places;
  for (Dims index : Indices(large)) {
    for (size_t i = 0; i < index.size(); ++i) index[i] %= small[i];
    places.push_back(Flat(index, small));
  }
  return places;
}

Layer Activation(cudnnActivationDescriptor_t desc, cudnnActivationMode_t mode) {
  EXPECT_OK(cudnnSetActivationDescriptor(desc, mode, CUDNN_PROPAGATE_NAN, kCoefficient));
  EXPECT_OK(cudnnSetActivationDescriptorSwishBeta(desc, kSwishBeta));
  return {[=](Values x) {
            for (double& value : x) value = Activate(mode, value);
            return x;
          },
          [=](const LayerCall& c) {
            return cudnnActivationForward(c.handle, desc, c.alpha, c.x_desc, c.x, c.beta, c.y_desc,
                                          c.y);
          },
          [=](const LayerCall& c) {
            return cudnnActivationBackward(c.handle, desc, c.alpha, c.y_desc, c.y, c.y_desc, c.dy,
                                           c.x_desc, c.x, c.beta, c.x_desc, c.dx);
          }};
}

Layer Softmax(cudnnSoftmaxAlgorithm_t algorithm, cudnnSoftmaxMode_t mode, const Dims& dims) {
  Dims groups = dims;
  std::fill(groups.begin() + 1,
            mode == CUDNN_SOFTMAX_MODE_CHANNEL ? groups.begin() + 2 : groups.end(), 1);
  return {[algorithm, group_of = Collapse(dims, groups)](Values x) {
            Values sums(x.size());
            for (size_t i = 0; i < x.size(); ++i) sums[group_of[i]] += std::exp(x[i]);
            for (size_t i = 0; i < x.size(); ++i) {
              x[i] -= std::log(sums[group_of[i]]);
              if (algorithm != CUDNN_SOFTMAX_LOG) x[i] = std::exp(x[i]);
            }
            return x;
          },
          [=](const LayerCall& c) {
            return cudnnSoftmaxForward(c.handle, algorithm, mode, c.alpha, c.x_desc, c.x, c.beta,
                                       c.y_desc, c.y);
          },
          [=](const LayerCall& c) {
            return cudnnSoftmaxBackward(c.handle, algorithm, mode, c.alpha, c.y_desc, c.y, c.y_desc,
                                        c.dy, c.beta, c.x_desc, c.dx);
          }};
}

Layer Pooling(cudnnPoolingDescriptor_t desc, cudnnPoolingMode_t mode, const PoolingShape& shape) {
  EXPECT_OK(cudnnSetPoolingNdDescriptor(desc, mode, CUDNN_NOT_PROPAGATE_NAN,
                                        static_cast<int>(shape.window.size()), shape.window.data(),
                                        shape.padding.data(), shape.strides.data()));
  return {
      [mode, area = Count(shape.window), windows = Windows(shape)](const Values& x) {
        Values y;
        for (const Dims& window : windows) {
          double sum = 0;
          double peak = -HUGE_VAL;
          for (const int place : window) {
            sum += x[place];
            peak = std::max(peak, x[place]);
          }
          const Values by_mode = {peak, sum / area, sum / static_cast<double>(window.size()), peak};
          y.push_back(by_mode[mode]);
        }
        return y;
      },
      [=](const LayerCall& c) {
        return cudnnPoolingForward(c.handle, desc, c.alpha, c.x_desc, c.x, c.beta, c.y_desc, c.y);
      },
      [=](const LayerCall& c) {
        return cudnnPoolingBackward(c.handle, desc, c.alpha, c.y_desc, c.y, c.y_desc, c.dy,
                                    c.x_desc, c.x, c.beta, c.x_desc, c.dx);
      }};
}

Values NormalizeLocally(int width, const Dims& dims, const Values& x, const Values& means) {
  Dims window(dims.size(), means.empty() ? 1 : width);
  window[0] = 1;
  window[1] = means.empty() ? width : 1;
  const std::vector<Dims> steps = Indices(window);
  Values y;
  for (const Dims& centre : Indices(dims)) {
    double squares = 0;
    for (Dims index : steps) {
      bool inside = true;
      for (size_t i = 0; i < dims.size(); ++i) {
        index[i] += centre[i] - (window[i] - 1) / 2;
        inside = inside && index[i] >= 0 && index[i] < dims[i];
      }
      if (inside)
        squares += std::pow(x[Flat(index, dims)] - (means.empty() ? 0 : means[y.size()]), 2);
    }
    y.push_back(x[y.size()] / std::pow(kLrnK + kLrnAlpha * squares / Count(window), kLrnBeta));
  }
  return y;
}

Layer Lrn(cudnnLRNDescriptor_t desc, int width, const Dims& dims) {
  constexpr cudnnLRNMode_t kMode = CUDNN_LRN_CROSS_CHANNEL_DIM1;
  EXPECT_OK(cudnnSetLRNDescriptor(desc, width, kLrnAlpha, kLrnBeta, kLrnK));
  return {[=](const Values& x) { return NormalizeLocally(width, dims, x); },
          [=](const LayerCall& c) {
            return cudnnLRNCrossChannelForward(c.handle, desc, kMode, c.alpha, c.x_desc, c.x,
                                               c.beta, c.y_desc, c.y);
          },
          [=](const LayerCall& c) {
            return cudnnLRNCrossChannelBackward(c.handle, desc, kMode, c.alpha, c.y_desc, c.y,
                                                c.y_desc, c.dy, c.x_desc, c.x, c.beta, c.x_desc,
                                                c.dx);
          }};
}

}  // namespace gpuwire::conformance
