#include "proto/wire/ring.h"

#include <gtest/gtest.h>

#include <random>
#include <string>
#include <thread>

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

}  // namespace
}  // namespace gpuwire::wire
