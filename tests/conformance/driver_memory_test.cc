// The driver's allocations, linear copies, memsets, pointer attributes, pools and virtual memory.

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "tests/conformance/driver_support.h"

namespace gpuwire::conformance {
namespace {

using Bytes = std::vector<uint8_t>;

constexpr CUresult kInvalid = CUDA_ERROR_INVALID_VALUE;
constexpr CUmemLocation kDevice = {CU_MEM_LOCATION_TYPE_DEVICE, 0};

Bytes Counting(size_t size) {
  Bytes bytes(size);
  for (size_t i = 0; i < size; ++i) bytes[i] = i % 251;
  return bytes;
}

template <typename T>
T Attribute(CUpointer_attribute attribute, CUdeviceptr address) {
  T value = {};
  EXPECT_OK(cuPointerGetAttribute(static_cast<void*>(&value), attribute, address));
  return value;
}

class DriverMemory : public DriverTest {
 protected:
  void Open() override {
    DriverTest::Open();
    EXPECT_OK(cudaStreamCreate(&stream_));
  }
  void Close() override { EXPECT_OK(cudaStreamDestroy(stream_)); }

  CUstream stream_ = nullptr;
};

TEST_F(DriverMemory, AllocationsServeBothApis) {
  CUdeviceptr start = 0;
  CUdeviceptr base = 0;
  size_t size = 0;
  size_t total = 0;
  EXPECT_OK(cuMemGetInfo(&size, &total));
  EXPECT_TRUE(size > 0 && size <= total);
  EXPECT_OK(cuMemAlloc(&start, 1000));
  EXPECT_OK(cuMemGetAddressRange(&base, &size, start + 999));
  EXPECT_TRUE(base == start && size == 1000);
  EXPECT_STATUS(cuMemGetAddressRange(&base, &size, start + 1000), CUDA_ERROR_NOT_FOUND);
  EXPECT_STATUS(cuMemFree(start + 8), kInvalid);
  EXPECT_OK(cudaFree(RuntimePointer(start)));
  EXPECT_STATUS(cuMemFree(start), kInvalid);
  EXPECT_OK(cuMemFree(0));
  EXPECT_STATUS(cuMemAlloc(&start, 0), kInvalid);
  EXPECT_STATUS(cuMemAlloc(&start, size_t{1} << 50), CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_STATUS(cuMemAllocPitch(&start, &size, 600, 3, 2), kInvalid);
  EXPECT_OK(cuMemAllocPitch(&start, &size, 600, 3, 4));
  EXPECT_OK(cuMemGetAddressRange(nullptr, &total, start));
  EXPECT_TRUE(size == 1024 && total == 3072);
  EXPECT_OK(cuMemFree(start));
}

TEST_F(DriverMemory, EveryLinearCopyMovesItsBytes) {
  const Bytes source = Counting(700001);
  const size_t n = source.size();
  const DeviceMemory memory(8 * n);
  const auto at = [&](int i) { return DevicePointer(memory, i * n); };
  CUcontext context = Attribute<CUcontext>(CU_POINTER_ATTRIBUTE_CONTEXT, at(0));
  Bytes first(n);
  Bytes second(n);
  Bytes third(n);
  EXPECT_OK(cuMemcpyHtoD(at(0), source.data(), n));
  EXPECT_OK(cuMemcpyDtoD(at(1), at(0), n));
  EXPECT_OK(cuMemcpy(at(2), at(1), n));
  EXPECT_OK(cuMemcpyPeer(at(3), context, at(2), context, n));
  EXPECT_OK(cuMemcpyDtoH(first.data(), at(3), n));
  EXPECT_OK(cuMemcpy(DevicePointer(second.data()), DevicePointer(first.data()), n));
  EXPECT_OK(cuMemcpyHtoDAsync(at(4), second.data(), n, stream_));
  EXPECT_OK(cuMemcpyDtoDAsync(at(5), at(4), n, stream_));
  EXPECT_OK(cuMemcpyAsync(at(6), at(5), n, stream_));
  EXPECT_OK(cuMemcpyPeerAsync(at(7), context, at(6), nullptr, n, stream_));
  EXPECT_OK(cuMemcpyDtoHAsync(third.data(), at(7), n, stream_));
  EXPECT_OK(cudaStreamSynchronize(stream_));
  EXPECT_TRUE(third == source);

  const CUdeviceptr host = DevicePointer(first.data());
  EXPECT_OK(cuMemcpyHtoD(0, nullptr, 0));
  EXPECT_AFTER_GOOD(cuMemcpyHtoD(at(0), source.data(), 8),
                    cuMemcpyHtoD(at(8) - 7, source.data(), 8), kInvalid);
  EXPECT_AFTER_GOOD(cuMemcpyDtoD(at(0), at(1), 8), cuMemcpyDtoD(at(0), host, 8), kInvalid);
  EXPECT_STATUS(cuMemcpyDtoH(nullptr, at(0), 8), kInvalid);
  EXPECT_STATUS(cuMemcpy(0, host, 8), kInvalid);
  EXPECT_STATUS(cuMemcpyPeer(at(0), context, host, context, 8), kInvalid);
  EXPECT_OK(cudaGetLastError());
}

TEST_F(DriverMemory, MemsetsWriteOnlyTheirElements) {
  constexpr size_t kPitch = 32;
  constexpr uint32_t kValue = 0xa1b2c3d4;
  Bytes expected = Counting(18 * kPitch);
  const DeviceMemory memory(expected.size());
  const CUdeviceptr start = DevicePointer(memory);
  EXPECT_OK(cuMemcpyHtoD(start, expected.data(), expected.size()));
  size_t next = 0;
  // The next rows, of which five elements each are about to be set.
  const auto rows = [&](size_t count, size_t bytes) {
    for (size_t i = 0; i < count * 5; ++i)
      std::memcpy(&expected[((next + (i / 5)) * kPitch) + (i % 5 * bytes)], &kValue, bytes);
    next += count;
    return start + ((next - count) * kPitch);
  };
  EXPECT_OK(cuMemsetD8(rows(1, 1), 0xd4, 5));
  EXPECT_OK(cuMemsetD16(rows(1, 2), 0xc3d4, 5));
  EXPECT_OK(cuMemsetD32(rows(1, 4), kValue, 5));
  EXPECT_OK(cuMemsetD2D8(rows(2, 1), kPitch, 0xd4, 5, 2));
  EXPECT_OK(cuMemsetD2D16(rows(2, 2), kPitch, 0xc3d4, 5, 2));
  EXPECT_OK(cuMemsetD2D32(rows(2, 4), kPitch, kValue, 5, 2));
  EXPECT_OK(cuMemsetD8Async(rows(1, 1), 0xd4, 5, stream_));
  EXPECT_OK(cuMemsetD16Async(rows(1, 2), 0xc3d4, 5, stream_));
  EXPECT_OK(cuMemsetD32Async(rows(1, 4), kValue, 5, stream_));
  EXPECT_OK(cuMemsetD2D8Async(rows(2, 1), kPitch, 0xd4, 5, 2, stream_));
  EXPECT_OK(cuMemsetD2D16Async(rows(2, 2), kPitch, 0xc3d4, 5, 2, stream_));
  EXPECT_OK(cuMemsetD2D32Async(rows(2, 4), kPitch, kValue, 5, 2, stream_));
  EXPECT_TRUE(Download<uint8_t>(start, expected.size()) == expected);

  EXPECT_OK(cuMemsetD16(start + 1, 1, 0));
  EXPECT_AFTER_GOOD(cuMemsetD16(start, 1, 1), cuMemsetD16(start + 1, 1, 1), kInvalid);
  EXPECT_AFTER_GOOD(cuMemsetD32(start, 1, 1), cuMemsetD32(start + 2, 1, 1), kInvalid);
  EXPECT_AFTER_GOOD(cuMemsetD32(start, 1, 2), cuMemsetD32(start + expected.size() - 4, 1, 2),
                    kInvalid);
  EXPECT_STATUS(cuMemsetD2D16(start, 17, 1, 8, 2), kInvalid);
  EXPECT_STATUS(cuMemsetD2D32(start, 16, 1, 8, 2), kInvalid);
  EXPECT_STATUS(cuMemsetD8(DevicePointer(expected.data()), 1, 1), kInvalid);
}

TEST_F(DriverMemory, TheDeviceWritesPinnedAndRegisteredMemory) {
  Bytes own(5000);
  void* places[] = {nullptr, nullptr, own.data()};
  EXPECT_OK(cuMemAllocHost(&places[0], own.size()));
  EXPECT_OK(cuMemHostAlloc(&places[1], own.size(), CU_MEMHOSTALLOC_DEVICEMAP));
  EXPECT_OK(cuMemHostRegister(own.data(), own.size(), CU_MEMHOSTREGISTER_DEVICEMAP));
  for (void* host : places) {
    CUdeviceptr device = 0;
    unsigned flags = 0;
    EXPECT_OK(cuMemHostGetFlags(&flags, host));
    EXPECT_TRUE(flags == CU_MEMHOSTALLOC_DEVICEMAP);
    EXPECT_STATUS(cuMemHostGetDevicePointer(&device, host, 1), kInvalid);
    EXPECT_OK(cuMemHostGetDevicePointer(&device, host, 0));
    EXPECT_OK(cuMemsetD16Async(device + 10, 0x0707, 20, stream_));
    EXPECT_OK(cudaStreamSynchronize(stream_));
    EXPECT_TRUE(std::count(static_cast<char*>(host) + 10, static_cast<char*>(host) + 50, 7) == 40);
    EXPECT_TRUE(Attribute<int>(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, device) == CU_MEMORYTYPE_HOST);
    EXPECT_TRUE(Attribute<void*>(CU_POINTER_ATTRIBUTE_HOST_POINTER, device) == host);
    EXPECT_TRUE(Attribute<CUdeviceptr>(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, DevicePointer(host)) ==
                device);
    const unsigned on = 1;
    EXPECT_OK(cuPointerSetAttribute(&on, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, device));
    EXPECT_TRUE(Attribute<int>(CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, device) == 1);
    EXPECT_STATUS(cuPointerSetAttribute(&on, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, device), kInvalid);
  }
  EXPECT_STATUS(cuMemHostRegister(own.data(), 8, 0), CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
  EXPECT_STATUS(cuMemFreeHost(own.data()), kInvalid);
  EXPECT_OK(cuMemHostUnregister(own.data()));
  EXPECT_STATUS(cuMemHostUnregister(own.data()), CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
  EXPECT_OK(cuMemFreeHost(places[0]));
  EXPECT_OK(cudaFreeHost(places[1]));
  EXPECT_STATUS(cuMemHostAlloc(&places[0], 8, 8), kInvalid);
}

TEST_F(DriverMemory, ManagedMemoryIsSharedAndKeepsItsAdvice) {
  const Bytes source = Counting(8192);
  CUdeviceptr start = 0;
  EXPECT_STATUS(cuMemAllocManaged(&start, 0, CU_MEM_ATTACH_GLOBAL), kInvalid);
  EXPECT_OK(cuMemAllocManaged(&start, source.size(), CU_MEM_ATTACH_HOST));
  std::ranges::copy(source, static_cast<uint8_t*>(RuntimePointer(start)));
  EXPECT_OK(cuStreamAttachMemAsync(stream_, start, 0, CU_MEM_ATTACH_GLOBAL));
  EXPECT_OK(cuMemPrefetchAsync(start, source.size(), kDevice, 0, stream_));
  EXPECT_OK(cuMemcpyDtoDAsync(start, start + 4096, 4096, stream_));
  EXPECT_OK(cudaStreamSynchronize(stream_));
  EXPECT_TRUE(std::memcmp(RuntimePointer(start), &source[4096], 4096) == 0);
  EXPECT_TRUE(Attribute<int>(CU_POINTER_ATTRIBUTE_IS_MANAGED, start) == 1);

  int values[] = {7, 7, 7};
  void* data[] = {&values[1], &values[2]};
  size_t sizes[] = {4, 4};
  CUmem_range_attribute attributes[] = {CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION,
                                        CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION};
  EXPECT_OK(cuMemAdvise(start, source.size(), CU_MEM_ADVISE_SET_READ_MOSTLY, kDevice));
  EXPECT_OK(cuMemRangeGetAttribute(values, 4, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, start, 8));
  EXPECT_OK(cuMemRangeGetAttributes(data, sizes, attributes, 2, start, 8));
  EXPECT_TRUE(values[0] == 1 && values[1] == 0 && values[2] == CU_DEVICE_INVALID);
  EXPECT_STATUS(cuMemAdvise(start, 0, CU_MEM_ADVISE_SET_READ_MOSTLY, kDevice), kInvalid);
  EXPECT_STATUS(cuMemPrefetchAsync(start, 8, {CU_MEM_LOCATION_TYPE_DEVICE, 99}, 0, stream_),
                CUDA_ERROR_INVALID_DEVICE);
  EXPECT_STATUS(cuMemFreeAsync(start, stream_), CUDA_ERROR_NOT_SUPPORTED);
  EXPECT_OK(cuMemFree(start));
}

TEST_F(DriverMemory, PointerAttributesTellDeviceFromOtherMemory) {
  const DeviceMemory memory(1000);
  const CUdeviceptr start = DevicePointer(memory);
  struct Answers {
    int type = 7;
    int device = 7;
    CUdeviceptr start = 7;
    size_t size = 7;
    void* host = nullptr;
  };
  const auto ask = [](CUdeviceptr address) {
    Answers a;
    CUpointer_attribute attributes[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
        CU_POINTER_ATTRIBUTE_HOST_POINTER};
    void* data[] = {&a.type, &a.device, &a.start, &a.size, static_cast<void*>(&a.host)};
    EXPECT_OK(cuPointerGetAttributes(5, attributes, data, address));
    return a;
  };
  Answers a = ask(start + 8);
  EXPECT_TRUE(a.type == CU_MEMORYTYPE_DEVICE && a.device == 0 && a.start == start &&
              a.size == 1000 && a.host == nullptr);
  a = ask(DevicePointer(&a));
  EXPECT_TRUE(a.type == 0 && a.device == CU_DEVICE_INVALID && a.start == 7 && a.size == 7 &&
              a.host == &a);
  EXPECT_STATUS(cuPointerGetAttribute(&a.type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, DevicePointer(&a)),
                kInvalid);
  EXPECT_STATUS(cuPointerGetAttribute(&a.size, CU_POINTER_ATTRIBUTE_HOST_POINTER, start), kInvalid);
  EXPECT_STATUS(cuPointerGetAttribute(&a.size, Unknown<CUpointer_attribute>(30), start), kInvalid);
}

TEST_F(DriverMemory, PoolsAllocateInStreamOrder) {
  CUmemPoolProps properties = {};
  CUmemoryPool pool = nullptr;
  properties.location = kDevice;
  EXPECT_STATUS(cuMemPoolCreate(&pool, &properties), kInvalid);
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  EXPECT_OK(cuMemPoolCreate(&pool, &properties));
  CUdeviceptr first = 0;
  CUdeviceptr second = 0;
  EXPECT_OK(cuMemAllocAsync(&first, 1000, stream_));
  EXPECT_OK(cuMemAllocFromPoolAsync(&second, 1000, pool, stream_));
  EXPECT_TRUE(Attribute<CUmemoryPool>(CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, second) == pool);
  auto* const own = Attribute<CUmemoryPool>(CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, first);
  EXPECT_STATUS(cuMemPoolDestroy(own), kInvalid);
  EXPECT_OK(cuMemPoolTrimTo(own, 0));
  EXPECT_OK(cuMemsetD32Async(first, 42, 250, stream_));
  EXPECT_STATUS(cuMemsetD8Async(first, 1, 1001, stream_), kInvalid);
  EXPECT_OK(cuMemcpyDtoDAsync(second, first, 1000, stream_));
  EXPECT_STATUS(cuMemFreeAsync(first + 8, stream_), kInvalid);
  EXPECT_OK(cuMemFreeAsync(first, stream_));
  EXPECT_OK(cuMemPoolTrimTo(pool, 0));
  EXPECT_OK(cuMemPoolDestroy(pool));
  EXPECT_TRUE(Download<int>(second, 250) == std::vector<int>(250, 42));
  EXPECT_OK(cuMemFree(second));
  EXPECT_STATUS(cuMemAllocAsync(&first, size_t{1} << 50, stream_), CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_STATUS(cuMemAllocFromPoolAsync(&first, 8, nullptr, stream_), kInvalid);
  EXPECT_STATUS(cuMemPoolTrimTo(nullptr, 0), kInvalid);
  EXPECT_STATUS(cuMemPoolDestroy(nullptr), kInvalid);
}

TEST_F(DriverMemory, MappingsJoinUpAndShareTheirMemory) {
  CUmemAllocationProp prop = {};
  prop.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  prop.location = kDevice;
  size_t unit = 0;
  CUdeviceptr start = 0;
  CUmemGenericAllocationHandle handle = 0;
  EXPECT_OK(cuMemGetAllocationGranularity(&unit, &prop, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  EXPECT_STATUS(cuMemAddressReserve(&start, 4096, 0, 0, 0), kInvalid);
  EXPECT_OK(cuMemAddressReserve(&start, 3 * unit, 0, 0, 0));
  EXPECT_STATUS(cuMemCreate(&handle, 4096, &prop, 0), kInvalid);
  EXPECT_OK(cuMemCreate(&handle, unit, &prop, 0));
  CUmemAllocationProp found = {};
  EXPECT_OK(cuMemGetAllocationPropertiesFromHandle(&found, handle));
  EXPECT_TRUE(found.type == prop.type && found.location.type == kDevice.type);
  EXPECT_STATUS(cuMemMap(start, 2 * unit, 0, handle, 0), CUDA_ERROR_NOT_SUPPORTED);
  EXPECT_OK(cuMemMap(start, unit, 0, handle, 0));
  EXPECT_STATUS(cuMemMap(start, unit, 0, handle, 0), kInvalid);
  EXPECT_OK(cuMemMap(start + unit, unit, 0, handle, 0));
  EXPECT_OK(cuMemRelease(handle));

  // The same memory twice is a ring.
  const Bytes source = Counting(16);
  const auto write = [&](size_t end) { return cuMemcpyHtoD(start + end - 8, source.data(), 16); };
  CUmemAccessDesc access = {kDevice, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  EXPECT_STATUS(write(unit), kInvalid);
  EXPECT_STATUS(cuMemSetAccess(start, 3 * unit, &access, 1), kInvalid);
  EXPECT_OK(cuMemSetAccess(start, 2 * unit, &access, 1));
  EXPECT_AFTER_GOOD(write(unit), write(2 * unit), kInvalid);
  EXPECT_TRUE(Download<uint8_t>(start, 8) == Bytes(source.begin() + 8, source.end()));

  unsigned long long flags = 0;  // NOLINT(google-runtime-int)
  access.flags = CU_MEM_ACCESS_FLAGS_PROT_READ;
  EXPECT_OK(cuMemSetAccess(start, unit, &access, 1));
  EXPECT_OK(cuMemGetAccess(&flags, &kDevice, start + 8));
  EXPECT_TRUE(flags == CU_MEM_ACCESS_FLAGS_PROT_READ);
  EXPECT_STATUS(write(8), kInvalid);
  EXPECT_STATUS(cuMemGetAccess(&flags, &kDevice, start + (2 * unit)), kInvalid);

  CUmemGenericAllocationHandle again = 0;
  EXPECT_STATUS(cuMemRetainAllocationHandle(&again, RuntimePointer(start + (2 * unit))), kInvalid);
  EXPECT_OK(cuMemRetainAllocationHandle(&again, RuntimePointer(start + 8)));
  EXPECT_TRUE(again == handle);
  EXPECT_STATUS(cuMemFree(start), kInvalid);
  EXPECT_STATUS(cuMemAddressFree(start, 3 * unit), kInvalid);
  EXPECT_STATUS(cuMemUnmap(start, unit / 2), kInvalid);
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_OK(cuMemUnmap(start, 3 * unit));
  EXPECT_STATUS(write(unit), kInvalid);
  EXPECT_OK(cuMemRelease(again));
  EXPECT_STATUS(cuMemRelease(0), kInvalid);
  EXPECT_OK(cuMemAddressFree(start, 3 * unit));
}

}  // namespace
}  // namespace gpuwire::conformance
