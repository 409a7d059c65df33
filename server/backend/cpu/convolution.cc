#include "server/backend/cpu/convolution.h"

#include <algorithm>
#include <vector>

#include "server/backend/cpu/openblas.h"
#include "server/backend/cpu/volume.h"

namespace gpuwire::cpu::dnn {
namespace {

// A tile aims to keep its matrices in the cache, and yet be tall enough for a quick product.
constexpr int kTileElements = 1 << 17;
constexpr int kMaxTilePositions = 1024;

// Works through a convolution a tile at a time: some output positions, of one or more images, and
// one group. Within a tile, in column-major matrices,
//   outputs (positions x filters) = patches (positions x taps) * weights (taps x filters),
// where a tap is one weight of a filter, and the taps are in the filter's own order.
template <typename T>
class Tiler {
 public:
  explicit Tiler(const Convolution& convolution)
      : settings_(convolution.settings),
        x_(convolution.x),
        w_(convolution.w),
        y_(convolution.y),
        taps_(w_.strides[0]),
        filters_(w_.dims[0] / settings_.groups),
        capacity_(std::clamp(kTileElements / std::max(taps_, filters_), 1, kMaxTilePositions)),
        patches_(static_cast<size_t>(capacity_) * taps_),
        outputs_(static_cast<size_t>(capacity_) * filters_) {}

  void Forward(Blend<T> blend) {
    ForEachTile([&] {
      GatherPatches();
      openblas::Gemm<T>(CblasNoTrans, CblasNoTrans, Rows(), filters_, taps_, 1, patches_.data(),
                        Rows(), Weights(), taps_, 0, outputs_.data(), Rows());
      ForEachOutput([&](T& in_tile, T& in_tensor) { blend.Store(in_tile, in_tensor); });
    });
  }

  void BackwardData(Blend<T> blend) {
    blend.ApplyBeta(x_);
    ForEachTile([&] {
      GatherOutputs();
      openblas::Gemm<T>(CblasNoTrans, CblasTrans, Rows(), taps_, filters_, blend.alpha,
                        outputs_.data(), Rows(), Weights(), taps_, 0, patches_.data(), Rows());
      ForEachPatchElement([](T& in_tile, T* in_tensor) {
        if (in_tensor != nullptr) *in_tensor += in_tile;
      });
    });
  }

  void BackwardFilter(Blend<T> blend) {
    blend.ApplyBeta(w_);
    ForEachTile([&] {
      GatherPatches();
      GatherOutputs();
      openblas::Gemm<T>(CblasTrans, CblasNoTrans, taps_, filters_, Rows(), blend.alpha,
                        patches_.data(), Rows(), outputs_.data(), Rows(), 1, Weights(), taps_);
    });
  }

 private:
  struct Position {
    int64_t x_image;  // Where the image starts in x.
    Triple corner;    // The patch's first point, which may lie in the padding.
    int64_t y_at;     // The position in y's first channel.
  };

  [[nodiscard]] int Rows() const { return static_cast<int>(positions_.size()); }

  [[nodiscard]] T* Weights() const { return w_.data<T>() + group_ * filters_ * taps_; }

  template <typename Compute>
  void ForEachTile(const Compute& compute) {
    const Triple padding = ToTriple(settings_.rank, settings_.padding.data(), 0);
    const Triple strides = ToTriple(settings_.rank, settings_.strides.data(), 1);
    const Volume output(y_);
    const auto finish_tile = [&] {
      for (group_ = 0; group_ < settings_.groups; ++group_) compute();
      positions_.clear();
    };
    for (int64_t image = 0; image < y_.dims[0]; ++image) {
      ForEachPoint({}, output.size, [&](const Triple& point) {
        if (Rows() == capacity_) finish_tile();
        Triple corner{};
        for (int i = 0; i < 3; ++i) corner[i] = point[i] * strides[i] - padding[i];
        positions_.push_back(
            {image * x_.strides[0], corner, image * y_.strides[0] + Dot(point, output.strides)});
      });
    }
    finish_tile();
  }

  // Finds, for each position, the offset in x's first channel that a point of the filter meets.
  void LocateInputs(const Triple& filter_point) {
    const Triple dilation = ToTriple(settings_.rank, settings_.dilation.data(), 1);
    const Volume input(x_);
    const Volume filter(w_);
    const bool flipped = settings_.mode == CUDNN_CONVOLUTION;
    Triple shift{};
    for (int i = 0; i < 3; ++i) {
      shift[i] = (flipped ? filter.size[i] - 1 - filter_point[i] : filter_point[i]) * dilation[i];
    }
    input_at_.clear();
    for (const Position& position : positions_) {
      Triple point{};
      bool inside = true;
      for (int i = 0; i < 3; ++i) {
        point[i] = position.corner[i] + shift[i];
        inside &= point[i] >= 0 && point[i] < input.size[i];
      }
      input_at_.push_back(inside ? position.x_image + Dot(point, input.strides) : kInPadding);
    }
  }

  // Calls visit(element of the patches, its element of x or null in the padding).
  template <typename Visit>
  void ForEachPatchElement(const Visit& visit) {
    const Volume filter(w_);
    ForEachPoint({}, filter.size, [&](const Triple& point) {
      LocateInputs(point);
      for (int64_t channel = 0; channel < w_.dims[1]; ++channel) {
        T* const plane = x_.data<T>() + (group_ * w_.dims[1] + channel) * x_.strides[1];
        T* cell = &patches_[(channel * w_.strides[1] + Dot(point, filter.strides)) * Rows()];
        for (const int64_t at : input_at_) visit(*cell++, at == kInPadding ? nullptr : plane + at);
      }
    });
  }

  // Calls visit(element of the outputs, its element of y).
  template <typename Visit>
  void ForEachOutput(const Visit& visit) {
    T* cell = outputs_.data();
    for (int64_t filter = 0; filter < filters_; ++filter) {
      T* const plane = y_.data<T>() + (group_ * filters_ + filter) * y_.strides[1];
      for (const Position& position : positions_) visit(*cell++, plane[position.y_at]);
    }
  }

  void GatherPatches() {
    ForEachPatchElement(
        [](T& in_tile, const T* in_tensor) { in_tile = in_tensor == nullptr ? 0 : *in_tensor; });
  }

  void GatherOutputs() {
    ForEachOutput([](T& in_tile, const T& in_tensor) { in_tile = in_tensor; });
  }

  static constexpr int64_t kInPadding = -1;

  const cudnnConvolutionStruct settings_;
  const Tensor x_;
  const Tensor w_;
  const Tensor y_;
  const int taps_;
  const int filters_;  // In one group.
  const int capacity_;
  std::vector<T> patches_;
  std::vector<T> outputs_;
  std::vector<Position> positions_;
  std::vector<int64_t> input_at_;
  int64_t group_ = 0;
};

}  // namespace

template <typename T>
void Convolve(Direction direction, const Convolution& convolution, Blend<T> blend) {
  Tiler<T> tiler(convolution);
  switch (direction) {
    case Direction::kForward:
      return tiler.Forward(blend);
    case Direction::kBackwardData:
      return tiler.BackwardData(blend);
    case Direction::kBackwardFilter:
      return tiler.BackwardFilter(blend);
  }
}

template void Convolve(Direction, const Convolution&, Blend<float>);
template void Convolve(Direction, const Convolution&, Blend<double>);

}  // namespace gpuwire::cpu::dnn
