// Keeps device addresses and this process's own memory apart. Device pointers are the worker's real
// addresses, so the pages that each allocation covers are mapped here without access. The state is
// the process's, since the allocations of several sessions may overlap. Thread-safe.

#ifndef GPUWIRE_CLIENT_CPP_RESERVED_PAGES_H_
#define GPUWIRE_CLIENT_CPP_RESERVED_PAGES_H_

#include <cstdint>
#include <memory>

namespace gpuwire::client {

struct AddressRange {
  uint64_t begin = 0;
  uint64_t end = 0;
};

// A device allocation, whose pages stay reserved while it lives.
class Allocation {
 public:
  // Null if the process uses any of the pages, or cannot map them. With an `owner`, it is pinned or
  // managed memory: the pages can be read and written, and only that owner's allocations share
  // them.
  static std::shared_ptr<Allocation> Reserve(uint64_t address, uint64_t size, uint64_t owner = 0);

  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  const uint64_t address;
  const uint64_t size;

 private:
  Allocation(uint64_t address, uint64_t size) : address(address), size(size) {}
};

// Whether the address is on a page without access, and so cannot be host memory.
bool IsDeviceAddress(uint64_t address);

// Whether every page of the range is mapped.
bool IsMapped(uint64_t address, uint64_t size);

// The run of the process's mappings that `range` touches, with or without the pages that lack
// access. Empty if it touches none.
AddressRange HostMemoryAround(AddressRange range, bool with_reserved = false);

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_RESERVED_PAGES_H_
