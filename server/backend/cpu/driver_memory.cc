// The driver's allocations, pools, memsets and pointer attributes.

#include "server/backend/cpu/driver_memory.h"

#include <sys/mman.h>

#include <bit>
#include <cstring>

#include "server/backend/cpu/copy.h"
#include "server/backend/cpu/device.h"
#include "server/backend/cpu/registry.h"

namespace gpuwire::cpu {
namespace {

using Pools = Registry<CUmemPoolProps>;

constexpr uint64_t kDevicesPool = UINT64_MAX;

void** Out(CUdeviceptr* address) { return reinterpret_cast<void**>(address); }

CUresult Set(CUdeviceptr to, size_t pitch, uint32_t value, size_t bytes, size_t width,
             size_t height, Queue queue) {
  if (width == 0 || height == 0) return CUDA_SUCCESS;
  if ((to | (height > 1 ? pitch : 0)) % bytes != 0 || width > SIZE_MAX / bytes) {
    return Refuse("the address or the pitch is no multiple of the value's size");
  }
  return AsDriver(
      Fill({Address(to), pitch, height}, value, bytes, {width * bytes, height, 1}, queue));
}

bool IsPool(CUmemoryPool pool) {
  const auto number = std::bit_cast<uint64_t>(pool);
  return number == kDevicesPool || Pools::Get().Find(number);
}

// Nothing is kept for later allocations, so a pool holds what is not yet freed.
CUresult AllocateFrom(uint64_t pool, CUdeviceptr* address, size_t size, CUstream stream) {
  return AsDriver(WithStream(stream, [&](const StreamRef& /*stream*/) {
    MemoryPool& device = MemoryPool::Device();
    const size_t most = Pools::Get().Find(pool).value_or(CUmemPoolProps{}).maxSize;
    if (most != 0 && size > most - device.BytesIn(pool))
      return Fail(cudaErrorMemoryAllocation, "the pool would exceed its maxSize");
    GPUWIRE_CPU_TRY(Allocate(device, Out(address), size));
    if (const auto block = device.Find(Address(*address))) block->pool = pool;
    return cudaSuccess;
  }));
}

// Work of other streams may still use the pages, by the program's mistake. So they are emptied now,
// and unmapped once all that work has run.
void Retire(const std::shared_ptr<MemoryPool::Block>& block) {
  if (block == nullptr) return;
  madvise(block->start, block->size, MADV_DONTNEED);
  cudaStream_t handle = CreateStream({.flags = cudaStreamNonBlocking});
  Enqueue(FindStream(handle), [block] {}, PendingInDevice());
  DestroyStream(handle);
}

template <typename T>
CUresult Store(void* data, T value) {
  std::memcpy(data, &value, sizeof value);
  return CUDA_SUCCESS;
}

// With `lenient`, what the memory lacks is zero.
CUresult Describe(void* data, CUpointer_attribute attribute, CUdeviceptr address, bool lenient) {
  const auto pinned = MemoryPool::Pinned().Find(Address(address));
  const auto block = pinned ? pinned : MemoryPool::Device().Find(Address(address));
  const bool on_host = pinned || (block && block->managed);
  if (!lenient && (!block || (attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER && !on_host))) {
    return Refuse("the address is in no memory that has this attribute");
  }
  const MemoryPool::Block nothing(nullptr, 0, /*registered=*/true);
  const MemoryPool::Block& b = block ? *block : nothing;
  const bool ordinary = block && b.pool == 0 && !b.mapped;
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:  // The worker knows which.
      return Store<uint64_t>(data, ordinary ? 1 : 0);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return Store<int>(data, !block ? 0 : pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
      return Store(data, block ? address : 0);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      return Store(data, on_host ? address : 0);
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
      return Store<int>(data, b.synchronizes || (block && !pinned) ? 1 : 0);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID:
      return Store(data, block ? b.id : 0);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      return Store<int>(data, b.managed ? 1 : 0);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return Store<int>(data, block ? 0 : CU_DEVICE_INVALID);
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
      return Store<int>(data, ordinary && !on_host ? 1 : 0);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
      return Store(data, std::bit_cast<uint64_t>(b.start));
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
      return Store(data, b.size);
    case CU_POINTER_ATTRIBUTE_MAPPED:
      return Store<int>(data, block ? 1 : 0);
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
      return Store<int>(data, block ? CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE : 0);
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
      return Store(data, b.pool);
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
      return Store<uint64_t>(data, CU_MEM_HANDLE_TYPE_NONE);
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE:
      return Store(data, 0);
    default:
      return Refuse("the CPU backend does not have this attribute");
  }
}

}  // namespace

extern "C" {

CUresult cuMemAlloc_v2(CUdeviceptr* address, size_t size) {
  return size == 0 ? Refuse("the size is zero") : AsDriver(cudaMalloc(Out(address), size));
}

CUresult cuMemAllocPitch_v2(CUdeviceptr* address, size_t* pitch, size_t width, size_t height,
                            unsigned element) {
  if (width == 0 || height == 0 || (element != 4 && element != 8 && element != 16)) {
    return Refuse("a dimension is zero, or an element has not 4, 8 or 16 bytes");
  }
  return AsDriver(cudaMallocPitch(Out(address), pitch, width, height));
}

CUresult cuMemFree_v2(CUdeviceptr address) { return AsDriver(cudaFree(Address(address))); }

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext /*to_context*/, CUdeviceptr from,
                      CUcontext /*from_context*/, size_t count) {
  return AsDriver(cudaMemcpyPeer(Address(to), 0, Address(from), 0, count));
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext /*to_context*/, CUdeviceptr from,
                           CUcontext /*from_context*/, size_t count, CUstream stream) {
  return AsDriver(cudaMemcpyPeerAsync(Address(to), 0, Address(from), 0, count, stream));
}

CUresult cuMemsetD8_v2(CUdeviceptr to, unsigned char value, size_t count) {
  return Set(to, 0, value, sizeof value, count, 1, kNow);
}

CUresult cuMemsetD16_v2(CUdeviceptr to, unsigned short value, size_t count) {
  return Set(to, 0, value, sizeof value, count, 1, kNow);
}

CUresult cuMemsetD32_v2(CUdeviceptr to, unsigned value, size_t count) {
  return Set(to, 0, value, sizeof value, count, 1, kNow);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
  return Set(to, 0, value, sizeof value, count, 1, stream);
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream) {
  return Set(to, 0, value, sizeof value, count, 1, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  return Set(to, 0, value, sizeof value, count, 1, stream);
}

CUresult cuMemsetD2D8_v2(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
                         size_t height) {
  return Set(to, pitch, value, sizeof value, width, height, kNow);
}

CUresult cuMemsetD2D16_v2(CUdeviceptr to, size_t pitch, unsigned short value, size_t width,
                          size_t height) {
  return Set(to, pitch, value, sizeof value, width, height, kNow);
}

CUresult cuMemsetD2D32_v2(CUdeviceptr to, size_t pitch, unsigned value, size_t width,
                          size_t height) {
  return Set(to, pitch, value, sizeof value, width, height, kNow);
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
                           size_t height, CUstream stream) {
  return Set(to, pitch, value, sizeof value, width, height, stream);
}

CUresult cuMemsetD2D16Async(CUdeviceptr to, size_t pitch, unsigned short value, size_t width,
                            size_t height, CUstream stream) {
  return Set(to, pitch, value, sizeof value, width, height, stream);
}

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value, size_t width,
                            size_t height, CUstream stream) {
  return Set(to, pitch, value, sizeof value, width, height, stream);
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) {
  return AsDriver(Guarded([&] {
    if (pool == nullptr || properties == nullptr ||
        std::bit_cast<int>(properties->allocType) != CU_MEM_ALLOCATION_TYPE_PINNED ||
        std::bit_cast<int>(properties->location.type) != CU_MEM_LOCATION_TYPE_DEVICE ||
        properties->location.id != 0) {
      return InvalidValue("a pool holds pinned memory of a device that exists");
    }
    *pool = std::bit_cast<CUmemoryPool>(Pools::Get().Add(*properties));
    return cudaSuccess;
  }));
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
  if (!Pools::Get().Find(std::bit_cast<uint64_t>(pool)))
    return Refuse("the pool is not live, or is the device's own");
  Pools::Get().Remove(std::bit_cast<uint64_t>(pool));
  return CUDA_SUCCESS;
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t /*least*/) {
  return IsPool(pool) ? CUDA_SUCCESS : Refuse("the pool is not live");
}

// For the worker.
CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value) {
  if (attribute != CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT) return CUDA_ERROR_NOT_SUPPORTED;
  return Store(value, MemoryPool::Device().BytesIn(std::bit_cast<uint64_t>(pool)));
}

CUresult cuMemAllocAsync(CUdeviceptr* address, size_t size, CUstream stream) {
  return AllocateFrom(kDevicesPool, address, size, stream);
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t size, CUmemoryPool pool,
                                 CUstream stream) {
  return IsPool(pool) ? AllocateFrom(std::bit_cast<uint64_t>(pool), address, size, stream)
                      : Refuse("the pool is not live");
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream handle) {
  return AsDriver(WithStream(handle, [&](const StreamRef& stream) {
    if (address == 0) return cudaSuccess;
    const auto block = MemoryPool::Device().Find(Address(address));
    if (!block || block->start != Address(address))
      return InvalidValue("the address is not the start of device memory");
    if (block->managed)
      return Fail(cudaErrorNotSupported, "managed memory cannot be freed in a stream");
    Enqueue(stream, [start = block->start] { Retire(MemoryPool::Device().Remove(start)); });
    return cudaSuccess;
  }));
}

CUresult cuPointerGetAttribute(void* data, CUpointer_attribute attribute, CUdeviceptr address) {
  return Describe(data, attribute, address, /*lenient=*/false);
}

// NOLINTNEXTLINE(readability-non-const-parameter): NVIDIA's declaration.
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** data,
                                CUdeviceptr address) {
  for (unsigned i = 0; i < count; ++i)
    GPUWIRE_CPU_TRY(Describe(data[i], attributes[i], address, /*lenient=*/true));
  return CUDA_SUCCESS;
}

CUresult cuPointerSetAttribute(const void* value, CUpointer_attribute attribute,
                               CUdeviceptr address) {
  auto block = MemoryPool::Pinned().Find(Address(address));
  if (!block) block = MemoryPool::Device().Find(Address(address));
  if (!block || std::bit_cast<int>(attribute) != CU_POINTER_ATTRIBUTE_SYNC_MEMOPS) {
    return Refuse("only CU_POINTER_ATTRIBUTE_SYNC_MEMOPS of an allocation can be set");
  }
  block->synchronizes = *static_cast<const unsigned*>(value) != 0;
  return CUDA_SUCCESS;
}

}  // extern "C"

}  // namespace gpuwire::cpu
