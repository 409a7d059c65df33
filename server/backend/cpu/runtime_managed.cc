// Managed memory. It is device memory that remembers its advice, which has no other effect.

#include <algorithm>
#include <any>
#include <mutex>
#include <span>
#include <vector>

#include "server/backend/cpu/runtime.h"

namespace gpuwire::cpu {
namespace {

constexpr size_t kPageBytes = 4096;

// Locations are device numbers, cudaCpuDeviceId or cudaInvalidDeviceId.
struct Page {
  int8_t read_mostly = 0;
  int8_t preferred = cudaInvalidDeviceId;
  int8_t prefetched = cudaInvalidDeviceId;
  int8_t accessed_by_device = 0;
  int8_t accessed_by_host = 0;
};
using Pages = std::span<Page>;

std::mutex pages_mutex;

template <typename Body>
cudaError_t WithPages(const void* start, size_t size, const Body& body) {
  const auto block = MemoryPool::Device().Find(start);
  const std::scoped_lock lock(pages_mutex);
  auto* pages = block ? std::any_cast<std::vector<Page>>(&block->note) : nullptr;
  if (pages == nullptr || size == 0 || size > block->size - block->OffsetOf(start)) {
    return InvalidValue("the range is empty, or not within managed memory");
  }
  const size_t first = block->OffsetOf(start) / kPageBytes;
  const size_t last = (block->OffsetOf(start) + size - 1) / kPageBytes;
  return body(Pages(*pages).subspan(first, last - first + 1));
}

cudaError_t Set(Pages pages, int8_t Page::* member, int value) {
  for (Page& page : pages) page.*member = static_cast<int8_t>(value);
  return cudaSuccess;
}

// The value that all pages have, or else `otherwise`.
int Common(Pages pages, int8_t Page::* member, int otherwise) {
  const auto same = [&](const Page& page) { return page.*member == pages[0].*member; };
  return std::ranges::all_of(pages, same) ? pages[0].*member : otherwise;
}

bool HasType(cudaMemLocation location) {
  return location.type >= cudaMemLocationTypeDevice &&
         location.type <= cudaMemLocationTypeHostNumaCurrent;
}

// cudaInvalidDeviceId for a device that does not exist.
int NumberOf(cudaMemLocation location) {
  if (location.type != cudaMemLocationTypeDevice) return cudaCpuDeviceId;
  return location.id == 0 ? 0 : cudaInvalidDeviceId;
}

int TypeOf(int number) {
  if (number == cudaInvalidDeviceId) return cudaMemLocationTypeInvalid;
  return number == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
}

cudaError_t Advise(Pages pages, cudaMemoryAdvise advice, int location) {
  if (advice == cudaMemAdviseSetReadMostly) return Set(pages, &Page::read_mostly, 1);
  if (advice == cudaMemAdviseUnsetReadMostly) return Set(pages, &Page::read_mostly, 0);
  if (advice == cudaMemAdviseUnsetPreferredLocation) {
    return Set(pages, &Page::preferred, cudaInvalidDeviceId);
  }
  if (location == cudaInvalidDeviceId) return InvalidValue("the location is no device");
  if (advice == cudaMemAdviseSetPreferredLocation) return Set(pages, &Page::preferred, location);
  if (advice != cudaMemAdviseSetAccessedBy && advice != cudaMemAdviseUnsetAccessedBy) {
    return InvalidValue("the advice is not a cudaMemoryAdvise");
  }
  return Set(pages, location == 0 ? &Page::accessed_by_device : &Page::accessed_by_host,
             advice == cudaMemAdviseSetAccessedBy ? 1 : 0);
}

// Empty for an unknown attribute.
std::vector<int> Attribute(Pages pages, cudaMemRangeAttribute attribute) {
  const int preferred = Common(pages, &Page::preferred, cudaInvalidDeviceId);
  const int prefetched = Common(pages, &Page::prefetched, cudaInvalidDeviceId);
  switch (attribute) {
    case cudaMemRangeAttributeReadMostly:
      return {Common(pages, &Page::read_mostly, 0)};
    case cudaMemRangeAttributePreferredLocation:
    case cudaMemRangeAttributePreferredLocationId:
      return {preferred};
    case cudaMemRangeAttributePreferredLocationType:
      return {TypeOf(preferred)};
    case cudaMemRangeAttributeLastPrefetchLocation:
    case cudaMemRangeAttributeLastPrefetchLocationId:
      return {prefetched};
    case cudaMemRangeAttributeLastPrefetchLocationType:
      return {TypeOf(prefetched)};
    case cudaMemRangeAttributeAccessedBy: {
      std::vector<int> accessors;
      if (Common(pages, &Page::accessed_by_device, 0) != 0) accessors.push_back(0);
      if (Common(pages, &Page::accessed_by_host, 0) != 0) accessors.push_back(cudaCpuDeviceId);
      accessors.push_back(cudaInvalidDeviceId);
      return accessors;
    }
  }
  return {};
}

}  // namespace

extern "C" {

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
  return Guarded([&] {
    if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost) {
      return InvalidValue("flags is neither cudaMemAttachGlobal nor cudaMemAttachHost");
    }
    GPUWIRE_CPU_TRY(Allocate(MemoryPool::Device(), pointer, size));
    if (const auto block = MemoryPool::Device().Find(*pointer)) {
      const std::scoped_lock lock(pages_mutex);
      block->managed = true;
      block->note = std::vector<Page>((size + kPageBytes - 1) / kPageBytes);
    }
    return cudaSuccess;
  });
}

cudaError_t cudaMemAdvise(const void* start, size_t size, cudaMemoryAdvise advice,
                          cudaMemLocation location) {
  return Guarded([&] {
    if (!HasType(location)) return InvalidValue("the location has no type");
    return WithPages(start, size,
                     [&](Pages pages) { return Advise(pages, advice, NumberOf(location)); });
  });
}

cudaError_t cudaMemPrefetchAsync(const void* start, size_t size, cudaMemLocation location,
                                 unsigned flags, cudaStream_t handle) {
  return WithStream(handle, [&](const StreamRef& /*stream*/) {
    if (!HasType(location) || flags != 0)
      return InvalidValue("an untyped location, or unknown flags");
    const int number = NumberOf(location);
    if (number == cudaInvalidDeviceId)
      return Fail(cudaErrorInvalidDevice, "there is no such device");
    return WithPages(start, size,
                     [&](Pages pages) { return Set(pages, &Page::prefetched, number); });
  });
}

cudaError_t cudaMemRangeGetAttribute(void* data, size_t data_size, cudaMemRangeAttribute attribute,
                                     const void* start, size_t size) {
  return Guarded([&] {
    return WithPages(start, size, [&](Pages pages) {
      std::vector<int> values = Attribute(pages, attribute);
      const bool list = attribute == cudaMemRangeAttributeAccessedBy;
      if (values.empty() || data == nullptr || data_size == 0 || data_size % sizeof(int) != 0 ||
          (!list && data_size != sizeof(int))) {
        return InvalidValue("the attribute is unknown, or `data` does not suit it");
      }
      values.resize(data_size / sizeof(int), cudaInvalidDeviceId);
      std::ranges::copy(values, static_cast<int*>(data));
      return cudaSuccess;
    });
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t handle, void* start, size_t size,
                                     unsigned flags) {
  return WithStream(handle, [&](const StreamRef& stream) {
    const auto block = MemoryPool::Device().Find(start);
    if (!block || block->start != start || (size != 0 && size != block->size)) {
      return InvalidValue("the range is not a whole allocation");
    }
    if (flags == cudaMemAttachSingle && stream == FindStream(nullptr)) {
      return InvalidValue("cudaMemAttachSingle needs a stream other than the legacy one");
    }
    return WithPages(start, block->size, [](Pages /*pages*/) { return cudaSuccess; });
  });
}

}  // extern "C"
}  // namespace gpuwire::cpu
