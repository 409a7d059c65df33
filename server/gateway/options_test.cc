#include "server/gateway/options.h"

#include <gtest/gtest.h>

namespace gpuwire::gateway {
namespace {

TEST(ParseSize, ReadsBinaryAndDecimalUnits) {
  EXPECT_EQ(ParseSize("256MiB").value_or(0), 256 << 20);
  EXPECT_EQ(ParseSize(" 2 gib ").value_or(0), 2ULL << 30);
  EXPECT_EQ(ParseSize("3MB").value_or(0), 3'000'000);
  EXPECT_EQ(ParseSize("4096").value_or(0), 4096);
}

TEST(ParseSize, RefusesWhatItWouldHaveToGuess) {
  for (const char* text : {"MiB", "0", "-1", "1.5GiB", "1,024", "256M", "99999999TiB"}) {
    EXPECT_FALSE(ParseSize(text).ok()) << text;
  }
}

TEST(CheckListenAddress, AcceptsLoopbackOnly) {
  for (const char* address : {"127.0.0.1:7447", "127.8.9.1:0", "localhost:1", "[::1]:65535"}) {
    EXPECT_TRUE(CheckListenAddress(address).ok()) << address;
  }
  for (const char* address : {"0.0.0.0:1", "[::]:1", "127.example:1", ":1", "127.0.0.1", "::1:1",
                              "127.0.0.1:65536", "unix:/run/gpuwire:1"}) {
    EXPECT_FALSE(CheckListenAddress(address).ok()) << address;
  }
}

}  // namespace
}  // namespace gpuwire::gateway
