#include "proto/wire/ring.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "tests/support/long_run.h"

namespace gpuwire::wire {
namespace {

class RingTest : public testing::Test {
 protected:
  static constexpr size_t kCapacity = 256;

  alignas(64) char memory_[Ring::kHeaderBytes + kCapacity] = {};
  Ring writer_{memory_, kCapacity};
  Ring reader_{memory_, kCapacity};
};

std::string RandomMessage(std::mt19937& random) {
  std::string message(random() % 249, 0);
  for (char& c : message) c = static_cast<char>(random());
  return message;
}

TEST_F(RingTest, MessagesOfEverySizeArriveWholeAndInOrder) {
  const std::jthread producer([&] {
    std::mt19937 random(1);
    for (int i = 0; i < 5000; ++i) EXPECT_TRUE(writer_.Write(RandomMessage(random)));
  });
  std::mt19937 random(1);
  std::string message;
  for (int i = 0; i < 5000; ++i) {
    EXPECT_TRUE(reader_.Read(message));
    EXPECT_EQ(message, RandomMessage(random));
  }
}

TEST_F(RingTest, RefusesAMessageThatCouldNeverFit) {
  EXPECT_FALSE(writer_.Write(std::string(kCapacity - 7, 'x')));
  EXPECT_TRUE(writer_.Write(std::string(kCapacity - 8, 'x')));
}

TEST_F(RingTest, AWaitForRoomCanBeAbandoned) {
  ASSERT_TRUE(writer_.Write(std::string(200, 'x')));
  EXPECT_FALSE(writer_.Write(std::string(200, 'y'), [] { return true; }));
}

TEST_F(RingTest, ClosingEndsAWaitButKeepsWhatHasArrived) {
  ASSERT_TRUE(writer_.Write("last"));
  const std::jthread closer([&] { reader_.Close(); });
  std::string message;
  EXPECT_TRUE(reader_.Read(message));
  EXPECT_EQ(message, "last");
  EXPECT_FALSE(reader_.Read(message));
}

TEST_F(RingTest, ASleeperThatIsRousedAsksAgainWhetherAMessageIsExpected) {
  std::atomic<int> asked = 0;
  const std::jthread producer([&] {
    while (asked < 3) reader_.Rouse();
    EXPECT_TRUE(writer_.Write("late"));
  });
  std::string message;
  EXPECT_TRUE(reader_.Read(message, [&] { return ++asked < 0; }));
  EXPECT_EQ(message, "late");
}

TEST_F(RingTest, ALengthThatLiesIsNotFollowed) {
  ASSERT_TRUE(writer_.Write("short"));
  memory_[Ring::kHeaderBytes + 3] = 1;
  std::string message;
  EXPECT_FALSE(reader_.Read(message));
  EXPECT_EQ(message, "");
}

TEST_F(RingTest, APositionThatLiesIsNotFollowed) {
  memory_[4] = 1;
  std::string message;
  EXPECT_FALSE(reader_.Read(message));
}

// The other side scribbles on the positions and the messages between any two steps.
TEST(RingFuzz, NeitherEndLeavesItsMemory) {
  constexpr size_t kCapacity = 256;
  constexpr size_t kMargin = 4096;
  constexpr size_t kBytes = Ring::kHeaderBytes + kCapacity;
  constexpr char kOutside = '\xee';  // Nothing inside is ever given this value.
  const auto give_up = [] { return true; };
  const test::LongRun run(300);
  int seed = 0;
  int received = 0;
  for (; run.Wants(seed) && !HasFailure(); ++seed) {
    std::mt19937 random(seed);
    struct alignas(64) {
      char bytes[kMargin + kBytes + kMargin];
    } memory;
    std::ranges::fill(memory.bytes, kOutside);
    char* const inside = memory.bytes + kMargin;
    std::fill_n(inside, kBytes, 0);
    Ring writer(inside, kCapacity);
    Ring reader(inside, kCapacity);
    for (int step = 0; step < 40; ++step) {
      const size_t places[] = {random() % 3, 64 + (random() % 3), random() % 72,
                               Ring::kHeaderBytes + (random() % kCapacity)};
      if (random() % 8 == 0) inside[places[random() % 4]] = static_cast<char>(random() % 128);
      writer.Write(std::string(random() % 128, 'm'), give_up);
      std::string message;
      const auto allocate = [&](size_t size) {
        EXPECT_LE(size, kCapacity) << "seed " << seed;
        message.resize(size);
        return message.data();
      };
      if (random() % 4 != 0 && reader.Read(allocate, give_up)) ++received;
      EXPECT_EQ(message.find(kOutside), std::string::npos) << "seed " << seed;
    }
    EXPECT_EQ(std::ranges::count(std::span(memory.bytes, kMargin), kOutside), kMargin);
    EXPECT_EQ(std::ranges::count(std::span(inside + kBytes, kMargin), kOutside), kMargin);
  }
  EXPECT_GT(received, seed);
  RecordProperty("inputs", seed);
}

}  // namespace
}  // namespace gpuwire::wire
