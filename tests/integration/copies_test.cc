// Copies of any size and layout.

#include <cstring>

#include "tests/support/client_fixture.h"

namespace gpuwire::test {
namespace {

using CopiesTest = ClientTest;

// Every limit of the protocol is a power of two.
TEST_F(CopiesTest, SizesAroundEveryLimitArriveWholeAndTouchNothingElse) {
  constexpr size_t kLargest = 32 * kMiB;
  char* const device = Allocate(kLargest + 3) + 1;
  for (size_t power = 1; power <= kLargest; power *= 2) {
    for (const size_t size : {power - 1, power, power + 1}) {
      ASSERT_OK(cudaMemset(device - 1, 9, size + 2));
      ASSERT_TRUE(RoundTrips(device, size));  // This one waits,
      ASSERT_TRUE(RoundTrips(device, size));  // and this one does not.
      ASSERT_EQ(Download(device - 1, 1)[0], 9) << size;
      ASSERT_EQ(Download(device + size, 1)[0], 9) << size;
    }
  }
}

TEST_F(CopiesTest, HundredsOfMebibytes) {
  constexpr size_t kSize = 384 * kMiB + 12345;
  EXPECT_TRUE(RoundTrips(Allocate(kSize), kSize));
}

TEST_F(CopiesTest, SourceMayChangeAsSoonAsTheCallReturns) {
  for (const size_t size : {kKiB, 700 * kKiB, 20 * kMiB}) {
    constexpr int kParts = 6;
    char* const device = Allocate(kParts * size);
    Bytes host(size);
    for (int part = 0; part < kParts; ++part) {
      std::memset(host.data(), part + 1, size);
      ASSERT_OK(cudaMemcpyAsync(device + part * size, host.data(), size, cudaMemcpyHostToDevice));
    }
    for (int part = 0; part < kParts; ++part) {
      EXPECT_TRUE(Download(device + part * size, size) == Bytes(size, static_cast<char>(part + 1)));
    }
  }
}

TEST_F(CopiesTest, StridedCopiesLeaveTheGapsAlone) {
  struct Layout {
    size_t width, height, host_pitch, device_pitch;
  };
  for (const Layout& layout : {Layout{5, 7, 6, 9},
                               {12, 200'000, 16, 12},
                               {1000, 3000, 1000, 1024},
                               {3 * kMiB + 1, 3, 3 * kMiB + 7, 4 * kMiB}}) {
    const auto [width, height, host_pitch, device_pitch] = layout;
    SCOPED_TRACE(width);
    const Bytes source = Pattern(host_pitch * height, 1);
    Bytes on_device = Pattern(device_pitch * height, 2);
    Bytes target = Pattern(source.size(), 3);
    Bytes expected = target;
    char* const device = Allocate(on_device.size());
    Upload(device, on_device);
    for (size_t row = 0; row < height; ++row) {
      std::memcpy(&on_device[row * device_pitch], &source[row * host_pitch], width);
      std::memcpy(&expected[row * host_pitch], &source[row * host_pitch], width);
    }
    EXPECT_OK(cublasSetMatrix(width, height, 1, source.data(), host_pitch, device, device_pitch));
    EXPECT_TRUE(Download(device, on_device.size()) == on_device);
    EXPECT_OK(cublasGetMatrix(width, height, 1, device, device_pitch, target.data(), host_pitch));
    EXPECT_TRUE(target == expected);
  }
}

TEST_F(CopiesTest, ManyThreadsCopyAtOnce) {
  InParallel(12, [](int index) {
    const size_t size = (index + 1) * (kMiB + 333);
    char* const device = Allocate(size);
    cudaStream_t stream = NewStream();
    for (int round = 0; round < 4; ++round) EXPECT_TRUE(RoundTrips(device, size, stream));
  });
}

TEST_F(CopiesTest, CopyOutsideItsAllocationIsRefusedAndMovesNothing) {
  for (const size_t size : {kKiB, 24 * kMiB}) {
    SCOPED_TRACE(size);
    const Bytes original = Pattern(size, 1);
    char* const device = Allocate(size);
    char* const other = Allocate(size);
    // After these the shapes are known, and only the addresses are wrong.
    ASSERT_OK(cudaMemset(device, 0, size));
    ASSERT_OK(cudaMemcpy(other, device, size, cudaMemcpyDeviceToDevice));
    ASSERT_OK(cudaMemcpy(device, original.data(), size, cudaMemcpyHostToDevice));

    Bytes host(size, 1);
    const auto refused = cudaErrorInvalidValue;
    EXPECT_EQ(cudaMemcpy(device + 1, host.data(), size, cudaMemcpyHostToDevice), refused);
    EXPECT_THAT(LastErrorDetail(), testing::HasSubstr("allocation"));
    EXPECT_EQ(cudaMemcpy(host.data(), device + 1, size, cudaMemcpyDeviceToHost), refused);
    EXPECT_EQ(cudaMemcpy(device + 1, other, size, cudaMemcpyDeviceToDevice), refused);
    EXPECT_EQ(cudaMemcpy(device, other + 1, size, cudaMemcpyDeviceToDevice), refused);
    EXPECT_EQ(cudaMemset(device + 1, 0, size), refused);
    EXPECT_EQ(cudaMemset(device + 1, 0, SIZE_MAX), refused);
    EXPECT_NE(cublasSetVector(size / 2 + 1, 1, host.data(), 1, device, 2), CUBLAS_STATUS_SUCCESS);
    EXPECT_TRUE(host == Bytes(size, 1));
    EXPECT_TRUE(Download(device, size) == original);

    ASSERT_OK(cudaFree(device));
    EXPECT_EQ(cudaMemcpy(device, host.data(), size, cudaMemcpyHostToDevice), refused);
    EXPECT_EQ(cudaFree(device), refused);
    EXPECT_OK(cudaDeviceSynchronize());
  }
}

TEST_F(CopiesTest, SizesThatCannotBeCopiedReadNoHostMemory) {
  char* const device = Allocate(64);
  char byte = 0;
  EXPECT_EQ(cublasSetVector(-1, 4, &byte, 1, device, 1), CUBLAS_STATUS_MAPPING_ERROR);
  EXPECT_EQ(cublasSetVector(1 << 30, 4, &byte, -1, device, 1), CUBLAS_STATUS_INVALID_VALUE);
  EXPECT_NE(cublasSetMatrix(1 << 20, 1 << 10, 4, &byte, 1, device, 1), CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(cudaMemcpy(device, &byte, SIZE_MAX, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpy(device, &byte, 1 << 30, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpy(nullptr, device, 4, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
  EXPECT_TRUE(RoundTrips(device, 64));
}

using HeldUploadsTest = ClientTest;

TEST_F(HeldUploadsTest, EachKeepsItsBytesWhileLaterOnesUseTheSameBuffers) {
  const Scaler scaler;
  for (const size_t size : {kMiB + 2, kMiB + (300 * kKiB)}) {
    constexpr int kUploads = 6;
    char* const device = Allocate(kUploads * size);
    const Bytes bytes = Pattern(kUploads * size, size);
    const Gate gate(server_);
    EXPECT_OK(scaler.Scale(gate.hold_stream()));
    for (size_t at = 0; at < bytes.size(); at += size) {
      EXPECT_OK(cudaMemcpyAsync(device + at, &bytes[at], size, cudaMemcpyDefault, scaler.stream));
      EXPECT_EQ(cudaStreamQuery(scaler.stream), cudaErrorNotReady);
    }
    gate.Release();
    EXPECT_TRUE(Download(device, bytes.size(), scaler.stream) == bytes);
  }
}

}  // namespace
}  // namespace gpuwire::test
