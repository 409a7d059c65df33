#include "client-cpp/reserved_pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <fstream>
#include <iterator>
#include <limits>
#include <map>
#include <mutex>
#include <shared_mutex>

#include "proto/wire/c_function.h"

namespace gpuwire::client {
namespace {

// MAP_FIXED_NOREPLACE, which glibc 2.28 may lack. A kernel without it takes the address as a hint.
constexpr int kFixedNoReplace = 0x100000;

AddressRange PagesOf(uint64_t address, uint64_t size) {
  static const uint64_t kPage = sysconf(_SC_PAGESIZE);
  return {address / kPage * kPage, (address + size + kPage - 1) / kPage * kPage};
}

bool Map(uint64_t begin, uint64_t end, bool accessible) {
  void* wanted = wire::FromSlot<void*>(begin);
  void* got = mmap(wanted, end - begin, accessible ? PROT_READ | PROT_WRITE : PROT_NONE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | kFixedNoReplace, -1, 0);
  if (got != wanted && got != MAP_FAILED) munmap(got, end - begin);
  return got == wanted;
}

// How many allocations use each page.
class PageCounts {
 public:
  bool Acquire(AddressRange pages, uint64_t owner) {
    const std::scoped_lock lock(mutex_);
    const auto last = Split(pages.end);
    for (auto step = Split(pages.begin); step != last; ++step) {
      Use& use = step->second;
      if (use.count == 0 ? !Map(step->first, std::next(step)->first, owner != 0)
                         : use.owner != owner) {
        ReleaseLocked({pages.begin, step->first});
        Merge(pages);
        return false;
      }
      use = {use.count + 1, owner};
    }
    Merge(pages);
    return true;
  }

  void Release(AddressRange pages) {
    const std::scoped_lock lock(mutex_);
    ReleaseLocked(pages);
    Merge(pages);
  }

  bool LacksAccess(uint64_t address) {
    const std::shared_lock lock(mutex_);
    const Use& use = std::prev(steps_.upper_bound(address))->second;
    return use.count != 0 && use.owner == 0;
  }

 private:
  struct Use {
    bool operator==(const Use&) const = default;

    int count = 0;
    uint64_t owner = 0;
  };
  using Steps = std::map<uint64_t, Use>;

  Steps::iterator Split(uint64_t address) {
    return steps_.try_emplace(address, std::prev(steps_.upper_bound(address))->second).first;
  }

  void ReleaseLocked(AddressRange pages) {
    const auto last = Split(pages.end);
    for (auto step = Split(pages.begin); step != last; ++step) {
      if (--step->second.count != 0) continue;
      step->second.owner = 0;
      munmap(wire::FromSlot<void*>(step->first), std::next(step)->first - step->first);
    }
  }

  void Merge(AddressRange pages) {
    auto step = steps_.lower_bound(pages.begin);
    while (step != steps_.end() && step->first <= pages.end) {
      const bool redundant = step != steps_.begin() && std::prev(step)->second == step->second;
      step = redundant ? steps_.erase(step) : std::next(step);
    }
  }

  std::shared_mutex mutex_;
  Steps steps_ = {{0, {0, 0}}};  // Each use holds from its address to the next one.
};

PageCounts& Counts() {
  static auto& counts = *new PageCounts;
  return counts;
}

}  // namespace

std::shared_ptr<Allocation> Allocation::Reserve(uint64_t address, uint64_t size, uint64_t owner) {
  const AddressRange pages = PagesOf(address, size);
  if (pages.end <= pages.begin || !Counts().Acquire(pages, owner)) return nullptr;
  return std::shared_ptr<Allocation>(new Allocation(address, size));
}

Allocation::~Allocation() { Counts().Release(PagesOf(address, size)); }

bool IsDeviceAddress(uint64_t address) { return Counts().LacksAccess(address); }

bool IsMapped(uint64_t address, uint64_t size) {
  const AddressRange pages = PagesOf(address, size);
  return pages.end >= address + size && address + size >= address &&
         msync(wire::FromSlot<void*>(pages.begin), pages.end - pages.begin, MS_ASYNC) == 0;
}

AddressRange HostMemoryAround(AddressRange range, bool with_reserved) {
  std::ifstream maps("/proc/self/maps");
  AddressRange run;
  char dash = 0;
  for (AddressRange mapping; maps >> std::hex >> mapping.begin >> dash >> mapping.end;) {
    maps.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    if (!with_reserved && IsDeviceAddress(mapping.begin) && IsDeviceAddress(mapping.end - 1))
      continue;
    if (mapping.begin != run.end && run.end <= range.begin) run.begin = mapping.begin;
    if (mapping.begin != run.end && mapping.begin >= range.end) break;
    run.end = mapping.end;
  }
  return run.end > range.begin && run.begin < range.end ? run : AddressRange{};
}

}  // namespace gpuwire::client
