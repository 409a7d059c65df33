#include "server/backend/cpu/batch_norm.h"

#include <algorithm>
#include <cmath>

#include "server/backend/cpu/bit_mask.h"

namespace gpuwire::cpu::dnn {
namespace {

struct Statistics {
  double mean;
  double variance;
};

// Of the part of x that begins at `start`.
Statistics Measure(const Tensor& x, const Layout& part, int64_t start) {
  const auto count = static_cast<double>(Count(part.rank, part.dims));
  double sum = 0;
  ForEachElement([&](int64_t at) { sum += x.Get(start + at); }, part);
  const double mean = sum / count;
  double squares = 0;
  const auto add = [&](int64_t at) {
    const double distance = x.Get(start + at) - mean;
    squares += distance * distance;
  };
  ForEachElement(add, part);
  return {mean, squares / count};
}

void StoreIfWanted(Blend<double> blend, double value, const Tensor& output, int64_t at) {
  if (output.address != nullptr) blend.Store(value, output, at);
}

}  // namespace

void Normalize(const BatchNorm& norm, bool trains, const Running& running, const Tensor& z,
               Blend<double> blend, const Tensor& y) {
  const Layout part = PartFor(norm.scale, norm.x);
  const auto count = static_cast<double>(Count(part.rank, part.dims));
  const bool adds = norm.ops == CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION;
  BitMask positive(norm.reserve);
  const auto feature = [&](int64_t at, int64_t x_start, int64_t z_start, int64_t y_start) {
    const Statistics found = trains ? Measure(norm.x, part, x_start)
                                    : Statistics{running.mean.Get(at), running.variance.Get(at)};
    const double inverse = 1 / std::sqrt(found.variance + norm.epsilon);
    const double slope = norm.scale.Get(at) * inverse;
    const double bias = norm.bias.Get(at);
    const auto element = [&](int64_t x_at, int64_t z_at, int64_t y_at) {
      double value = slope * (norm.x.Get(x_start + x_at) - found.mean) + bias;
      if (adds) {
        value += z.Get(z_start + z_at);
        positive.Write(value > 0);
      }
      blend.Store(norm.ops != CUDNN_BATCHNORM_OPS_BN && value < 0 ? 0 : value, y, y_start + y_at);
    };
    ForEachElement(element, part, z, y);
    if (!trains) return;
    const Blend<double> update{running.weight, 1 - running.weight};
    StoreIfWanted(update, found.mean, running.mean, at);
    StoreIfWanted(update, found.variance * count / std::max(count - 1, 1.0), running.variance, at);
    StoreIfWanted({1, 0}, found.mean, norm.saved_mean, at);
    StoreIfWanted({1, 0}, inverse, norm.saved_inverse, at);
  };
  ForEachElement(feature, norm.scale, norm.x, z, y);
}

void Differentiate(const BatchNorm& norm, const NormGradients& gradients) {
  const Layout part = PartFor(norm.scale, norm.x);
  const auto count = static_cast<double>(Count(part.rank, part.dims));
  const bool adds = norm.ops == CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION;
  const bool saved = norm.saved_mean.address != nullptr;
  BitMask positive(norm.reserve);
  const auto feature = [&](int64_t at, int64_t x_start, int64_t dy_start, int64_t dz_start,
                           int64_t dx_start) {
    const Statistics found =
        saved ? Statistics{norm.saved_mean.Get(at), 0} : Measure(norm.x, part, x_start);
    const double inverse =
        saved ? norm.saved_inverse.Get(at) : 1 / std::sqrt(found.variance + norm.epsilon);
    const double scale = norm.scale.Get(at);
    const auto normalized = [&](int64_t x_at) {
      return (norm.x.Get(x_start + x_at) - found.mean) * inverse;
    };
    // The gradient in front of the activation.
    const auto gradient = [&](int64_t x_at, int64_t dy_at) {
      const bool passes = adds ? positive.Read()
                               : norm.ops == CUDNN_BATCHNORM_OPS_BN ||
                                     scale * normalized(x_at) + norm.bias.Get(at) > 0;
      return passes ? gradients.dy.Get(dy_start + dy_at) : 0;
    };
    double d_bias = 0;
    double d_scale = 0;
    const auto add = [&](int64_t x_at, int64_t dy_at) {
      const double value = gradient(x_at, dy_at);
      d_bias += value;
      d_scale += value * normalized(x_at);
    };
    const auto spread = [&](int64_t x_at, int64_t dy_at, int64_t dz_at, int64_t dx_at) {
      const double value = gradient(x_at, dy_at);
      const double centred = value - (d_bias + normalized(x_at) * d_scale) / count;
      if (adds) gradients.dz.Set(dz_start + dz_at, value);
      gradients.data_blend.Store(scale * inverse * centred, gradients.dx, dx_start + dx_at);
    };
    const BitMask first_bit = positive;
    ForEachElement(add, part, gradients.dy);
    positive = first_bit;
    ForEachElement(spread, part, gradients.dy, gradients.dz, gradients.dx);
    gradients.parameter_blend.Store(d_scale, gradients.d_scale, at);
    gradients.parameter_blend.Store(d_bias, gradients.d_bias, at);
  };
  ForEachElement(feature, norm.scale, norm.x, gradients.dy, gradients.dz, gradients.dx);
}

}  // namespace gpuwire::cpu::dnn
