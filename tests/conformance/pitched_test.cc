// Pitched allocations, and the 2D and 3D memsets.

#include <cstdint>

#include "tests/conformance/volume.h"

namespace gpuwire::conformance {
namespace {

using Pitched = DeviceTest;

TEST_F(Pitched, RowsAreAlignedAndThePaddingBelongsToThem) {
  for (const size_t width : {1, 512, 513, 70001}) {
    void* pointer = nullptr;
    size_t pitch = 0;
    EXPECT_OK(cudaMallocPitch(&pointer, &pitch, width, 3));
    EXPECT_EQ(pitch, (width + 511) / 512 * 512);
    EXPECT_AFTER_GOOD(cudaMemset(pointer, 0, 3 * pitch), cudaMemset(pointer, 0, (3 * pitch) + 1),
                      cudaErrorInvalidValue);
    EXPECT_OK(cudaFree(pointer));

    cudaPitchedPtr box = {};
    EXPECT_OK(cudaMalloc3D(&box, {width, 3, 5}));
    EXPECT_EQ(box.pitch, pitch);
    EXPECT_EQ(box.xsize, width);
    EXPECT_EQ(box.ysize, 3U);
    EXPECT_AFTER_GOOD(cudaMemset(box.ptr, 0, 15 * pitch), cudaMemset(box.ptr, 0, (15 * pitch) + 1),
                      cudaErrorInvalidValue);
    EXPECT_OK(cudaFree(box.ptr));
  }
}

TEST_F(Pitched, EmptyAndImpossibleAllocationsGiveNull) {
  struct Case {
    size_t width;
    size_t height;
    cudaError_t status;
  };
  for (const auto [width, height, status] :
       {Case{0, 3, cudaSuccess}, Case{7, 0, cudaSuccess},
        Case{1, size_t{1} << 40, cudaErrorMemoryAllocation},
        Case{size_t{1} << 50, size_t{1} << 40, cudaErrorInvalidValue},
        Case{SIZE_MAX, 1, cudaErrorInvalidValue}}) {
    size_t pitch = 0;
    void* pointer = &pitch;
    cudaPitchedPtr box = {&pitch, 0, 0, 0};
    EXPECT_STATUS(cudaMallocPitch(&pointer, &pitch, width, height), status);
    EXPECT_STATUS(cudaMalloc3D(&box, {width, height, 2}), status);
    EXPECT_EQ(pointer, nullptr);
    EXPECT_EQ(box.ptr, nullptr);
  }
  size_t pitch = 0;
  void* pointer = nullptr;
  EXPECT_STATUS(cudaMallocPitch(nullptr, &pitch, 1, 1), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMallocPitch(&pointer, nullptr, 1, 1), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMalloc3D(nullptr, {1, 1, 1}), cudaErrorInvalidValue);
}

struct Fill {
  bool asynchronous;
  bool three_dimensional;
  cudaPitchedPtr to;
  int value;
  cudaExtent box;

  [[nodiscard]] cudaError_t Run() const {
    if (three_dimensional) {
      return asynchronous ? cudaMemset3DAsync(to, value, box, cudaStreamPerThread)
                          : cudaMemset3D(to, value, box);
    }
    return asynchronous ? cudaMemset2DAsync(to.ptr, to.pitch, value, box.width, box.height,
                                            cudaStreamPerThread)
                        : cudaMemset2D(to.ptr, to.pitch, value, box.width, box.height);
  }
};

TEST_F(Pitched, MemsetsLeaveTheGaps) {
  Volume memory(Place::kDevice, {37, 11, 6});
  for (int i = 0; i < 24; ++i) {
    const cudaPos corner = {RandomBelow(20), RandomBelow(5), RandomBelow(3)};
    Fill fill = {i % 2 == 0,
                 i % 4 < 2,
                 memory.pitched(),
                 0x100 + (7 * i),
                 {RandomBelow(18), RandomBelow(7), 1}};
    if (fill.three_dimensional) fill.box.depth = RandomBelow(4);
    fill.to.ptr = memory.At(corner);
    EXPECT_OK(fill.Run());
    memory.ExpectFill(corner, fill.value, fill.box);
    EXPECT_TRUE(memory.IsAsExpected()) << i;
  }
}

TEST_F(Pitched, MemsetsRefuseBadArguments) {
  Volume memory(Place::kDevice, {40, 5, 2});
  const Volume host(Place::kHost, {40, 5, 2});
  for (int i = 0; i < 4; ++i) {
    const Fill fill = {i % 2 == 0, i < 2, memory.pitched(), 1, {30, 5, 1}};
    EXPECT_CHANGE_GIVES(fill, to.ptr = nullptr, cudaErrorInvalidValue);
    EXPECT_CHANGE_GIVES(fill, to.ptr = host.At(), cudaErrorInvalidValue);
    EXPECT_CHANGE_GIVES(fill, to.ptr = memory.At({11, 0, 1}), cudaErrorInvalidValue);
    EXPECT_CHANGE_GIVES(fill, to.pitch = 29, cudaErrorInvalidValue);
    EXPECT_CHANGE_GIVES(fill, box.height = 11, cudaErrorInvalidValue);
    if (!fill.three_dimensional) continue;
    EXPECT_CHANGE_GIVES(fill, to.ysize = 4, cudaErrorInvalidValue);
  }
  memory.ExpectFill({}, 1, {30, 5, 1});
  EXPECT_TRUE(memory.IsAsExpected());
}

}  // namespace
}  // namespace gpuwire::conformance
