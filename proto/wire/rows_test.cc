#include "proto/wire/rows.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <string>

namespace gpuwire::wire {
namespace {

void CheckPacking(const Rows& rows, Box box, uint64_t pitch, uint64_t slice, std::mt19937& random) {
  std::string source(rows.extent(), '.');
  std::string expected;
  for (uint64_t i = 0; i < box.height * box.depth; ++i) {
    const uint64_t row = (i / box.height * slice) + (i % box.height);
    for (uint64_t column = 0; column < box.width; ++column) {
      expected += source.at((row * pitch) + column) = static_cast<char>('a' + (random() % 26));
    }
  }
  std::string packed(rows.packed_size(), '?');
  std::string restored(rows.extent(), '.');
  for (uint64_t offset = 0, size = 0; offset < packed.size(); offset += size) {
    size =
        std::min<uint64_t>(1 + (random() % (random() % 2 == 0 ? 40 : 400)), packed.size() - offset);
    rows.Pack(source.data(), offset, size, &packed[offset]);
    rows.Unpack(&packed[offset], offset, size, restored.data());
  }
  EXPECT_EQ(packed, expected);
  EXPECT_EQ(restored, source);
}

TEST(Rows, AnyCutOfThePackedBytesRestoresTheRowsAndLeavesTheGaps) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    const int width = static_cast<int>(random() % 12);
    const int height = static_cast<int>(random() % 12);
    const int pitch = width + static_cast<int>(random() % 3);
    const int depth = static_cast<int>(random() % 5);
    const int slice = height + static_cast<int>(random() % 3);
    const std::optional<Rows> rows = Rows::Make(width, height, pitch, depth, slice);
    if (!rows) FAIL() << width << " by " << height << " with pitch " << pitch;
    CheckPacking(*rows, Box(width, height, depth), pitch, slice, random);
  }
}

TEST(Rows, RefusesWhatCannotBeCopied) {
  EXPECT_FALSE(Rows::Make(-1, 1, 1));
  EXPECT_FALSE(Rows::Make(1, -1, 1));
  EXPECT_FALSE(Rows::Make(8, 2, 7));
  EXPECT_FALSE(Rows::Make(INT64_MAX, 1, INT64_MAX));
  EXPECT_FALSE(Rows::Make(1, int64_t{1} << 32, int64_t{1} << 32));
  EXPECT_FALSE(Rows::Make(8, 2, 8, 2, 1));
  EXPECT_FALSE(Rows::Make(1, 1, 1, int64_t{1} << 32, int64_t{1} << 32));
  EXPECT_TRUE(Rows::Make(8, 0, 7));
}

}  // namespace
}  // namespace gpuwire::wire
