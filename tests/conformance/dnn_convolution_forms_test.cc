// The searches for an algorithm, convolution with a bias, and other arrangements of its operands.

#include <algorithm>

#include "tests/conformance/dnn_convolution.h"
#include "tests/conformance/dnn_layers.h"
#include "tests/transcripts/recorder.h"

namespace gpuwire::conformance::convolution {
namespace {

using DnnConvolutionForms = DnnTest;

Shape Strided() { return {{2, 4, 8, 8}, {8, 4, 3, 3}, {2, 8, 4, 4}, {1, 1}, {2, 2}, {1, 1}}; }

Values Expected(Direction direction, const Problem& problem) {
  return Reference(direction, Strided(),
                   {problem.y.values(), problem.x.values(), problem.w.values()});
}

// `find` takes the count to ask for and the places for the results. Leaves the winner in `call`.
template <typename Perf>
void Search(Call& call, const std::function<cudnnStatus_t(int, int*, Perf*)>& find) {
  std::vector<Perf> offers(4);
  offers[3].time = 77;
  int count = 0;
  EXPECT_OK(find(3, &count, offers.data()));
  EXPECT_EQ(count, 3);
  EXPECT_OK(offers[0].status);
  EXPECT_TRUE(offers[0].time > 0 && (offers[1].status != 0 || offers[1].time >= offers[0].time));
  EXPECT_TRUE(offers[0].algo != offers[1].algo && offers[3].time == 77);
  call.algorithm = offers[0].algo;
  EXPECT_STATUS(find(0, &count, offers.data()), kBadParam);
  EXPECT_STATUS(find(3, nullptr, offers.data()), kBadParam);
}

void Search(Call& c, bool in_place) {
  if (c.direction == kY) {
    Search<cudnnConvolutionFwdAlgoPerf_t>(c, [&](auto... results) {
      return in_place ? cudnnFindConvolutionForwardAlgorithmEx(
                            c.handle, c.x_desc, c.data[kX], c.w_desc, c.data[kW], c.desc, c.y_desc,
                            c.data[kY], results..., c.workspace, c.workspace_size)
                      : cudnnFindConvolutionForwardAlgorithm(c.handle, c.x_desc, c.w_desc, c.desc,
                                                             c.y_desc, results...);
    });
  } else if (c.direction == kX) {
    Search<cudnnConvolutionBwdDataAlgoPerf_t>(c, [&](auto... results) {
      return in_place ? cudnnFindConvolutionBackwardDataAlgorithmEx(
                            c.handle, c.w_desc, c.data[kW], c.y_desc, c.data[kY], c.desc, c.x_desc,
                            c.data[kX], results..., c.workspace, c.workspace_size)
                      : cudnnFindConvolutionBackwardDataAlgorithm(c.handle, c.w_desc, c.y_desc,
                                                                  c.desc, c.x_desc, results...);
    });
  } else {
    Search<cudnnConvolutionBwdFilterAlgoPerf_t>(c, [&](auto... results) {
      return in_place ? cudnnFindConvolutionBackwardFilterAlgorithmEx(
                            c.handle, c.x_desc, c.data[kX], c.y_desc, c.data[kY], c.desc, c.w_desc,
                            c.data[kW], results..., c.workspace, c.workspace_size)
                      : cudnnFindConvolutionBackwardFilterAlgorithm(c.handle, c.x_desc, c.y_desc,
                                                                    c.desc, c.w_desc, results...);
    });
  }
}

TEST_F(DnnConvolutionForms, SearchesFindAnAlgorithmThatWorks) {
  constexpr size_t kWorkspace = 16 << 20;
  const DeviceMemory workspace(kWorkspace);
  for (const bool in_place : {false, true}) {
    const Storage storage{in_place, Order::kNchw};
    const Problem problem(storage, Strided());
    for (const Direction direction : kDirections) {
      SCOPED_TRACE(int{direction});
      Factors factors(storage, false);
      const Tensor result =
          factors.Output(std::array{Strided().y, Strided().x, Strided().w}[direction]);
      Call call = problem.Plan(direction, handle(), factors);
      call.data[direction] = result.data();
      call.workspace = workspace.data();
      call.workspace_size = kWorkspace;
      Search(call, in_place);
      transcripts::PauseRecording();  // The winner varies.
      EXPECT_OK(call.Run());
      EXPECT_TRUE(factors.Gave(result, Expected(direction, problem), 1e-3));
      transcripts::ResumeRecording();
    }
  }
}

struct FusedCall : Call {
  cudnnTensorDescriptor_t z_desc, bias_desc;
  void *z, *bias;
  cudnnActivationDescriptor_t activation;

  [[nodiscard]] cudnnStatus_t Fuse() const {
    return cudnnConvolutionBiasActivationForward(
        handle, alpha, x_desc, data[kX], w_desc, data[kW], desc, Algorithm{algorithm}, workspace,
        workspace_size, beta, z_desc, z, bias_desc, bias, activation, y_desc, data[kY]);
  }
};

TEST_F(DnnConvolutionForms, AddAResidualABiasAndAnActivation) {
  const ActivationDescriptor activation;
  for (const Storage storage :
       {kPlainFloats, Storage{true, Order::kNchw}, Storage{false, Order::kNhwc}}) {
    const Problem problem(storage, Strided());
    const Tensor bias(storage, {1, 8, 1, 1});
    for (const auto mode : {CUDNN_ACTIVATION_IDENTITY, CUDNN_ACTIVATION_RELU}) {
      const bool rectifies = mode == CUDNN_ACTIVATION_RELU;
      Activation(activation, mode);
      Factors factors(storage, true);
      const Tensor y(storage, Strided().y);
      const Tensor& z = rectifies ? problem.y : y;
      Values expected = Expected(kY, problem);
      for (size_t i = 0; const int channel : Collapse(y.dims(), bias.dims())) {
        const double sum = -1.25 * expected[i] + 0.5 * z.values()[i] + bias.values()[channel];
        expected[i++] = rectifies ? std::max(sum, 0.0) : sum;
      }
      FusedCall call{problem.Plan(kY, handle(), factors),
                     z.desc(),
                     bias.desc(),
                     z.data(),
                     bias.data(),
                     activation};
      call.data[kY] = y.data();
      call.algorithm = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM;
      EXPECT_OK(call.MeasureWorkspace());
      const DeviceMemory workspace(call.workspace_size);
      call.workspace = workspace.data();
      EXPECT_OK(call.Fuse());
      EXPECT_TRUE(y.Holds(expected, 1, 0, 1e-3)) << testing::PrintToString(storage) << mode;

      FusedCall bad = call;
      bad.bias = nullptr;
      EXPECT_AFTER_GOOD(call.Fuse(), bad.Fuse(), kBadParam);
      bad = call;
      bad.z_desc = bias.desc();
      EXPECT_AFTER_GOOD(call.Fuse(), bad.Fuse(), CUDNN_STATUS_NOT_SUPPORTED_SHAPE);
      Activation(activation, CUDNN_ACTIVATION_TANH);
      EXPECT_STATUS(call.Fuse(), kNotSupported);
    }
  }
}

TEST_F(DnnConvolutionForms, UnrolledInputTimesFiltersIsTheConvolution) {
  SKIP_ON_CPU_BACKEND();
  constexpr int kTaps = 4 * 3 * 3, kPositions = 4 * 4, kColumns = 2 * kPositions;
  for (const Storage storage : {kPlainFloats, Storage{true, Order::kWithGaps}}) {
    const Problem problem(storage, Strided());
    const DeviceArray matrix(storage.doubles, Random(size_t{kTaps} * kColumns));
    const auto unroll = [&](void* to) {
      return cudnnIm2Col(handle(), problem.x.desc(), problem.x.data(), problem.filter, problem.desc,
                         to);
    };
    EXPECT_AFTER_GOOD(unroll(matrix.data()), unroll(nullptr), kBadParam);
    const Values unrolled = matrix.Read();
    Values product;
    for (const Dims& at : Indices({2, 8, kPositions})) {
      double& sum = product.emplace_back();
      for (int tap = 0; tap < kTaps; ++tap) {
        sum += problem.w.values()[at[1] * kTaps + tap] *
               unrolled[tap * kColumns + at[0] * kPositions + at[2]];
      }
    }
    EXPECT_TRUE(Near(product, Expected(kY, problem), 1e-12));
  }
}

TEST_F(DnnConvolutionForms, TheReorderTypeIsKept) {
  const ConvolutionDescriptor desc;
  auto type = CUDNN_NO_REORDER;
  EXPECT_AFTER_GOOD(cudnnGetConvolutionReorderType(desc, &type),
                    cudnnGetConvolutionReorderType(nullptr, &type), kBadParam);
  EXPECT_EQ(type, CUDNN_DEFAULT_REORDER);
  EXPECT_AFTER_GOOD(cudnnSetConvolutionReorderType(desc, CUDNN_NO_REORDER),
                    cudnnSetConvolutionReorderType(nullptr, CUDNN_NO_REORDER), kBadParam);
  EXPECT_OK(
      cudnnSetConvolution2dDescriptor(desc, 0, 0, 1, 1, 1, 1, CUDNN_CONVOLUTION, CUDNN_DATA_INT32));
  EXPECT_OK(cudnnGetConvolutionReorderType(desc, &type));
  EXPECT_EQ(type, CUDNN_NO_REORDER);
}

// Four int8 weights move together, so floats stand for them here.
TEST_F(DnnConvolutionForms, ReorderingPermutesFiltersAndBias) {
  SKIP_ON_CPU_BACKEND();
  const FilterDescriptor desc;
  const DeviceArray filters(false, Random(32 * 64 * 3 / 4)),
      new_filters(false, Random(32 * 64 * 3 / 4));
  const DeviceArray bias(false, Random(32)), new_bias(false, Random(32));
  const auto reorder = [&](void* biases) {
    return cudnnReorderFilterAndBias(handle(), desc, CUDNN_DEFAULT_REORDER, filters.data(),
                                     new_filters.data(), 1, biases, new_bias.data());
  };
  EXPECT_OK(
      cudnnSetFilter4dDescriptor(desc, CUDNN_DATA_INT8x32, CUDNN_TENSOR_NCHW_VECT_C, 32, 64, 1, 3));
  EXPECT_AFTER_GOOD(reorder(bias.data()), reorder(nullptr), kBadParam);
  EXPECT_TRUE(new_filters.Read() != filters.initial() &&
              std::ranges::is_permutation(new_filters.Read(), filters.initial()));
  EXPECT_TRUE(new_bias.Read() != bias.initial() &&
              std::ranges::is_permutation(new_bias.Read(), bias.initial()));
  EXPECT_OK(cudnnSetFilter4dDescriptor(desc, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 4, 4, 1, 3));
  EXPECT_STATUS(reorder(bias.data()), kNotSupported);
}

TEST_F(DnnConvolutionForms, AFoldedGradientIsTheStridedOne) {
  SKIP_ON_CPU_BACKEND();
  const FilterDescriptor w_desc;
  const ConvolutionDescriptor desc;
  const TensorDescriptor dy_desc, dx_desc;
  const TransformDescriptor fold_w, pad_dy, fold_dx, unfold_dx;
  const DeviceMemory w(1 << 16), dy(1 << 16), dx(1 << 16);
  for (const bool doubles : {true, false, true}) {
    const Storage storage{doubles, Order::kNchw};
    const Problem p(storage, Strided());
    const auto fold = [&](cudnnTensorFormat_t format) {
      return cudnnGetFoldedConvBackwardDataDescriptors(handle(), p.filter, p.y.desc(), p.desc,
                                                       p.x.desc(), format, w_desc, dy_desc, desc,
                                                       dx_desc, fold_w, pad_dy, fold_dx, unfold_dx);
    };
    EXPECT_AFTER_GOOD(fold(CUDNN_TENSOR_NHWC), fold(CUDNN_TENSOR_NCHW_VECT_C), kNotSupported);
    EXPECT_OK(fold(CUDNN_TENSOR_NCHW));
    Factors f(storage, false);
    EXPECT_OK(cudnnTransformFilter(handle(), fold_w, f.alpha(), p.filter, p.w.data(), f.beta(),
                                   w_desc, w.data()));
    EXPECT_OK(cudnnTransformTensorEx(handle(), pad_dy, f.alpha(), p.y.desc(), p.y.data(), f.beta(),
                                     dy_desc, dy.data()));
    Call call{kX,
              handle(),
              desc,
              dx_desc,
              w_desc,
              dy_desc,
              f.alpha(),
              f.beta(),
              {dy.data(), dx.data(), w.data()},
              CUDNN_CONVOLUTION_BWD_DATA_ALGO_1};
    EXPECT_OK(call.MeasureWorkspace());
    const DeviceMemory workspace(call.workspace_size);
    call.workspace = workspace.data();
    EXPECT_OK(call.Run());
    const Tensor result = f.Output(Strided().x);
    EXPECT_OK(cudnnTransformTensorEx(handle(), unfold_dx, f.alpha(), dx_desc, dx.data(), f.beta(),
                                     result.desc(), result.data()));
    EXPECT_TRUE(f.Gave(result, Expected(kX, p), 1e-2));
  }
}

}  // namespace
}  // namespace gpuwire::conformance::convolution
