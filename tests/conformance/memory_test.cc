// Allocation, copies and memsets.

#include <algorithm>
#include <cstdint>

#include "tests/conformance/volume.h"

namespace gpuwire::conformance {
namespace {

using Memory = DeviceTest;

TEST_F(Memory, AllocationsAreAlignedAndFreedOnce) {
  for (const size_t size : {1, 1000, 3 << 20}) {
    void* pointer = nullptr;
    EXPECT_OK(cudaMalloc(&pointer, size));
    EXPECT_NE(pointer, nullptr);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(pointer) % 256, 0U);
    EXPECT_STATUS(cudaFree(static_cast<char*>(pointer) + 1), cudaErrorInvalidValue);
    EXPECT_OK(cudaFree(pointer));
    EXPECT_STATUS(cudaFree(pointer), cudaErrorInvalidValue);
  }
}

TEST_F(Memory, EmptyAndImpossibleAllocationsGiveNull) {
  int local = 0;
  void* pointer = &local;
  EXPECT_STATUS(cudaFree(pointer), cudaErrorInvalidValue);
  EXPECT_OK(cudaMalloc(&pointer, 0));
  EXPECT_EQ(pointer, nullptr);
  EXPECT_OK(cudaFree(nullptr));
  for (const size_t size : {size_t{1} << 50, SIZE_MAX}) {
    EXPECT_STATUS(cudaMalloc(&pointer, size), cudaErrorMemoryAllocation);
    EXPECT_EQ(pointer, nullptr);
    EXPECT_STATUS(cudaGetLastError(), cudaErrorMemoryAllocation);
  }
  EXPECT_STATUS(cudaMalloc(nullptr, 8), cudaErrorInvalidValue);
}

TEST_F(Memory, MemsetsWriteTheLowByteOverTheirRange) {
  const DeviceMemory memory(100);
  Bytes expected(100, 0x11);
  std::fill_n(&expected[3], 41, 0xab);
  EXPECT_OK(cudaMemset(memory.data(), 0x11, 100));
  EXPECT_OK(cudaMemsetAsync(memory.data(3), 0x7ab, 41, cudaStreamPerThread));
  EXPECT_OK(cudaMemset(nullptr, 0, 0));
  Bytes actual(100);
  EXPECT_OK(cudaMemcpy(actual.data(), memory.data(), 100, cudaMemcpyDeviceToHost));
  EXPECT_TRUE(actual == expected);
}

TEST_F(Memory, MemsetsStayInTheirAllocation) {
  const DeviceMemory memory(1000);
  Bytes host(1000);
  EXPECT_AFTER_GOOD(cudaMemset(memory.data(), 0, 1000), cudaMemset(memory.data(), 0, 1001),
                    cudaErrorInvalidValue);
  EXPECT_AFTER_GOOD(cudaMemsetAsync(memory.data(), 0, 744, nullptr),
                    cudaMemsetAsync(memory.data(512), 0, 744, nullptr), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMemset(nullptr, 0, 8), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaMemset(host.data(), 0, 8), cudaErrorInvalidValue);
}

struct Copy {
  bool asynchronous;
  void* to;
  const void* from;
  size_t count;
  cudaMemcpyKind kind;

  [[nodiscard]] cudaError_t Run() const {
    return asynchronous ? cudaMemcpyAsync(to, from, count, kind, cudaStreamPerThread)
                        : cudaMemcpy(to, from, count, kind);
  }
};

// The parameter says whether the copies are asynchronous.
class Copies : public DeviceTest, public testing::WithParamInterface<bool> {};

TEST_P(Copies, CarryBytesInEveryDirection) {
  for (const bool inferred : {false, true}) {
    for (const size_t count : {1, 4099, 70001, (5 << 20) + 3}) {
      const auto copy = [&](void* to, const void* from, cudaMemcpyKind kind) {
        EXPECT_OK((Copy{GetParam(), to, from, count, inferred ? cudaMemcpyDefault : kind}.Run()));
      };
      const DeviceMemory first(count + 1);
      const DeviceMemory second(count + 7);
      const Bytes original = RandomBytes(count);
      Bytes source = original;
      Bytes back(count);
      Bytes last(count);
      copy(first.data(1), source.data(), cudaMemcpyHostToDevice);
      source.assign(count, 0);  // An upload from pageable memory has taken its bytes by now.
      copy(second.data(7), first.data(1), cudaMemcpyDeviceToDevice);
      copy(back.data(), second.data(7), cudaMemcpyDeviceToHost);
      copy(last.data(), back.data(), cudaMemcpyHostToHost);
      EXPECT_OK(cudaStreamSynchronize(cudaStreamPerThread));
      EXPECT_TRUE(last == original) << count << " bytes, inferred: " << inferred;
    }
  }
}

TEST_P(Copies, OfNothingSucceedWhateverTheirArguments) {
  EXPECT_OK((Copy{GetParam(), nullptr, nullptr, 0, cudaMemcpyHostToDevice}.Run()));
  EXPECT_OK((Copy{GetParam(), nullptr, nullptr, 0, Unknown<cudaMemcpyKind>(5)}.Run()));
}

TEST_P(Copies, RefuseBadArguments) {
  const DeviceMemory memory(1000);
  const DeviceMemory other(2000);
  Bytes host(2000);
  const Copy upload{GetParam(), memory.data(), host.data(), 1000, cudaMemcpyHostToDevice};
  const Copy download{GetParam(), host.data(), memory.data(), 1000, cudaMemcpyDeviceToHost};
  const Copy within{GetParam(), other.data(), memory.data(), 1000, cudaMemcpyDeviceToDevice};
  for (const Copy& copy : {upload, download, within}) {
    SCOPED_TRACE(copy.kind);
    EXPECT_CHANGE_GIVES(copy, kind = Unknown<cudaMemcpyKind>(5), cudaErrorInvalidMemcpyDirection);
    EXPECT_STATUS(cudaGetLastError(), cudaErrorInvalidMemcpyDirection);
    EXPECT_CHANGE_GIVES(copy, to = nullptr, cudaErrorInvalidValue);
    EXPECT_CHANGE_GIVES(copy, from = nullptr, cudaErrorInvalidValue);
    EXPECT_CHANGE_GIVES(copy, count = 1001, cudaErrorInvalidValue);
  }
  EXPECT_CHANGE_GIVES(upload, to = memory.data(256), cudaErrorInvalidValue);
  EXPECT_CHANGE_GIVES(upload, to = &host[1000], cudaErrorInvalidValue);
  EXPECT_CHANGE_GIVES(download, from = &host[1000], cudaErrorInvalidValue);
  EXPECT_CHANGE_GIVES(within, from = host.data(), cudaErrorInvalidValue);
  EXPECT_CHANGE_GIVES(within, to = host.data(), cudaErrorInvalidValue);
}

INSTANTIATE_TEST_SUITE_P(Asynchronous, Copies, testing::Bool(), testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuwire::conformance
