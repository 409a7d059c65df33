#include <cstdint>

#include "tests/benchmarks/work.h"
#include "tests/support/kernels.h"

namespace bench {
namespace {

CUfunction LoadAdd() {
  CUmodule module = nullptr;
  CUfunction add = nullptr;
  CHECK(cuModuleLoadData(&module, gpuwire::test::kKernels));
  CHECK(cuModuleGetFunction(&add, module, "add"));
  return add;
}

}  // namespace

// Each launch adds another amount, so the worker has no short cut, and the sum tells that none was
// lost.
void Launches(const Turn& turn) {
  constexpr uint32_t kLaunches = 10'000;
  constexpr unsigned kThreads = 32;
  static float* sums = OnDevice(kThreads * sizeof(uint32_t));
  static CUfunction add = LoadAdd();
  uint32_t expected = 0;
  const auto queue = [&](uint32_t launches) {
    for (uint32_t amount = 1; amount <= launches; ++amount) {
      void* parameters[] = {static_cast<void*>(&sums), &amount};
      CHECK(cuLaunchKernel(add, 1, 1, 1, kThreads, 1, 1, 0, nullptr, parameters, nullptr));
      expected += amount;
    }
    CHECK(cudaDeviceSynchronize());
  };
  CHECK(cudaMemset(sums, 0, kThreads * sizeof(uint32_t)));
  queue(1);
  const double seconds = Repeat(turn, [&] { queue(kLaunches); });
  uint32_t last = 0;
  CHECK(cudaMemcpy(&last, sums + kThreads - 1, sizeof last, cudaMemcpyDeviceToHost));
  Require(last == expected, "the result is not the sum of the amounts");
  Report("launches", 1e3 * seconds);
}

}  // namespace bench
