#include <algorithm>
#include <vector>

#include "tests/benchmarks/work.h"

namespace bench {
namespace {

// Square matrices whose product is all ones. Each call adds alpha to every element of C, so the
// result tells that none was lost.
class Product {
 public:
  explicit Product(int side)
      : side_(side), a_(Filled(1.F / side)), b_(Filled(1)), c_(OnDevice(Bytes())) {
    CHECK(cublasCreate(&blas_));
  }

  // Clears C, and makes one call so that the timed ones find the device and the link awake.
  void Begin() {
    CHECK(cudaMemset(c_, 0, Bytes()));
    sum_ = 0;
    Add(1);
    CHECK(cudaDeviceSynchronize());
  }

  void Add(float alpha) {
    const float beta = 1;
    CHECK(cublasSgemm(blas_, CUBLAS_OP_N, CUBLAS_OP_N, side_, side_, side_, &alpha, a_, side_, b_,
                      side_, &beta, c_, side_));
    sum_ += alpha;
  }

  void Queue(int calls) {
    for (int i = 0; i < calls; ++i) Add(1);
    CHECK(cudaDeviceSynchronize());
  }

  // Reads the last elements of C back, by default as many as a small C has.
  template <int kCount = 64 * 64>
  void Verify() const {
    float last[kCount];
    CHECK(cudaMemcpy(last, c_ + side_ * side_ - kCount, sizeof last, cudaMemcpyDeviceToHost));
    Require(std::count(last, last + kCount, sum_) == kCount, "C is not the sum of the products");
  }

 private:
  size_t Bytes() const { return sizeof(float) * side_ * side_; }

  float* Filled(float value) const {
    return OnDevice(Bytes(), std::vector<float>(side_ * side_, value).data());
  }

  const int side_;
  float* const a_;
  float* const b_;
  float* const c_;
  cublasHandle_t blas_ = nullptr;
  float sum_ = 0;
};

Product& Small() {
  static Product product(64);
  return product;
}

template <typename Body>
double Time(Product& product, const Turn& turn, const Body& body) {
  product.Begin();
  const double seconds = Repeat(turn, body);
  product.Verify();
  return seconds;
}

int QueuedCalls(const Turn& turn) { return turn.small ? 200 : 10'000; }

}  // namespace

void Queued(const Turn& turn) {
  const int calls = QueuedCalls(turn);
  Report("queued", 1e6 / calls * Time(Small(), turn, [&] { Small().Queue(calls); }));
}

// The worker has a short cut for a request that it has just seen. None of these is one.
void Distinct(const Turn& turn) {
  const int calls = QueuedCalls(turn);
  Product& product = Small();
  const double seconds = Time(product, turn, [&] {
    for (int i = 0; i < calls; ++i) product.Add(i % 2 == 0 ? i + 1 : 1 - i);  // A pair adds one.
    CHECK(cudaDeviceSynchronize());
  });
  Report("distinct", 1e6 / calls * seconds);
}

void ReadBack(const Turn& turn) {
  Product& product = Small();
  const double seconds = Time(product, turn, [&] {
    product.Add(1);
    product.Verify<1>();
  });
  Report("readback", 1e6 * seconds);
}

void Large(const Turn& turn) {
  constexpr int kCalls = 10;
  static Product product(turn.small ? 256 : 4096);
  Report("large", 1e3 / kCalls * Time(product, turn, [] { product.Queue(kCalls); }));
}

// One process's part of a total rate: how many calls it made, and from when to when.
void Share(const Turn& turn) {
  const int batch = QueuedCalls(turn) / 10;
  int calls = 0;
  Small().Begin();
  const double begin = Now();
  Repeat(turn, [&] {
    Small().Queue(batch);
    calls += batch;
  });
  const double end = Now();
  Small().Verify();
  Report("calls", calls);
  Report("begin", begin);
  Report("end", end);
}

}  // namespace bench
