// Virtual memory. Physical memory is a file in memory, and a mapping with access is an allocation.
// The worker has checked that ranges are reserved, and hold only whole mappings.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "server/backend/cpu/driver_memory.h"
#include "server/backend/cpu/registry.h"

namespace gpuwire::cpu {
namespace {

constexpr size_t kGranule = size_t{2} << 20;
constexpr int kReserved = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

struct Physical {
  int file;
  size_t size;
  CUmemAllocationProp properties;
};

using Physicals = Registry<Physical>;

struct Mapping {
  size_t size;
  unsigned access = CU_MEM_ACCESS_FLAGS_PROT_NONE;
};

std::mutex mappings_mutex;

std::map<CUdeviceptr, Mapping>& Mappings() {
  static auto& mappings = *new std::map<CUdeviceptr, Mapping>;
  return mappings;
}

CUresult RunOut(const char* reason) { return Fail(CUDA_ERROR_OUT_OF_MEMORY, reason); }

CUresult CheckLocation(const CUmemLocation& location) {
  if (std::bit_cast<int>(location.type) != CU_MEM_LOCATION_TYPE_DEVICE)
    return Refuse("the location is no device");
  return location.id == 0 ? CUDA_SUCCESS
                          : Fail(CUDA_ERROR_INVALID_DEVICE, "the CPU backend has one device");
}

// The mappings that fill a range without a gap, or none.
auto Filling(CUdeviceptr address, size_t size) {
  const auto first = Mappings().find(address);
  auto last = first;
  CUdeviceptr reached = address;
  for (; last != Mappings().end() && last->first == reached && reached - address < size; ++last)
    reached += last->second.size;
  return std::ranges::subrange(first, reached - address == size ? last : first);
}

}  // namespace

extern "C" {

CUresult cuMemGetAllocationGranularity(size_t* granularity,
                                       const CUmemAllocationProp* /*properties*/,
                                       CUmemAllocationGranularity_flags option) {
  if (std::bit_cast<unsigned>(option) > CU_MEM_ALLOC_GRANULARITY_RECOMMENDED)
    return Refuse("the option is unknown");
  return AsDriver(Answer<cudaError_t>(granularity, kGranule));
}

CUresult cuMemAddressReserve(CUdeviceptr* address, size_t size, size_t alignment,
                             CUdeviceptr wanted, unsigned long long flags) {
  if (size == 0 || (size | wanted) % kGranule != 0 || (alignment & (alignment - 1)) != 0 ||
      flags != 0) {
    return Refuse(
        "the size or the address is not in granules, the alignment is no power of two, or flags is "
        "not zero");
  }
  alignment = std::max(alignment, kGranule);
  void* const got = size > SIZE_MAX - alignment
                        ? MAP_FAILED
                        : mmap(Address(wanted), size + alignment, PROT_NONE, kReserved, -1, 0);
  if (got == MAP_FAILED) return RunOut("the process has no such range of addresses");
  const size_t lead = (alignment - (std::bit_cast<size_t>(got) % alignment)) % alignment;
  *address = std::bit_cast<CUdeviceptr>(got) + lead;
  if (lead != 0) munmap(got, lead);
  munmap(Address(*address + size), alignment - lead);
  return CUDA_SUCCESS;
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size) {
  return munmap(Address(address), size) == 0 ? CUDA_SUCCESS : Refuse("the range is not reserved");
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t size,
                     const CUmemAllocationProp* properties, unsigned long long flags) {
  if (size == 0 || size % kGranule != 0 || flags != 0 ||
      std::bit_cast<int>(properties->type) != CU_MEM_ALLOCATION_TYPE_PINNED) {
    return Refuse("the size is not in granules, the type is not pinned, or flags is not zero");
  }
  GPUWIRE_CPU_TRY(CheckLocation(properties->location));
  const int file =
      size > MemoryPool::Device().Available() ? -1 : memfd_create("gpuwire-physical", MFD_CLOEXEC);
  if (file < 0 || ftruncate(file, static_cast<off_t>(size)) != 0) {
    if (file >= 0) close(file);
    return RunOut("the host is out of memory or files");
  }
  *handle = Physicals::Get().Add({file, size, *properties});
  return CUDA_SUCCESS;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  const std::optional<Physical> physical = Physicals::Get().Find(handle);
  if (!physical) return Refuse("the handle is not live");
  Physicals::Get().Remove(handle);
  close(physical->file);
  return CUDA_SUCCESS;
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* properties,
                                                CUmemGenericAllocationHandle handle) {
  const std::optional<Physical> physical = Physicals::Get().Find(handle);
  return physical ? AsDriver(Answer<cudaError_t>(properties, physical->properties))
                  : Refuse("the handle is not live");
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long flags) {
  const std::optional<Physical> physical = Physicals::Get().Find(handle);
  if (!physical || (address | size) % kGranule != 0 || flags != 0) {
    return Refuse("the handle is not live, the range is not in granules, or flags is not zero");
  }
  if (offset != 0 || size != physical->size)
    return Fail(CUDA_ERROR_NOT_SUPPORTED, "only all of the memory can be mapped");
  if (mmap(Address(address), size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, physical->file,
           0) == MAP_FAILED) {
    return RunOut("the process can have no more mappings");
  }
  const std::scoped_lock lock(mappings_mutex);
  Mappings()[address] = {size};
  return CUDA_SUCCESS;
}

// Queued work must still find the pages.
CUresult cuMemUnmap(CUdeviceptr address, size_t size) {
  Wait(PendingInDevice());
  const std::scoped_lock lock(mappings_mutex);
  const auto mappings = std::ranges::subrange(Mappings().lower_bound(address),
                                              Mappings().lower_bound(address + size));
  for (const auto& [start, mapping] : mappings) MemoryPool::Device().Remove(Address(start));
  Mappings().erase(mappings.begin(), mappings.end());
  Wait(PendingInDevice());
  return mmap(Address(address), size, PROT_NONE, kReserved | MAP_FIXED, -1, 0) == MAP_FAILED
             ? Refuse("the range is not in pages")
             : CUDA_SUCCESS;
}

// Only copies and memsets respect read-only memory, since a fault would end the worker.
CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc* access,
                        size_t count) {
  const std::scoped_lock lock(mappings_mutex);
  const auto mappings = Filling(address, size);
  if (count == 0 || mappings.empty())
    return Refuse("count is zero, or a part of the range is not mapped");
  unsigned flags = 0;
  for (const CUmemAccessDesc& one : std::span(access, count)) {
    if (CheckLocation(one.location) != CUDA_SUCCESS) return CUDA_ERROR_INVALID_VALUE;
    flags = std::bit_cast<unsigned>(one.flags);
    if (flags == 2 || flags > CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
      return Refuse("the flags are no CUmemAccess_flags");
  }
  MemoryPool& device = MemoryPool::Device();
  for (auto& [start, mapping] : mappings) {
    if (flags == 0) {
      device.Remove(Address(start));
    } else if (mapping.access == 0) {
      if (!device.Register(Address(start), mapping.size))
        return RunOut("the allocations would exceed the host's memory");
      device.Find(Address(start))->mapped = true;
    }
    if (flags != 0) device.Find(Address(start))->read_only = flags == CU_MEM_ACCESS_FLAGS_PROT_READ;
    mapping.access = flags;
  }
  return CUDA_SUCCESS;
}

CUresult cuMemGetAccess(unsigned long long* flags, const CUmemLocation* location,
                        CUdeviceptr address) {
  GPUWIRE_CPU_TRY(CheckLocation(*location));
  const std::scoped_lock lock(mappings_mutex);
  auto found = Mappings().upper_bound(address);
  if (found != Mappings().begin()) --found;
  if (found == Mappings().end() || address - found->first >= found->second.size)
    return Refuse("the address is not mapped");
  *flags = found->second.access;
  return CUDA_SUCCESS;
}

}  // extern "C"

}  // namespace gpuwire::cpu
