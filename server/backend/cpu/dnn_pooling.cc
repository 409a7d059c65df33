// cuDNN's pooling. As in cuDNN, the output may have any size: windows that overhang are cut.

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "server/backend/cpu/dnn.h"
#include "server/backend/cpu/volume.h"

namespace gpuwire::cpu::dnn {
namespace {

// The part of one image and channel that one output element stands for.
struct Window {
  int64_t image;
  int64_t channel;
  Triple begin;
  Triple end;
  int64_t output_at;
  double divisor;  // Of an average.
};

bool TakesMaximum(const cudnnPoolingStruct& pooling) {
  return pooling.mode == CUDNN_POOLING_MAX || pooling.mode == CUDNN_POOLING_MAX_DETERMINISTIC;
}

int64_t PlaneStart(const Layout& tensor, const Window& window) {
  return window.image * tensor.strides[0] + window.channel * tensor.strides[1];
}

template <typename Visit>
void ForEachWindow(const cudnnPoolingStruct& pooling, const Layout& x, const Layout& y,
                   const Visit& visit) {
  const Triple extent = ToTriple(pooling.rank, pooling.window.data(), 1);
  const Triple padding = ToTriple(pooling.rank, pooling.padding.data(), 0);
  const Triple strides = ToTriple(pooling.rank, pooling.strides.data(), 1);
  const bool counts_padding = pooling.mode == CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING;
  const Volume input(x);
  const Volume output(y);
  Window window{};
  const auto place_and_visit = [&](const Triple& point) {
    window.divisor = 1;
    for (int i = 0; i < 3; ++i) {
      const int64_t first = point[i] * strides[i] - padding[i];
      window.begin[i] = std::max<int64_t>(first, 0);
      window.end[i] = std::min(first + extent[i], input.size[i]);
      const int64_t counted = counts_padding
                                  ? std::min(extent[i], input.size[i] + padding[i] - first)
                                  : window.end[i] - window.begin[i];
      window.divisor *= static_cast<double>(std::max<int64_t>(counted, 0));
    }
    window.output_at = PlaneStart(y, window) + Dot(point, output.strides);
    visit(window);
  };
  for (window.image = 0; window.image < y.dims[0]; ++window.image) {
    for (window.channel = 0; window.channel < y.dims[1]; ++window.channel) {
      ForEachPoint({}, output.size, place_and_visit);
    }
  }
}

template <typename T>
struct Maximum {
  T value = std::numeric_limits<T>::lowest();
  std::optional<Triple> point;  // The first of equals; none if no element counts.
};

template <typename T>
Maximum<T> FindMaximum(const cudnnPoolingStruct& pooling, const Tensor& x, const Window& window) {
  const T* const plane = x.data<T>() + PlaneStart(x, window);
  const Volume input(x);
  Maximum<T> best;
  ForEachPoint(window.begin, window.end, [&](const Triple& point) {
    const T value = plane[Dot(point, input.strides)];
    if (std::isnan(value)) {
      if (pooling.nan == CUDNN_PROPAGATE_NAN && !std::isnan(best.value)) best = {value, point};
    } else if (value > best.value || !best.point) {
      best = {std::max(value, best.value), point};
    }
  });
  return best;
}

template <typename T>
T Average(const Tensor& x, const Window& window) {
  const T* const plane = x.data<T>() + PlaneStart(x, window);
  const Volume input(x);
  double sum = 0;
  ForEachPoint(window.begin, window.end,
               [&](const Triple& point) { sum += plane[Dot(point, input.strides)]; });
  return static_cast<T>(sum / window.divisor);
}

template <typename T>
void Forward(Blend<T> blend, const cudnnPoolingStruct& pooling, const Tensor& x, const Tensor& y) {
  ForEachWindow(pooling, x, y, [&](const Window& window) {
    blend.Store(
        TakesMaximum(pooling) ? FindMaximum<T>(pooling, x, window).value : Average<T>(x, window),
        y.data<T>()[window.output_at]);
  });
}

template <typename T>
void Backward(Blend<T> blend, const cudnnPoolingStruct& pooling, const Tensor& x, const Tensor& dy,
              const Tensor& dx) {
  blend.ApplyBeta(dx);
  const Volume output(dx);
  ForEachWindow(pooling, dx, dy, [&](const Window& window) {
    T* const plane = dx.data<T>() + PlaneStart(dx, window);
    const T gradient = blend.alpha * dy.data<T>()[window.output_at];
    if (!TakesMaximum(pooling)) {
      const auto share = static_cast<T>(gradient / window.divisor);
      ForEachPoint(window.begin, window.end,
                   [&](const Triple& point) { plane[Dot(point, output.strides)] += share; });
    } else if (const auto point = FindMaximum<T>(pooling, x, window).point) {
      plane[Dot(*point, output.strides)] += gradient;
    }
  });
}

cudnnStatus_t CheckShapes(const cudnnPoolingStruct& pooling, const Layout& x, const Layout& y) {
  if (pooling.rank == 0 || x.rank != pooling.rank + 2 || y.rank != x.rank) {
    return BadParam("a descriptor is unset, or they differ in their number of dimensions");
  }
  if (x.dims[0] != y.dims[0] || x.dims[1] != y.dims[1]) {
    return BadParam("the input and the output differ in images or channels");
  }
  if (pooling.rank != 2 && pooling.rank != 3) return NotSupported("pooling is 2-D or 3-D only");
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace

extern "C" {

cudnnStatus_t cudnnPoolingForward(cudnnHandle_t handle, cudnnPoolingDescriptor_t desc,
                                  const void* alpha, cudnnTensorDescriptor_t x_desc,
                                  const void* x_data, const void* beta,
                                  cudnnTensorDescriptor_t y_desc, void* y_data) {
  return Given({handle, desc, alpha, x_desc, beta, y_desc}, [&] {
    const cudnnPoolingStruct pooling = *desc;
    const Tensor x{*x_desc, x_data};
    const Tensor y{*y_desc, y_data};
    GPUWIRE_CPU_TRY(CheckShapes(pooling, x, y));
    return Launch(*handle, alpha, beta, {x, y}, [=](auto blend) { Forward(blend, pooling, x, y); });
  });
}

cudnnStatus_t cudnnPoolingBackward(cudnnHandle_t handle, cudnnPoolingDescriptor_t desc,
                                   const void* alpha, cudnnTensorDescriptor_t y_desc,
                                   const void* y_data, cudnnTensorDescriptor_t dy_desc,
                                   const void* dy_data, cudnnTensorDescriptor_t x_desc,
                                   const void* x_data, const void* beta,
                                   cudnnTensorDescriptor_t dx_desc, void* dx_data) {
  return Given({handle, desc, alpha, dy_desc, beta, dx_desc}, [&] {
    const cudnnPoolingStruct pooling = *desc;
    const Tensor dy{*dy_desc, dy_data};
    const Tensor dx{*dx_desc, dx_data};
    GPUWIRE_CPU_TRY(CheckShapes(pooling, dx, dy));
    Tensor x = dx;  // Averages need neither x nor y.
    if (TakesMaximum(pooling)) {
      if (x_desc == nullptr || y_desc == nullptr || y_data == nullptr) {
        return BadParam("max pooling needs x, y and their descriptors");
      }
      x = {*x_desc, x_data};
      GPUWIRE_CPU_TRY(CheckAlike({x, dx}));
      GPUWIRE_CPU_TRY(CheckAlike({{*y_desc, y_data}, dy}));
    }
    return Launch(*handle, alpha, beta, {x, dy, dx},
                  [=](auto blend) { Backward(blend, pooling, x, dy, dx); });
  });
}

}  // extern "C"

}  // namespace gpuwire::cpu::dnn
