#include "proto/wire/rows.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <string>

namespace gpuwire::wire {
namespace {

void CheckPacking(const Rows& rows, int width, int height, int pitch, std::mt19937& random) {
  std::string source(rows.extent(), '.');
  std::string expected;
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column) {
      expected += source[(row * pitch) + column] = static_cast<char>('a' + (random() % 26));
    }
  }
  std::string packed(rows.packed_size(), '?');
  std::string restored(rows.extent(), '.');
  for (uint64_t offset = 0, size = 0; offset < packed.size(); offset += size) {
    size = std::min<uint64_t>(1 + (random() % 40), packed.size() - offset);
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
    const std::optional<Rows> rows = Rows::Make(width, height, pitch);
    if (!rows) FAIL() << width << " by " << height << " with pitch " << pitch;
    CheckPacking(*rows, width, height, pitch, random);
  }
}

TEST(Rows, RefusesWhatCannotBeCopied) {
  EXPECT_FALSE(Rows::Make(-1, 1, 1));
  EXPECT_FALSE(Rows::Make(1, -1, 1));
  EXPECT_FALSE(Rows::Make(8, 2, 7));
  EXPECT_FALSE(Rows::Make(INT64_MAX, 1, INT64_MAX));
  EXPECT_FALSE(Rows::Make(1, int64_t{1} << 32, int64_t{1} << 32));
  EXPECT_TRUE(Rows::Make(8, 0, 7));
}

}  // namespace
}  // namespace gpuwire::wire
