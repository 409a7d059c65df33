// Device addresses beside the client's own memory, and the limit on a session's memory.

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <utility>
#include <vector>

#include "tests/support/client_fixture.h"

namespace gpuwire::test {
namespace {

// MAP_FIXED_NOREPLACE is missing from old headers, but a hint is followed wherever there is room.
bool MapAt(uintptr_t begin, size_t size) {
  void* const hint = reinterpret_cast<void*>(begin);
  void* const start =
      mmap(hint, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start != hint && start != MAP_FAILED) munmap(start, size);
  return start == hint;
}

// Takes every free address of this process within `reach` of `centre`, as its host memory could.
class HostMemory {
 public:
  HostMemory(const void* centre, size_t reach) {
    const uintptr_t middle = reinterpret_cast<uintptr_t>(centre) & ~(kMiB - 1);
    uintptr_t next = middle - reach;
    for (const std::string& line : Lines(ReadFile("/proc/self/maps"))) {
      char* dash = nullptr;
      const uintptr_t begin = std::min(std::strtoul(line.c_str(), &dash, 16), middle + reach);
      if (begin > next && MapAt(next, begin - next)) ranges_.emplace_back(next, begin);
      next = std::max(next, std::strtoul(dash + 1, nullptr, 16));
    }
  }

  ~HostMemory() {
    for (const auto& [begin, end] : ranges_) munmap(reinterpret_cast<void*>(begin), end - begin);
  }

  bool Overlaps(const void* start, size_t size) const {
    const auto place = reinterpret_cast<uintptr_t>(start);
    return std::ranges::any_of(ranges_, [&](const auto& range) {
      return place < range.second && range.first < place + size;
    });
  }

 private:
  std::vector<std::pair<uintptr_t, uintptr_t>> ranges_;
};

using MemoryTest = ClientTest;

TEST_F(MemoryTest, DeviceAddressesNeverFallInHostMemory) {
  constexpr size_t kBlock = 48 * kMiB;
  char* const landmark = Allocate(kBlock);
  ASSERT_OK(cudaFree(landmark));
  const HostMemory host(landmark, 4096 * kMiB);

  const std::vector<size_t> sizes = {kBlock, 1, 300, 5000, kMiB, 3 * kMiB, kBlock, 300};
  const uint64_t waits = CountWaits([&] {
    for (const size_t size : sizes) EXPECT_FALSE(host.Overlaps(Allocate(size), size)) << size;
  });
  EXPECT_GT(waits, sizes.size()) << "no allocation collided, so this has tested nothing";
  EXPECT_TRUE(RoundTrips(Allocate(kBlock), kBlock));
}

TEST_F(MemoryTest, ReservedAddressesNeverFallInHostMemory) {
  constexpr size_t kRange = 256 * kMiB;
  CUdeviceptr start = 0;
  ASSERT_OK(cudaSetDevice(0));
  ASSERT_OK(cuMemAddressReserve(&start, kRange, 0, 0, 0));
  EXPECT_FALSE(HostMemory(reinterpret_cast<void*>(start), kRange)
                   .Overlaps(reinterpret_cast<void*>(start), kRange));
  ASSERT_OK(cuMemAddressFree(start, kRange));
  const HostMemory host(reinterpret_cast<void*>(start), 4 * kRange);
  EXPECT_GT(CountWaits([&] { EXPECT_OK(cuMemAddressReserve(&start, kRange, 0, start, 0)); }), 1);
  EXPECT_FALSE(host.Overlaps(reinterpret_cast<void*>(start), kRange));
}

TEST_F(MemoryTest, HostMemoryCannotLandOnDeviceAddresses) {
  for (const size_t size : {size_t{100}, 8 * kMiB}) {
    char* const device = Allocate(size);
    EXPECT_FALSE(HostMemory(device, 64 * kMiB).Overlaps(device, size));
  }
}

TEST_F(MemoryTest, TwoSessionsNeverShareAnAddress) {
  char* const mine = Allocate(kMiB);
  const SessionScope scope(NewSession());
  const char byte = 0;
  EXPECT_EQ(cudaMemcpy(mine, &byte, 1, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_EQ(cudaFree(mine), cudaErrorInvalidValue);
  EXPECT_NE(Allocate(kMiB), mine);
}

TEST_F(MemoryTest, AddressThatOneThreadFreesMayGoToAnother) {
  InParallel(8, [](int index) {
    for (int round = 0; round < 100; ++round) {
      char* const device = Allocate(kKiB);
      EXPECT_OK(cudaMemset(device, index, kKiB));
      char last = 0;
      EXPECT_OK(cudaMemcpy(&last, device + kKiB - 1, 1, cudaMemcpyDefault));
      EXPECT_EQ(last, index);
      EXPECT_OK(cudaFree(device));
    }
  });
}

class MemoryLimitTest : public ClientTest {
 protected:
  MemoryLimitTest() : ClientTest({"--session_memory_limit=64MiB"}) {}
};

TEST_F(MemoryLimitTest, BoundsEachSessionApart) {
  char* const first = Allocate(48 * kMiB);
  size_t available = 0, total = 0;
  EXPECT_OK(cudaMemGetInfo(&available, &total));
  EXPECT_EQ(available, 16 * kMiB);
  EXPECT_EQ(total, 64 * kMiB);

  void* second = nullptr;
  EXPECT_EQ(cudaMalloc(&second, 17 * kMiB), cudaErrorMemoryAllocation);
  EXPECT_THAT(LastErrorDetail(), testing::HasSubstr("limit"));
  EXPECT_EQ(cudaMalloc(&second, SIZE_MAX), cudaErrorMemoryAllocation);
  {
    const SessionScope scope(NewSession());
    EXPECT_OK(cudaMalloc(&second, 48 * kMiB));
  }
  EXPECT_OK(cudaFree(first));
  EXPECT_OK(cudaMalloc(&second, 64 * kMiB));
}

class DriverLimitTest : public MemoryLimitTest {
 protected:
  DriverLimitTest() {
    EXPECT_OK(cudaSetDevice(0));
    physical_.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    physical_.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  }

  static size_t MibLeft() {
    size_t left = 0;
    EXPECT_OK(cuMemGetInfo(&left, nullptr));
    return left / kMiB;
  }

  CUdeviceptr address_ = 0;
  CUmemAllocationProp physical_ = {};
  CUmemGenericAllocationHandle handle_ = 0;
};

TEST_F(DriverLimitTest, EveryWayToAllocateCounts) {
  size_t pitch = 0;
  CUarray array = nullptr;
  CUmipmappedArray mipmap = nullptr;
  const CUDA_ARRAY_DESCRIPTOR flat = {2048, 1024, CU_AD_FORMAT_FLOAT, 1};
  const CUDA_ARRAY3D_DESCRIPTOR deep = {256, 256, 16, CU_AD_FORMAT_HALF, 4, 0};
  const std::function<CUresult()> ways[] = {
      [&] { return cuMemAlloc(&address_, 8 * kMiB); },
      [&] { return cuMemAllocPitch(&address_, &pitch, 1000, 8192, 4); },
      [&] { return cuMemAllocManaged(&address_, 8 * kMiB, CU_MEM_ATTACH_GLOBAL); },
      [&] { return cuMemAllocAsync(&address_, 8 * kMiB, nullptr); },
      [&] { return cuMemCreate(&handle_, 8 * kMiB, &physical_, 0); },
      [&] { return cuArrayCreate(&array, &flat); },
      [&] { return cuArray3DCreate(&array, &deep); },
      [&] { return cuMipmappedArrayCreate(&mipmap, &deep, 1); }};
  for (size_t left = 64; const auto& allocate : ways) {
    EXPECT_OK(allocate());
    EXPECT_EQ(MibLeft(), left -= 8);
  }
  for (const auto& allocate : ways) {
    EXPECT_EQ(allocate(), CUDA_ERROR_OUT_OF_MEMORY);
    EXPECT_THAT(LastErrorDetail(), testing::HasSubstr("limit"));
  }
  physical_.location.type = CU_MEM_LOCATION_TYPE_HOST_NUMA;
  EXPECT_EQ(cuMemCreate(&handle_, 2 * kMiB, &physical_, 0), CUDA_ERROR_NOT_SUPPORTED);
}

TEST_F(DriverLimitTest, APoolCountsUntilASynchroniseReleasesIt) {
  cudaStream_t streams[] = {NewStream(), NewStream()};
  for (int i = 0; i < 6; ++i) {
    ASSERT_OK(cuMemAllocAsync(&address_, 60 * kMiB, streams[i % 2]));
    ASSERT_OK(cuMemFreeAsync(address_, streams[i % 2]));
  }
  EXPECT_LE(MibLeft(), 4);
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(MibLeft(), 64);
}

TEST_F(DriverLimitTest, PooledAndMappedMemoryOutliveAResetAndStillCount) {
  const CUmemAccessDesc access = {physical_.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUdeviceptr pooled = 0;
  ASSERT_OK(cuMemAllocAsync(&pooled, 8 * kMiB, nullptr));
  ASSERT_OK(cuMemAddressReserve(&address_, 16 * kMiB, 0, 0, 0));
  ASSERT_OK(cuMemCreate(&handle_, 16 * kMiB, &physical_, 0));
  ASSERT_OK(cuMemMap(address_, 16 * kMiB, 0, handle_, 0));
  ASSERT_OK(cuMemSetAccess(address_, 16 * kMiB, &access, 1));
  ASSERT_OK(cudaDeviceReset());
  ASSERT_OK(cudaSetDevice(0));
  ASSERT_OK(cuMemRelease(handle_));
  EXPECT_EQ(MibLeft(), 40);
  for (const CUdeviceptr start : {pooled, address_}) {
    EXPECT_TRUE(RoundTrips(reinterpret_cast<void*>(start), kMiB));
    EXPECT_OK(cuMemsetD32(start, 1, 8));
    EXPECT_EQ(CountWaits([&] { EXPECT_OK(cuMemsetD32(start + 64, 2, 8)); }), 0);
  }
  EXPECT_OK(cudaDeviceSynchronize());  // Neither of the next two waits for the memsets.
  EXPECT_OK(cuMemUnmap(address_, 16 * kMiB));
  EXPECT_OK(cuMemFree(pooled));
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(MibLeft(), 64);
}

TEST_F(MemoryLimitTest, CollisionsCostNoneOfIt) {
  if (Backend() != "cpu")
    GTEST_SKIP() << "CUDA's own addresses can be avoided only by holding them";
  char* const landmark = Allocate(32 * kMiB);
  ASSERT_OK(cudaFree(landmark));
  const HostMemory host(landmark, 4096 * kMiB);
  for (int i = 0; i < 2; ++i) EXPECT_FALSE(host.Overlaps(Allocate(32 * kMiB), 32 * kMiB));
}

TEST_F(MemoryLimitTest, HoldsWhenThreadsRace) {
  std::atomic<int> granted = 0;
  InParallel(16, [&](int) {
    void* device = nullptr;
    granted += cudaMalloc(&device, 16 * kMiB) == cudaSuccess;
  });
  EXPECT_EQ(granted, 4);
}

}  // namespace
}  // namespace gpuwire::test
