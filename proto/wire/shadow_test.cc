#include "proto/wire/shadow.h"

#include <gtest/gtest.h>

#include <random>
#include <string>
#include <utility>
#include <vector>

namespace gpuwire::wire {
namespace {

struct Side {
  using Differences = std::vector<std::pair<uint64_t, std::string>>;

  explicit Side(size_t size) : memory(size, 0), shadow(Shadow::Make(memory.data(), size)) {}

  Differences Take(uint64_t offset, uint64_t size) const {
    Differences taken;
    shadow->TakeDifferences(
        offset, size, [&](uint64_t at, std::string_view bytes) { taken.emplace_back(at, bytes); });
    return taken;
  }

  std::string memory;
  std::unique_ptr<Shadow> shadow;
};

TEST(Shadow, SidesThatWriteDifferentBytesAgreeThoughTheirDifferencesCross) {
  constexpr size_t kSize = (2 * kInlineBytes) + 77;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): failures must repeat.
  Side sides[] = {Side(kSize), Side(kSize)};
  std::string expected(kSize, 0);
  for (int round = 0; round < 20; ++round) {
    const size_t begin = random() % kSize;
    const size_t step = 1 + (random() % (round % 2 == 0 ? 3 : 5000));
    for (size_t i = begin; i < kSize; i += step) {
      sides[random() % 2].memory[i] = expected[i] = static_cast<char>(random());
    }
    const Side::Differences taken[] = {sides[0].Take(0, kSize), sides[1].Take(0, kSize)};
    for (const int to : {0, 1}) {
      for (const auto& [offset, bytes] : taken[1 - to]) {
        EXPECT_LE(bytes.size(), kInlineBytes);
        sides[to].shadow->Apply(offset, bytes);
      }
      ASSERT_TRUE(sides[to].memory == expected);
      EXPECT_TRUE(sides[to].Take(0, kSize).empty());
    }
  }
}

TEST(Shadow, OnlyWhatHasChangedInTheRangeIsTaken) {
  Side side(kMiB);
  side.memory[9] = side.memory[10] = side.memory[kMiB - 1] = 5;
  EXPECT_EQ(side.Take(10, 2), Side::Differences({{10, {5, 0}}}));
  size_t bytes = 0;
  for (const auto& [offset, difference] : side.Take(0, kMiB)) bytes += difference.size();
  EXPECT_EQ(bytes, 2048);
}

}  // namespace
}  // namespace gpuwire::wire
