// Sessions come and go, and leave nothing behind in the gateway or the client.

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <span>
#include <string>
#include <vector>

#include "tests/support/client_fixture.h"
#include "tests/support/long_run.h"

namespace gpuwire::test {
namespace {

class SoakTest : public ClientTest {
 protected:
  struct Holdings {
    int descriptors;
    size_t bytes;
  };

  SoakTest() : ClientTest({"--grace_period=2m"}) {}

  static Holdings Of(pid_t process) {
    return {DescriptorCount(process), ProcBytes(std::to_string(process) + "/status", "VmRSS")};
  }

  // Each thread opens several sessions in turn.
  void Wave(int threads) {
    InParallel(threads, [&](int thread) {
      for (int i = 0; i < 3; ++i) {
        const char* transport = (thread + i) % 2 == 0 ? "grpc" : "auto";
        const SessionScope scope(Session({.server = server_.address(), .transport = transport}));
        const Scaler scaler;
        EXPECT_TRUE(RoundTrips(Allocate(kMiB + 1), kMiB + 1));
        EXPECT_OK(scaler.Scale(3));
        EXPECT_EQ(scaler.Read(), 3);
      }
    });
    EXPECT_TRUE(Eventually([&] { return server_.Workers().size() == 1; }));
  }
};

TEST_F(SoakTest, NothingGrows) {
  if (OnGpu()) GTEST_SKIP() << "So many contexts would not fit a GPU.";
  ASSERT_TRUE(session_.Connect());
  const LongRun run(4);
  const int threads = run.is_long() ? 64 : 6;
  const pid_t gateway = server_.process().id();
  std::vector<Holdings> in_gateway;
  std::vector<Holdings> in_client;
  for (int wave = 0; run.Wants(wave) && !HasFailure(); ++wave) {
    Wave(threads);
    in_gateway.push_back(Of(gateway));
    in_client.push_back(Of(getpid()));
  }
  // The allocator keeps what the busiest moment needed, and connections close a little late, so the
  // least of the last quarter is held to the most of the first half.
  for (const std::vector<Holdings>* all : {&in_gateway, &in_client}) {
    const std::span<const Holdings> early(all->data(), (all->size() + 1) / 2);
    const auto late = std::span(*all).last((all->size() + 3) / 4);
    const int descriptors = std::ranges::max(early, {}, &Holdings::descriptors).descriptors;
    const size_t bytes = std::ranges::max(early, {}, &Holdings::bytes).bytes;
    const size_t late_bytes = std::ranges::min(late, {}, &Holdings::bytes).bytes;
    const pid_t process = all == &in_gateway ? gateway : getpid();
    EXPECT_TRUE(Eventually([&] { return DescriptorCount(process) <= descriptors + threads; }));
    EXPECT_LE(late_bytes, bytes + (32 * kMiB));
    std::printf("%zu sessions: %d descriptors, then %d; %zu MiB, then %zu\n",
                all->size() * threads * 3, descriptors, DescriptorCount(process), bytes / kMiB,
                late_bytes / kMiB);
  }
}

}  // namespace
}  // namespace gpuwire::test
