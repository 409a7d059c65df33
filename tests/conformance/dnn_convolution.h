// What the tests of convolution share: a reference, and one set of arguments for all directions.

#ifndef GPUWIRE_TESTS_CONFORMANCE_DNN_CONVOLUTION_H_
#define GPUWIRE_TESTS_CONFORMANCE_DNN_CONVOLUTION_H_

#include <algorithm>
#include <array>
#include <cstdint>

#include "tests/conformance/dnn_support.h"

namespace gpuwire::conformance::convolution {

// Named by the tensor that is computed.
enum Direction : uint8_t { kY, kX, kW };
inline constexpr std::array kDirections = {kY, kX, kW};

struct Shape {
  Dims x, w, y, padding, strides, dilation;
  int groups = 1;
  cudnnConvolutionMode_t mode = CUDNN_CROSS_CORRELATION;
};

// Adds up every product x * w that belongs to an element of y, or the same products' gradients.
inline Values Reference(Direction direction, const Shape& shape,
                        const std::array<Values, 3>& tensors) {
  Values result(tensors[direction].size());
  const std::vector<Dims> taps = Indices(Dims(shape.w.begin() + 1, shape.w.end()));
  for (const Dims& output : Indices(shape.y)) {
    const int group = output[1] / (shape.w[0] / shape.groups);
    Dims input = output;
    for (int place = output[1] * static_cast<int>(taps.size()); const Dims& tap : taps) {
      input[1] = group * shape.w[1] + tap[0];
      bool inside = true;
      for (size_t i = 0; i < shape.padding.size(); ++i) {
        const int step =
            shape.mode == CUDNN_CONVOLUTION ? shape.w[i + 2] - 1 - tap[i + 1] : tap[i + 1];
        input[i + 2] =
            output[i + 2] * shape.strides[i] + step * shape.dilation[i] - shape.padding[i];
        inside = inside && input[i + 2] >= 0 && input[i + 2] < shape.x[i + 2];
      }
      const std::array at = {Flat(output, shape.y), Flat(input, shape.x), place++};
      const int a = (direction + 1) % 3;
      const int b = (direction + 2) % 3;
      if (inside) result[at[direction]] += tensors[a][at[a]] * tensors[b][at[b]];
    }
  }
  return result;
}

struct Call {
  Direction direction;
  cudnnHandle_t handle;
  cudnnConvolutionDescriptor_t desc;
  cudnnTensorDescriptor_t x_desc;
  cudnnFilterDescriptor_t w_desc;
  cudnnTensorDescriptor_t y_desc;
  const void* alpha;
  const void* beta;
  std::array<void*, 3> data;  // By direction.
  int algorithm = 0;
  bool deterministic = true;
  void* workspace = nullptr;
  size_t workspace_size = 0;

  // The algorithm, as whichever enum a function takes.
  struct Algorithm {
    template <typename Enum>
    operator Enum() const {  // NOLINT(google-explicit-constructor)
      return static_cast<Enum>(number);
    }
    int number;
  };

  // Takes the first algorithm that is offered. One that gives the same bits each time comes first,
  // so that two runs can be compared.
  cudnnStatus_t Choose() {
    if (direction == kY) {
      return ChooseBy<cudnnConvolutionFwdAlgoPerf_t>(cudnnGetConvolutionForwardAlgorithmMaxCount,
                                                     cudnnGetConvolutionForwardAlgorithm_v7, x_desc,
                                                     w_desc, desc, y_desc);
    }
    if (direction == kX) {
      return ChooseBy<cudnnConvolutionBwdDataAlgoPerf_t>(
          cudnnGetConvolutionBackwardDataAlgorithmMaxCount,
          cudnnGetConvolutionBackwardDataAlgorithm_v7, w_desc, y_desc, desc, x_desc);
    }
    return ChooseBy<cudnnConvolutionBwdFilterAlgoPerf_t>(
        cudnnGetConvolutionBackwardFilterAlgorithmMaxCount,
        cudnnGetConvolutionBackwardFilterAlgorithm_v7, x_desc, y_desc, desc, w_desc);
  }

  template <typename Perf>
  cudnnStatus_t ChooseBy(auto max_count, auto list, auto... descriptors) {
    int most = 0;
    int returned = 0;
    EXPECT_OK(max_count(handle, &most));
    std::vector<Perf> offers(std::max(most, 1));
    const cudnnStatus_t status = list(handle, descriptors..., most, &returned, offers.data());
    if (status != CUDNN_STATUS_SUCCESS) return status;
    EXPECT_TRUE(returned > 0 && returned <= most);
    offers.resize(std::max(returned, 1));
    const auto repeats = std::ranges::find_if(offers, [](const Perf& offer) {
      return offer.status == CUDNN_STATUS_SUCCESS && offer.determinism == CUDNN_DETERMINISTIC;
    });
    const Perf& chosen = repeats == offers.end() ? offers[0] : *repeats;
    algorithm = chosen.algo;
    deterministic = repeats != offers.end();
    return chosen.status;
  }

  cudnnStatus_t MeasureWorkspace() {
    const Algorithm chosen{algorithm};
    if (direction == kY) {
      return cudnnGetConvolutionForwardWorkspaceSize(handle, x_desc, w_desc, desc, y_desc, chosen,
                                                     &workspace_size);
    }
    if (direction == kX) {
      return cudnnGetConvolutionBackwardDataWorkspaceSize(handle, w_desc, y_desc, desc, x_desc,
                                                          chosen, &workspace_size);
    }
    return cudnnGetConvolutionBackwardFilterWorkspaceSize(handle, x_desc, y_desc, desc, w_desc,
                                                          chosen, &workspace_size);
  }

  [[nodiscard]] cudnnStatus_t Run() const {
    const Algorithm chosen{algorithm};
    if (direction == kY) {
      return cudnnConvolutionForward(handle, alpha, x_desc, data[kX], w_desc, data[kW], desc,
                                     chosen, workspace, workspace_size, beta, y_desc, data[kY]);
    }
    if (direction == kX) {
      return cudnnConvolutionBackwardData(handle, alpha, w_desc, data[kW], y_desc, data[kY], desc,
                                          chosen, workspace, workspace_size, beta, x_desc,
                                          data[kX]);
    }
    return cudnnConvolutionBackwardFilter(handle, alpha, x_desc, data[kX], y_desc, data[kY], desc,
                                          chosen, workspace, workspace_size, beta, w_desc,
                                          data[kW]);
  }
};

// A convolution's descriptors and random tensors. Only x can have gaps: cuDNN takes none in y for
// most algorithms.
struct Problem {
  Problem(Storage storage, const Shape& shape)
      : packed{storage.doubles, storage.order == Order::kNhwc ? Order::kNhwc : Order::kNchw},
        x(storage, shape.x),
        w(packed, shape.w),
        y(packed, shape.y) {
    const auto rank = static_cast<int>(shape.x.size());
    const auto format = packed.order == Order::kNhwc ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW;
    EXPECT_OK(cudnnSetFilterNdDescriptor(filter, storage.type(), format, rank, shape.w.data()));
    EXPECT_OK(cudnnSetConvolutionNdDescriptor(desc, rank - 2, shape.padding.data(),
                                              shape.strides.data(), shape.dilation.data(),
                                              shape.mode, storage.type()));
    EXPECT_OK(cudnnSetConvolutionGroupCount(desc, shape.groups));
    EXPECT_OK(cudnnSetConvolutionMathType(desc, CUDNN_FMA_MATH));
    Dims dims(rank);
    EXPECT_OK(cudnnGetConvolutionNdForwardOutputDim(desc, x.desc(), filter, rank, dims.data()));
    EXPECT_EQ(dims, shape.y);
  }

  Call Plan(Direction direction, cudnnHandle_t handle, Factors& factors) const {
    return {direction,       handle,         desc,
            x.desc(),        filter,         y.desc(),
            factors.alpha(), factors.beta(), {y.data(), x.data(), w.data()}};
  }

  Storage packed;
  Tensor x, w, y;
  FilterDescriptor filter;
  ConvolutionDescriptor desc;
};

}  // namespace gpuwire::conformance::convolution

#endif  // GPUWIRE_TESTS_CONFORMANCE_DNN_CONVOLUTION_H_
