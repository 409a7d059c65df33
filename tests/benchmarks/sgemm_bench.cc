// Times one kind of work for each line "WORK SECONDS" of its input, and answers with a line: the
// figures and "ok", or "failed" and the reason. Its first line is its process id. It knows only
// CUDA's C API, so the same binary measures NVIDIA's libraries and, with lib/compat on
// LD_LIBRARY_PATH, gpuwire's.

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>

#include "tests/benchmarks/work.h"

namespace bench {
namespace {

void Device(const Turn&) {
  cudaDeviceProp properties{};
  CHECK(cudaGetDeviceProperties(&properties, 0));
  std::printf(" %s", properties.name);
}

// This means something only as the first work of a process.
void Connect(const Turn&) {
  const double start = Now();
  float* const memory = OnDevice(sizeof(float));
  const double taken = Now() - start;
  const float sent = 42;
  float received = 0;
  CHECK(cudaMemcpy(memory, &sent, sizeof sent, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(&received, memory, sizeof received, cudaMemcpyDeviceToHost));
  Require(received == sent, "the first allocation does not hold what was written");
  Report("connect", taken * 1e3);
}

constexpr struct {
  std::string_view name;
  void (*run)(const Turn&);
} kWorks[] = {{"device", Device},     {"connect", Connect},   {"queued", Queued},
              {"distinct", Distinct}, {"readback", ReadBack}, {"large", Large},
              {"share", Share},       {"request", Request},   {"pageable", Pageable},
              {"pinned", Pinned},     {"launches", Launches}};

void Run(std::string_view name, const Turn& turn) {
  for (const auto& work : kWorks) {
    if (work.name == name) return work.run(turn);
  }
  throw std::runtime_error("there is no work called " + std::string(name));
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  bench::Turn turn{.seconds = 0, .small = argc == 2 && argv[1] == std::string_view("small")};
  if (argc > 1 && !turn.small) {
    std::fputs("Usage: echo WORK SECONDS | sgemm_bench [small]\n", stderr);
    return EXIT_FAILURE;
  }
  std::printf("%d\n", getpid());
  int status = EXIT_SUCCESS;
  std::string name;
  while (std::fflush(stdout) == 0 && std::cin >> name >> turn.seconds && name != "quit") {
    try {
      bench::Run(name, turn);
      std::puts(" ok");
    } catch (const std::exception& error) {
      std::printf("failed %s\n", error.what());
      status = EXIT_FAILURE;
    }
  }
  return status;
}
