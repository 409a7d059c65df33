// Times small queued calls, round trips and large copies. It knows only CUDA's C API, so the same
// binary measures NVIDIA's libraries and, with lib/compat on LD_LIBRARY_PATH, gpuwire's.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

#include "common/cuda_api.h"

namespace {

constexpr int kSide = 64;
constexpr int kElements = kSide * kSide;
constexpr int kRepeats = 5;
constexpr int kQueuedCalls = 10'000;
constexpr int kRoundTrips = 1'000;
constexpr size_t kCopyBytes = size_t{256} << 20;

void Require(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "sgemm_bench: %s failed\n", what);
  std::exit(EXIT_FAILURE);
}

#define CHECK(call) Require((call) == 0, #call)

template <typename T>
T* Allocate(size_t count) {
  void* memory = nullptr;
  CHECK(cudaMalloc(&memory, count * sizeof(T)));
  return static_cast<T*>(memory);
}

// Runs `body` once to warm up, then prints what its repeats took, in seconds times `scale`.
template <typename Body>
void Measure(const char* name, double scale, const Body& body) {
  body();
  std::vector<double> times;
  for (int i = 0; i < kRepeats; ++i) {
    const auto start = std::chrono::steady_clock::now();
    body();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    times.push_back(taken.count() * scale);
  }
  std::ranges::sort(times);
  std::printf("cpp %s median=%.2f min=%.2f max=%.2f\n", name, times[kRepeats / 2], times.front(),
              times.back());
}

// Every call adds exactly one to each element of C, so the result tells that none was lost.
void MeasureSgemm() {
  cublasHandle_t blas = nullptr;
  CHECK(cublasCreate(&blas));
  float* const a = Allocate<float>(kElements);
  float* const b = Allocate<float>(kElements);
  float* const c = Allocate<float>(kElements);
  std::vector<float> host(kElements, 0.125);
  CHECK(cublasSetVector(kElements, sizeof(float), host.data(), 1, a, 1));
  CHECK(cublasSetVector(kElements, sizeof(float), host.data(), 1, b, 1));
  CHECK(cudaMemset(c, 0, kElements * sizeof(float)));

  int calls = 0;
  const auto sgemm = [&] {
    const float one = 1;
    CHECK(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, kSide, kSide, kSide, &one, a, kSide, b, kSide,
                      &one, c, kSide));
    ++calls;
  };
  Measure("queued_sgemm_us", 1e6 / kQueuedCalls, [&] {
    for (int i = 0; i < kQueuedCalls; ++i) sgemm();
    CHECK(cudaDeviceSynchronize());
  });
  CHECK(cublasGetVector(kElements, sizeof(float), c, 1, host.data(), 1));
  Require(std::ranges::count(host, static_cast<float>(calls)) == kElements, "the check of C");

  // The worker has a short cut for a request that it has just seen. None of these is one.
  float* const scratch = Allocate<float>(kElements);
  Measure("queued_distinct_sgemm_us", 1e6 / kQueuedCalls, [&] {
    const float beta = 1;
    CHECK(cudaMemset(scratch, 0, kElements * sizeof(float)));
    for (int i = 0; i < kQueuedCalls; ++i) {
      const auto alpha = static_cast<float>(i % 2 == 0 ? i + 1 : 1 - i);  // Each pair adds one.
      CHECK(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, kSide, kSide, kSide, &alpha, a, kSide, b,
                        kSide, &beta, scratch, kSide));
    }
    CHECK(cudaDeviceSynchronize());
  });
  CHECK(cublasGetVector(kElements, sizeof(float), scratch, 1, host.data(), 1));
  Require(std::ranges::count(host, kQueuedCalls / 2.F) == kElements, "the check of the sums");

  Measure("sgemm_and_read_back_us", 1e6 / kRoundTrips, [&] {
    for (int i = 0; i < kRoundTrips; ++i) {
      sgemm();
      float first = 0;
      CHECK(cudaMemcpy(&first, c, sizeof first, cudaMemcpyDeviceToHost));
      Require(first == static_cast<float>(calls), "the check of the read-back");
    }
  });
  CHECK(cublasDestroy(blas));
  for (float* matrix : {a, b, c, scratch}) CHECK(cudaFree(matrix));
}

void MeasureCopies() {
  std::vector<unsigned> sent(kCopyBytes / sizeof(unsigned));
  std::vector<unsigned> received(sent.size());
  std::iota(sent.begin(), sent.end(), 1U);
  char* const device = Allocate<char>(kCopyBytes);
  Measure("upload_256MiB_ms", 1e3, [&] {
    CHECK(cudaMemcpy(device, sent.data(), kCopyBytes, cudaMemcpyHostToDevice));
    CHECK(cudaDeviceSynchronize());
  });
  Measure("download_256MiB_ms", 1e3,
          [&] { CHECK(cudaMemcpy(received.data(), device, kCopyBytes, cudaMemcpyDeviceToHost)); });
  Require(sent == received, "the check of the copied bytes");
  CHECK(cudaFree(device));
}

}  // namespace

int main() {
  cudaDeviceProp properties{};
  CHECK(cudaGetDeviceProperties(&properties, 0));
  std::printf("device %s\n", properties.name);
  MeasureSgemm();
  MeasureCopies();
}
