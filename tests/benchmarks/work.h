// The kinds of work that sgemm_bench times. Each function makes its operands at its first call and
// keeps them, repeats its work for a turn, checks the results, and prints " NAME FIGURE" pairs.
// A failed call or a wrong result throws.

#ifndef GPUWIRE_TESTS_BENCHMARKS_WORK_H_
#define GPUWIRE_TESTS_BENCHMARKS_WORK_H_

#include <chrono>
#include <cstddef>
#include <cstdio>
#include <stdexcept>
#include <string>

#include "common/cuda_api.h"

namespace bench {

struct Turn {
  double seconds;  // The least time to go on for.
  bool small;      // Sizes for the CPU backend. The same in all of a process's turns.
};

void Queued(const Turn& turn);
void Distinct(const Turn& turn);
void Launches(const Turn& turn);
void ReadBack(const Turn& turn);
void Large(const Turn& turn);
void Share(const Turn& turn);
void Request(const Turn& turn);
void Pageable(const Turn& turn);
void Pinned(const Turn& turn);

inline void Require(bool condition, const char* otherwise) {
  if (!condition) throw std::runtime_error(otherwise);
}

inline void Check(int status, const char* call) {
  if (status != 0) throw std::runtime_error(call + (" returned " + std::to_string(status)));
}

#define CHECK(call) ::bench::Check(call, #call)

inline void Report(const char* name, double figure) { std::printf(" %s %.6f", name, figure); }

// Seconds on a clock that all of the machine's processes share.
inline double Now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Runs `body` until the turn is over, at least once. Returns the mean seconds of a run.
template <typename Body>
double Repeat(const Turn& turn, const Body& body) {
  const double start = Now();
  for (int runs = 1;; ++runs) {
    body();
    if (const double taken = Now() - start; taken >= turn.seconds) return taken / runs;
  }
}

// Device memory that lasts as long as the process, filled from `host` if there is one.
inline float* OnDevice(size_t bytes, const void* host = nullptr) {
  void* memory = nullptr;
  CHECK(cudaMalloc(&memory, bytes));
  if (host != nullptr) CHECK(cudaMemcpy(memory, host, bytes, cudaMemcpyHostToDevice));
  return static_cast<float*>(memory);
}

}  // namespace bench

#endif  // GPUWIRE_TESTS_BENCHMARKS_WORK_H_
