// Dropout. The random numbers are each backend's own, so a mask is read from the result.

#include <algorithm>

#include "tests/conformance/dnn_support.h"

namespace gpuwire::conformance {
namespace {

using DnnDropout = StorageTest;
using DnnDropoutArguments = DnnTest;
using DropoutDescriptor =
    Owned<cudnnDropoutDescriptor_t, cudnnCreateDropoutDescriptor, cudnnDestroyDropoutDescriptor>;

constexpr unsigned long long kSeed = 0x1234'5678'9abc'def0;

size_t StatesSize(cudnnHandle_t handle) {
  size_t size = 0;
  EXPECT_OK(cudnnDropoutGetStatesSize(handle, &size));
  return size;
}

size_t ReserveSize(cudnnTensorDescriptor_t x) {
  size_t size = 0;
  EXPECT_OK(cudnnDropoutGetReserveSpaceSize(x, &size));
  return size;
}

// Runs both directions, and gives 1 for each element that was kept.
Values Drop(cudnnHandle_t handle, Storage storage, cudnnDropoutDescriptor_t desc, double chance) {
  const Dims dims = {3, 5, 7, 9};
  const Factors factors(storage, false);
  const Tensor x(storage, dims), dy(storage, dims);
  const Tensor y = factors.Output(dims), dx = factors.Output(dims);
  const size_t size = ReserveSize(x.desc());
  const DeviceMemory reserve(size);
  EXPECT_OK(cudnnDropoutForward(handle, desc, x.desc(), x.data(), y.desc(), y.data(),
                                reserve.data(), size));
  EXPECT_OK(cudnnDropoutBackward(handle, desc, dy.desc(), dy.data(), dx.desc(), dx.data(),
                                 reserve.data(), size));
  Values mask = y.Read();
  for (double& value : mask) value = value == 0 ? 0 : 1;
  const auto masked = [&](Values values) {
    for (size_t i = 0; i < mask.size(); ++i) values[i] *= mask[i] == 0 ? 0 : 1 / (1 - chance);
    return values;
  };
  EXPECT_TRUE(factors.Gave(y, masked(x.values())));
  EXPECT_TRUE(factors.Gave(dx, masked(dy.values())));
  // Four standard deviations.
  EXPECT_NEAR(static_cast<double>(std::ranges::count(mask, 0)) / Count(dims), chance,
              chance * (1 - chance) / 3.7);
  return mask;
}

TEST_P(DnnDropout, FollowsItsStates) {
  const size_t size = StatesSize(handle());
  const DeviceMemory states(size), saved(size);
  const DropoutDescriptor desc, restored;
  const auto drop = [&](cudnnDropoutDescriptor_t dropout, double chance) {
    return Drop(handle(), GetParam(), dropout, chance);
  };
  EXPECT_OK(cudnnSetDropoutDescriptor(desc, handle(), 0.5, states.data(), size, kSeed));
  const Values first = drop(desc, 0.5);
  EXPECT_OK(cudaMemcpy(saved.data(), states.data(), size, cudaMemcpyDeviceToDevice));
  const Values second = drop(desc, 0.5);
  EXPECT_TRUE(second != first);
  EXPECT_OK(cudnnRestoreDropoutDescriptor(restored, handle(), 0.5, saved.data(), size, kSeed));
  EXPECT_TRUE(drop(restored, 0.5) == second);
  for (const unsigned long long seed : {kSeed + (1ULL << 40), kSeed}) {
    EXPECT_OK(cudnnSetDropoutDescriptor(desc, handle(), 0.5, states.data(), size, seed));
    EXPECT_EQ(drop(desc, 0.5) == first, seed == kSeed);
  }
  for (const float chance : {0.0F, 1.0F, 0.25F}) {
    EXPECT_OK(cudnnSetDropoutDescriptor(desc, handle(), chance, nullptr, 0, kSeed));
    drop(desc, chance);
  }

  float chance = 0;
  void* address = nullptr;
  unsigned long long seed = 0;
  EXPECT_OK(cudnnGetDropoutDescriptor(desc, handle(), &chance, &address, &seed));
  EXPECT_TRUE(chance == 0.25F && address == states.data().value && seed == kSeed);
}

INSTANTIATE_TEST_SUITE_P(Storages, DnnDropout, testing::ValuesIn(AllStorages()),
                         testing::PrintToStringParamName());

struct DropoutCall {
  decltype(&cudnnDropoutForward) function;
  cudnnHandle_t handle;
  cudnnDropoutDescriptor_t desc;
  cudnnTensorDescriptor_t x_desc, y_desc;
  void *x, *y, *reserve;
  size_t size;

  [[nodiscard]] cudnnStatus_t Run() const {
    return function(handle, desc, x_desc, x, y_desc, y, reserve, size);
  }
};

TEST_F(DnnDropoutArguments, AreRefusedWhenMissingOrTooSmall) {
  const Tensor x(kPlainFloats, {2, 3, 4, 5});
  const Tensor smaller(kPlainFloats, {2, 2, 4, 5});
  const size_t size = StatesSize(handle());
  const DeviceMemory states(size), reserve(ReserveSize(x.desc()));
  const DropoutDescriptor desc, stateless;
  for (const auto set : {cudnnSetDropoutDescriptor, cudnnRestoreDropoutDescriptor}) {
    EXPECT_AFTER_GOOD(set(desc, handle(), 0.5, states.data(), size, 1),
                      set(desc, handle(), 0.5, states.data(), 4, 1), kBadParam);
    EXPECT_AFTER_GOOD(set(desc, handle(), 0.5, states.data(), size, 1),
                      set(desc, nullptr, 0.5, states.data(), size, 1), kBadParam);
  }
  size_t ignored = 0;
  float chance = 0;
  void* address = nullptr;
  unsigned long long seed = 0;
  EXPECT_STATUS(cudnnDropoutGetStatesSize(nullptr, &ignored), kBadParam);
  EXPECT_STATUS(cudnnDropoutGetReserveSpaceSize(nullptr, &ignored), kBadParam);
  EXPECT_STATUS(cudnnGetDropoutDescriptor(desc, nullptr, &chance, &address, &seed), kBadParam);

  // The latest calls are the same, but only one descriptor has had states before.
  EXPECT_OK(cudnnSetDropoutDescriptor(desc, handle(), 0.25, nullptr, 0, 1));
  EXPECT_OK(cudnnSetDropoutDescriptor(stateless, handle(), 0.25, nullptr, 0, 1));
  DropoutCall call{
      cudnnDropoutForward,  handle(), desc, x.desc(), x.desc(), x.data(), x.data(), reserve.data(),
      ReserveSize(x.desc())};
  EXPECT_CHANGE_GIVES(call, desc = stateless, kBadParam);
  for (const auto function : {cudnnDropoutForward, cudnnDropoutBackward}) {
    call.function = function;
    EXPECT_CHANGE_GIVES(call, desc = nullptr, kBadParam);
    EXPECT_CHANGE_GIVES(call, y = nullptr, kBadParam);
    EXPECT_CHANGE_GIVES(call, y_desc = smaller.desc(), kBadParam);
    EXPECT_CHANGE_GIVES(call, reserve = nullptr, kBadParam);
    EXPECT_CHANGE_GIVES(call, size = 4, kBadParam);
  }
}

}  // namespace
}  // namespace gpuwire::conformance
