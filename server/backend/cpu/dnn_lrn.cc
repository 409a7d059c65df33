// Local response normalisation, across channels.

#include <algorithm>
#include <cmath>
#include <vector>

#include "server/backend/cpu/dnn.h"

struct cudnnLRNStruct {
  int width = 5;
  double alpha = 1e-4;
  double beta = 0.75;
  double k = 2;
};

namespace gpuwire::cpu::dnn {
namespace {

// The channels of one position. y = x * base ^ -beta.
class Column {
 public:
  Column(const cudnnLRNStruct& settings, const Tensor& x)
      : settings_(settings), x_(x), values_(x.dims[1]), bases_(x.dims[1]) {}

  // Where the columns start.
  [[nodiscard]] Layout Positions() const {
    Layout positions = x_;
    positions.dims[1] = 1;
    return positions;
  }

  void Forward(Blend<double> blend, int64_t x_at, const Tensor& y, int64_t y_at) {
    Load(x_at);
    for (int64_t c = 0; c < x_.dims[1]; ++c) {
      blend.Store(values_[c] * std::pow(bases_[c], -settings_.beta), y, y_at + c * y.strides[1]);
    }
  }

  void Backward(Blend<double> blend, int64_t x_at, const Tensor& dy, int64_t dy_at,
                const Tensor& dx, int64_t dx_at) {
    Load(x_at);
    gradients_.assign(values_.size(), 0);
    for (int64_t c = 0; c < x_.dims[1]; ++c) {
      const double direct =
          dy.Get(dy_at + c * dy.strides[1]) * std::pow(bases_[c], -settings_.beta);
      const double through_base = -2 * settings_.beta * Weight() * direct * values_[c] / bases_[c];
      gradients_[c] += direct;
      for (int64_t j = Begin(c); j < End(c); ++j) gradients_[j] += through_base * values_[j];
    }
    for (int64_t c = 0; c < x_.dims[1]; ++c)
      blend.Store(gradients_[c], dx, dx_at + c * dx.strides[1]);
  }

 private:
  // A window of even width reaches further ahead than behind.
  [[nodiscard]] int64_t Begin(int64_t c) const {
    return std::max<int64_t>(c - (settings_.width - 1) / 2, 0);
  }
  [[nodiscard]] int64_t End(int64_t c) const {
    return std::min<int64_t>(c + settings_.width / 2 + 1, x_.dims[1]);
  }
  [[nodiscard]] double Weight() const { return settings_.alpha / settings_.width; }

  void Load(int64_t start) {
    for (int64_t c = 0; c < x_.dims[1]; ++c) values_[c] = x_.Get(start + c * x_.strides[1]);
    for (int64_t c = 0; c < x_.dims[1]; ++c) {
      double squares = 0;
      for (int64_t j = Begin(c); j < End(c); ++j) squares += values_[j] * values_[j];
      bases_[c] = settings_.k + Weight() * squares;
    }
  }

  const cudnnLRNStruct settings_;
  const Tensor x_;
  std::vector<double> values_;
  std::vector<double> bases_;
  std::vector<double> gradients_;
};

}  // namespace

extern "C" {

cudnnStatus_t cudnnCreateLRNDescriptor(cudnnLRNDescriptor_t* desc) { return Create(desc); }

cudnnStatus_t cudnnDestroyLRNDescriptor(cudnnLRNDescriptor_t desc) { return Destroy(desc); }

cudnnStatus_t cudnnSetLRNDescriptor(cudnnLRNDescriptor_t desc, unsigned width, double alpha,
                                    double beta, double k) {
  return Given({desc}, [&] {
    if (width < CUDNN_LRN_MIN_N || width > CUDNN_LRN_MAX_N)
      return BadParam("the window's width is not 1 to 16");
    if (beta < CUDNN_LRN_MIN_BETA) return BadParam("beta is below CUDNN_LRN_MIN_BETA");
    if (k < CUDNN_LRN_MIN_K) return BadParam("k is below CUDNN_LRN_MIN_K");
    return Answer<cudnnStatus_t>(desc, {static_cast<int>(width), alpha, beta, k});
  });
}

cudnnStatus_t cudnnGetLRNDescriptor(cudnnLRNDescriptor_t desc, unsigned* width, double* alpha,
                                    double* beta, double* k) {
  return Given({desc}, [&] {
    if (width != nullptr) *width = desc->width;
    if (alpha != nullptr) *alpha = desc->alpha;
    if (beta != nullptr) *beta = desc->beta;
    if (k != nullptr) *k = desc->k;
    return CUDNN_STATUS_SUCCESS;
  });
}

// There is one mode, and cuDNN does not look at it.
cudnnStatus_t cudnnLRNCrossChannelForward(cudnnHandle_t handle, cudnnLRNDescriptor_t desc,
                                          cudnnLRNMode_t /*mode*/, const void* alpha,
                                          cudnnTensorDescriptor_t x_desc, const void* x_data,
                                          const void* beta, cudnnTensorDescriptor_t y_desc,
                                          void* y_data) {
  return Given({handle, desc, alpha, x_desc, beta, y_desc}, [&] {
    const Tensor x{*x_desc, x_data};
    const Tensor y{*y_desc, y_data};
    GPUWIRE_CPU_TRY(CheckRank(x.rank, 3, CUDNN_DIM_MAX));
    GPUWIRE_CPU_TRY(CheckAlike({x, y}));
    return Launch(*handle, {x, y}, [=, settings = *desc, blend = ReadBlend(y, alpha, beta)] {
      Column column(settings, x);
      const auto forward = [&](int64_t x_at, int64_t y_at) {
        column.Forward(blend, x_at, y, y_at);
      };
      ForEachElement(forward, column.Positions(), y);
    });
  });
}

cudnnStatus_t cudnnLRNCrossChannelBackward(cudnnHandle_t handle, cudnnLRNDescriptor_t desc,
                                           cudnnLRNMode_t /*mode*/, const void* alpha,
                                           cudnnTensorDescriptor_t /*y_desc*/, const void* /*y*/,
                                           cudnnTensorDescriptor_t dy_desc, const void* dy_data,
                                           cudnnTensorDescriptor_t x_desc, const void* x_data,
                                           const void* beta, cudnnTensorDescriptor_t dx_desc,
                                           void* dx_data) {
  return Given({handle, desc, alpha, dy_desc, x_desc, beta, dx_desc}, [&] {
    const Tensor x{*x_desc, x_data};
    const Tensor dy{*dy_desc, dy_data};
    const Tensor dx{*dx_desc, dx_data};
    GPUWIRE_CPU_TRY(CheckRank(x.rank, 3, CUDNN_DIM_MAX));
    if (dy.rank != x.rank || dx.rank != x.rank) return NotSupported("the tensors differ in rank");
    GPUWIRE_CPU_TRY(CheckAlike({x, dy, dx}, CUDNN_STATUS_NOT_SUPPORTED));
    return Launch(*handle, {x, dy, dx}, [=, settings = *desc, blend = ReadBlend(dx, alpha, beta)] {
      Column column(settings, x);
      const auto backward = [&](int64_t x_at, int64_t dy_at, int64_t dx_at) {
        column.Backward(blend, x_at, dy, dy_at, dx, dx_at);
      };
      ForEachElement(backward, column.Positions(), dy, dx);
    });
  });
}

}  // extern "C"

}  // namespace gpuwire::cpu::dnn
