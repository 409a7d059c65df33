// Convolution in its three directions, with the queries that choose an algorithm.

#include "tests/conformance/dnn_convolution.h"

#include <array>

#include "tests/transcripts/recorder.h"

namespace gpuwire::conformance::convolution {
namespace {

using DnnConvolutions = StorageTest;
using DnnConvolutionArguments = DnnTest;

void Check(cudnnHandle_t handle, Storage storage, const Shape& shape) {
  const Problem problem(storage, shape);
  for (const Direction direction : kDirections) {
    if (direction == kW && storage.order == Order::kWithGaps) continue;  // cuDNN has no algorithm.
    const Values expected =
        Reference(direction, shape, {problem.y.values(), problem.x.values(), problem.w.values()});
    for (const bool mixes : {false, true}) {
      SCOPED_TRACE(testing::Message() << "direction " << int{direction} << ", mixes " << mixes);
      Factors factors(direction == kX ? storage : problem.packed, mixes);
      const Tensor result = factors.Output(std::array{shape.y, shape.x, shape.w}[direction]);
      Call call = problem.Plan(direction, handle, factors);
      EXPECT_OK(call.Choose());
      EXPECT_OK(call.MeasureWorkspace());
      const DeviceMemory workspace(call.workspace_size);
      call.workspace = workspace.data();
      call.data[direction] = result.data();
      EXPECT_OK(call.Run());
      // Where cuDNN says that its own bits vary, the transcript has none.
      if (!call.deterministic) transcripts::PauseRecording();
      EXPECT_TRUE(factors.Gave(result, expected, 1e-3)) << "algorithm " << call.algorithm;
      if (!call.deterministic) transcripts::ResumeRecording();
    }
  }
}

TEST_P(DnnConvolutions, OverManyImages) {
  Check(handle(), GetParam(),
        {{9, 2, 11, 13}, {3, 2, 3, 3}, {9, 3, 11, 13}, {1, 1}, {1, 1}, {1, 1}});
}

TEST_P(DnnConvolutions, WithStridesAndDilation) {
  Check(handle(), GetParam(), {{2, 3, 9, 8}, {4, 3, 3, 2}, {2, 4, 6, 5}, {2, 0}, {2, 1}, {1, 3}});
}

TEST_P(DnnConvolutions, WithAFlippedFilter) {
  Check(handle(), GetParam(),
        {{2, 3, 6, 7}, {4, 3, 2, 3}, {2, 4, 5, 4}, {0, 1}, {1, 2}, {1, 1}, 1, CUDNN_CONVOLUTION});
}

TEST_P(DnnConvolutions, InGroups) {
  Check(handle(), GetParam(),
        {{2, 4, 5, 6}, {6, 2, 3, 2}, {2, 6, 5, 5}, {1, 0}, {1, 1}, {1, 1}, 2});
  Check(handle(), GetParam(),
        {{2, 4, 5, 6}, {4, 1, 3, 3}, {2, 4, 3, 4}, {0, 0}, {1, 1}, {1, 1}, 4});
}

TEST_P(DnnConvolutions, InThreeDimensions) {
  Check(handle(), GetParam(),
        {{2, 2, 4, 5, 6}, {3, 2, 2, 3, 2}, {2, 3, 5, 2, 5}, {1, 0, 0}, {1, 2, 1}, {1, 1, 1}});
}

// cuDNN has hardly an algorithm for doubles in NHWC.
INSTANTIATE_TEST_SUITE_P(Storages, DnnConvolutions,
                         testing::Values(kPlainFloats, Storage{true, Order::kNchw},
                                         Storage{false, Order::kNhwc},
                                         Storage{false, Order::kWithGaps},
                                         Storage{true, Order::kWithGaps}),
                         testing::PrintToStringParamName());

TEST_F(DnnConvolutionArguments, AreRefusedWhenMissingOrMismatched) {
  const Shape shape{{2, 4, 6, 6}, {6, 4, 3, 3}, {2, 6, 4, 4}, {0, 0}, {1, 1}, {1, 1}};
  const Problem problem(kPlainFloats, shape);
  const Tensor small(kPlainFloats, {2, 6, 3, 3});
  const ConvolutionDescriptor unset;
  const ConvolutionDescriptor in_double;
  EXPECT_OK(
      cudnnSetConvolution2dDescriptor(in_double, 0, 0, 1, 1, 1, 1, shape.mode, CUDNN_DATA_DOUBLE));
  Factors factors(kPlainFloats, false);
  for (const Direction direction : kDirections) {
    SCOPED_TRACE(int{direction});
    Call call = problem.Plan(direction, handle(), factors);
    EXPECT_OK(call.MeasureWorkspace());
    const DeviceMemory workspace(call.workspace_size);
    call.workspace = workspace.data();
    EXPECT_CHANGE_GIVES(call, handle = nullptr, kBadParam);
    EXPECT_CHANGE_GIVES(call, beta = nullptr, kBadParam);
    EXPECT_CHANGE_GIVES(call, data[kW] = nullptr, kBadParam);
    EXPECT_CHANGE_GIVES(call, w_desc = nullptr, kBadParam);
    EXPECT_CHANGE_GIVES(call, desc = unset, kBadParam);
    EXPECT_CHANGE_GIVES(call, y_desc = small.desc(), kBadParam);
    EXPECT_CHANGE_GIVES(call, desc = in_double, CUDNN_STATUS_NOT_SUPPORTED);
    EXPECT_CHANGE_GIVES(call, algorithm = 99, CUDNN_STATUS_NOT_SUPPORTED);

    // The same handles, with other settings.
    EXPECT_OK(cudnnSetFilter4dDescriptor(problem.filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 6, 4,
                                         2, 2));
    EXPECT_STATUS(call.Run(), kBadParam);
    EXPECT_STATUS(call.MeasureWorkspace(), kBadParam);
    EXPECT_STATUS(call.Choose(), kBadParam);
    EXPECT_OK(cudnnSetFilter4dDescriptor(problem.filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, 6, 4,
                                         3, 3));
  }
}

}  // namespace
}  // namespace gpuwire::conformance::convolution
