// A copy that no 32-bit number can measure.

#include <algorithm>
#include <atomic>
#include <cstring>
#include <iostream>
#include <memory>
#include <thread>

#include "tests/support/client_fixture.h"

namespace gpuwire::test {
namespace {

constexpr size_t kSize = 3072 * kMiB;

size_t AvailableBytes() {
  size_t available = ProcBytes("meminfo", "MemAvailable");
  for (const char* file : {"memory.max", "memory/memory.limit_in_bytes"}) {
    const size_t limit =
        std::strtoull(ReadFile(std::string("/sys/fs/cgroup/") + file).c_str(), nullptr, 10);
    if (limit != 0) available = std::min(available, limit);
  }
  return available;
}

// Some kernels keep no high-water mark, so this samples too.
size_t PeakBytesDuring(pid_t process, const std::function<void()>& body) {
  const std::string status = std::to_string(process) + "/status";
  std::atomic<bool> done = false;
  size_t peak = 0;
  std::thread sampler([&] {
    do {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      peak = std::max(peak, ProcBytes(status, "VmRSS"));
    } while (!done);
  });
  body();
  done = true;
  sampler.join();
  return std::max(peak, ProcBytes(status, "VmHWM"));
}

// The pattern's period is odd, so a chunk that is off by any power of two shows.
void CopyBothWays(size_t size) {
  const Bytes pattern = Pattern(kMiB + 7, size);
  const auto part = [&](size_t offset) { return std::min(pattern.size(), size - offset); };
  const auto host = std::make_unique_for_overwrite<char[]>(size);
  for (size_t at = 0; at < size; at += pattern.size())
    std::memcpy(&host[at], pattern.data(), part(at));
  char* const device = Allocate(size);
  ASSERT_OK(cudaMemcpy(device, host.get(), size, cudaMemcpyHostToDevice));
  EXPECT_TRUE(Download(device + size - 99, 99) == Bytes(&host[size - 99], host.get() + size));

  std::memset(host.get(), 0, size);
  ASSERT_OK(cudaMemcpy(host.get(), device, size, cudaMemcpyDeviceToHost));
  for (size_t at = 0; at < size; at += pattern.size()) {
    ASSERT_EQ(std::memcmp(&host[at], pattern.data(), part(at)), 0) << "from byte " << at;
  }
  EXPECT_OK(cudaFree(device));
}

using HugeCopyTest = ClientTest;

TEST_F(HugeCopyTest, ThreeGibibytesGoBothWaysAndTheGatewayDoesNotGrow) {
  const size_t needed = ((OnGpu() ? 1 : 2) * kSize) + (1024 * kMiB);
  if (AvailableBytes() < needed) GTEST_SKIP() << "it needs " << needed / kMiB << " MiB of memory";
  const pid_t gateway = server_.process().id();
  const size_t small = PeakBytesDuring(gateway, [] { CopyBothWays(128 * kMiB); });
  const size_t huge = PeakBytesDuring(gateway, [] { CopyBothWays(kSize); });
  std::cout << "The gateway's peak: " << small / kMiB << " MiB with 128 MiB, " << huge / kMiB
            << " MiB with 3 GiB\n";
  EXPECT_GT(small, 0);
  EXPECT_LT(huge, small + (64 * kMiB));
}

}  // namespace
}  // namespace gpuwire::test
