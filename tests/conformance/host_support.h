// What the tests of pinned memory, managed memory and callbacks share.

#ifndef GPUWIRE_TESTS_CONFORMANCE_HOST_SUPPORT_H_
#define GPUWIRE_TESTS_CONFORMANCE_HOST_SUPPORT_H_

#include <atomic>
#include <cstddef>
#include <deque>
#include <functional>
#include <thread>

#include "tests/conformance/support.h"

namespace gpuwire::conformance {

inline Values Read(const float* values, size_t count) { return {values, values + count}; }

inline void Write(float* to, const Values& values) {
  for (const double value : values) *to++ = static_cast<float>(value);
}

inline Values Times(double factor, Values values) {
  for (double& value : values) value *= factor;
  return values;
}

template <typename T>
void** Out(T*& pointer) {
  return reinterpret_cast<void**>(&pointer);
}

// A stream that ignores the legacy one, with a cuBLAS handle on it.
class StreamTest : public DeviceTest {
 protected:
  void Open() override {
    EXPECT_OK(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    EXPECT_OK(cublasCreate(&blas_));
    EXPECT_OK(cublasSetStream(blas_, stream_));
    // CUDA waits for the device when it loads a kernel, which must not happen behind a Hold.
    const DeviceArray warm(false, {1});
    Scale(2, warm.data(), 1);
  }

  void Close() override {
    EXPECT_OK(cublasDestroy(blas_));
    EXPECT_OK(cudaStreamDestroy(stream_));
  }

  void Scale(float factor, float* x, int count) const {
    EXPECT_OK(cublasSscal(blas_, count, &factor, x, 1));
  }

  void Queue(cudaStream_t stream, std::function<void()> work) {
    EXPECT_OK(cudaLaunchHostFunc(
        stream, [](void* data) { (*static_cast<std::function<void()>*>(data))(); },
        &queued_.emplace_back(std::move(work))));
  }

  // The stream goes no further until `released_`.
  void Hold(cudaStream_t stream) {
    released_ = false;
    Queue(stream, [this] {
      while (!released_) std::this_thread::yield();
    });
  }

  cudaStream_t stream_ = nullptr;
  cublasHandle_t blas_ = nullptr;
  std::atomic<bool> released_ = false;

 private:
  std::deque<std::function<void()>> queued_;
};

}  // namespace gpuwire::conformance

#endif  // GPUWIRE_TESTS_CONFORMANCE_HOST_SUPPORT_H_
