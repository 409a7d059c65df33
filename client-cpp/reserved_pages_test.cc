#include "client-cpp/reserved_pages.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <random>
#include <vector>

#include "proto/wire/c_function.h"

namespace gpuwire::client {
namespace {

class ReservedPages : public testing::Test {
 protected:
  static constexpr uint64_t kPages = 64;

  // Finds a free range, with a free page on either side.
  ReservedPages() {
    void* area = mmap(nullptr, (kPages + 2) * page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    munmap(area, (kPages + 2) * page_);
    base_ = wire::ToSlot(area) + page_;
  }

  uint64_t Page(uint64_t index) const { return base_ + (index * page_); }
  bool IsMapped(uint64_t index) const {
    return msync(wire::FromSlot<void*>(Page(index)), page_, MS_ASYNC) == 0;
  }

  const uint64_t page_ = sysconf(_SC_PAGESIZE);
  uint64_t base_;
};

TEST_F(ReservedPages, APageIsMappedExactlyWhileAnAllocationTouchesIt) {
  std::mt19937 random(1);
  std::vector<std::shared_ptr<Allocation>> live(6);
  for (int round = 0; round < 500; ++round) {
    std::shared_ptr<Allocation>& slot = live[random() % live.size()];
    slot = Allocation::Reserve(base_ + (random() % (56 * page_)), 1 + (random() % (8 * page_)));
    ASSERT_NE(slot, nullptr);
    for (uint64_t index = 0; index < kPages; ++index) {
      const bool touched = std::ranges::any_of(live, [&](const auto& a) {
        return a != nullptr && a->address < Page(index + 1) && a->address + a->size > Page(index);
      });
      ASSERT_EQ(IsDeviceAddress(Page(index)), touched);
      ASSERT_EQ(IsMapped(index), touched);
    }
  }
}

TEST_F(ReservedPages, ACollisionLeavesEverythingAsItWas) {
  const auto neighbour = Allocation::Reserve(Page(2), 1);
  void* host = mmap(wire::FromSlot<void*>(Page(5)), 2 * page_, PROT_READ,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  EXPECT_EQ(Allocation::Reserve(Page(0), 6 * page_), nullptr);
  for (uint64_t index = 0; index < 8; ++index) {
    EXPECT_EQ(IsDeviceAddress(Page(index)), index == 2);
    EXPECT_EQ(IsMapped(index), index == 2 || index == 5 || index == 6);
  }
  const AddressRange taken = HostMemoryAround({Page(0), Page(6)});
  EXPECT_EQ(taken.begin, Page(5));
  EXPECT_EQ(taken.end, Page(7));
  EXPECT_EQ(HostMemoryAround({Page(10), Page(12)}).end, 0);
  munmap(host, 2 * page_);
}

}  // namespace
}  // namespace gpuwire::client
