// What the backend's unit tests share.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_TESTING_H_
#define GPUWIRE_SERVER_BACKEND_CPU_TESTING_H_

#include <gtest/gtest.h>

#include <chrono>
#include <future>
#include <memory>
#include <vector>

#include "common/cuda_api.h"

#define EXPECT_OK(call) EXPECT_EQ(static_cast<int>(call), 0)

namespace gpuwire::cpu {

// Keeps a stream from running later work until it is released or destroyed.
class Hold {
 public:
  explicit Hold(cudaStream_t stream) {
    const auto block = [](void* gate) {
      std::unique_ptr<std::future<void>>(static_cast<std::future<void>*>(gate))->wait();
    };
    EXPECT_OK(cudaLaunchHostFunc(stream, block, new std::future(open_->get_future())));
  }

  void Release() { open_.reset(); }

 private:
  std::unique_ptr<std::promise<void>> open_ = std::make_unique<std::promise<void>>();
};

// Expects `call` to return only after the release of `hold`. The pause can only make a missing wait
// show: a correct backend passes however slow the machine is.
template <typename Call>
void ExpectWaitsFor(Hold& hold, const Call& call) {
  auto status = std::async(std::launch::async, call);
  EXPECT_TRUE(status.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout);
  hold.Release();
  EXPECT_OK(status.get());
}

// Makes streams, events and memory that last until the test ends.
class BackendTest : public testing::Test {
 protected:
  ~BackendTest() override {
    EXPECT_OK(cudaDeviceSynchronize());
    for (cudaStream_t stream : streams_) EXPECT_OK(cudaStreamDestroy(stream));
    for (cudaEvent_t event : events_) EXPECT_OK(cudaEventDestroy(event));
    for (void* memory : allocations_) EXPECT_OK(cudaFree(memory));
  }

  cudaStream_t NewStream(unsigned flags = cudaStreamNonBlocking) {
    EXPECT_OK(cudaStreamCreateWithFlags(&streams_.emplace_back(), flags));
    return streams_.back();
  }

  // An event recorded in `stream` now.
  cudaEvent_t Mark(cudaStream_t stream) {
    EXPECT_OK(cudaEventCreate(&events_.emplace_back()));
    EXPECT_OK(cudaEventRecord(events_.back(), stream));
    return events_.back();
  }

  template <typename T>
  T* Upload(const std::vector<T>& values) {
    const size_t bytes = values.size() * sizeof(T);
    EXPECT_OK(cudaMalloc(&allocations_.emplace_back(), bytes));
    EXPECT_OK(cudaMemcpy(allocations_.back(), values.data(), bytes, cudaMemcpyHostToDevice));
    return static_cast<T*>(allocations_.back());
  }

  template <typename T>
  static std::vector<T> Download(const T* memory, size_t count, cudaStream_t stream = nullptr) {
    std::vector<T> values(count);
    EXPECT_OK(cudaMemcpyAsync(values.data(), memory, count * sizeof(T), cudaMemcpyDefault, stream));
    return values;
  }

 private:
  std::vector<cudaStream_t> streams_;
  std::vector<cudaEvent_t> events_;
  std::vector<void*> allocations_;
};

}  // namespace gpuwire::cpu

#endif  // GPUWIRE_SERVER_BACKEND_CPU_TESTING_H_
