// Support for tests that go through the C++ client.

#ifndef GPUWIRE_TESTS_SUPPORT_CLIENT_FIXTURE_H_
#define GPUWIRE_TESTS_SUPPORT_CLIENT_FIXTURE_H_

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <future>
#include <mutex>
#include <queue>
#include <string>
#include <thread>
#include <vector>

#include "common/cuda_api.h"      // IWYU pragma: export
#include "gmock/gmock.h"          // IWYU pragma: export
#include "gpuwire/gpuwire.h"      // IWYU pragma: export
#include "gtest/gtest.h"          // IWYU pragma: export
#include "tests/faults/faults.h"  // IWYU pragma: export
#include "tests/support/server.h"

// Success is zero in each of the three libraries.
#define EXPECT_OK(call) EXPECT_EQ(static_cast<int>(call), 0) << ::gpuwire::LastErrorDetail()
#define ASSERT_OK(call) ASSERT_EQ(static_cast<int>(call), 0) << ::gpuwire::LastErrorDetail()

namespace gpuwire::test {

using Bytes = std::vector<char>;

// Bytes in which a misplaced chunk shows.
Bytes Pattern(size_t size, uint64_t seed);

// Like all that the helpers here create, the allocation ends with the session.
template <typename T = char>
T* Allocate(size_t count) {
  void* memory = nullptr;
  EXPECT_OK(cudaMalloc(&memory, count * sizeof(T)));
  return static_cast<T*>(memory);
}

// Both have finished when they return.
void Upload(void* device, const Bytes& bytes, cudaStream_t stream = nullptr);
Bytes Download(const void* device, size_t size, cudaStream_t stream = nullptr);

// Whether `size` bytes survive the way to `device` and back.
testing::AssertionResult RoundTrips(void* device, size_t size, cudaStream_t stream = nullptr);

// A stream that does not synchronise with the legacy one.
cudaStream_t NewStream();

// A vector of ones with a stream and a cuBLAS handle of its own. It has been scaled once, so Scale
// is pipelined, and can carry the fault library's commands.
struct Scaler {
  static constexpr int kLength = 16;

  Scaler();
  cublasStatus_t Scale(float alpha) const { return cublasSscal(handle, kLength, &alpha, x, 1); }
  // The first element, once the stream has run.
  float Read() const;

  cudaStream_t stream = NewStream();
  cublasHandle_t handle = nullptr;
  float* x = Allocate<float>(kLength);
};

// A thread that runs what it is given, in the session of the thread that made it.
class TestThread {
 public:
  TestThread();
  ~TestThread();

  std::future<int> Start(std::function<int()> task);
  int Run(std::function<int()> task) { return Start(std::move(task)).get(); }

 private:
  void Serve(const Session& session);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::queue<std::packaged_task<int()>> tasks_;  // An empty task ends the thread.
  std::thread thread_;
};

// Gives the task a moment to end, and tells whether it is still running.
bool IsBlocked(const std::future<int>& task);

// Runs `body(0)` to `body(count - 1)` at once, each on a new thread in the caller's session.
void InParallel(int count, const std::function<void(int)>& body);

// How many of the calls that `body` makes wait for the server.
uint64_t CountWaits(const std::function<void()>& body);

// A server, and a session on it for the test's thread.
class ClientTest : public testing::Test {
 protected:
  explicit ClientTest(std::vector<std::string> flags = {});

  Session NewSession(const char* calls = "auto") const;
  // Asks the worker of the scaler's session about itself.
  Gate::Visitor InspectWorker(const Scaler& scaler);
  // Starts `task`, and returns once it has sent a call to the server.
  std::future<int> StartCall(TestThread& thread, std::function<int()> task);

  TestServer server_;
  Session session_ = NewSession();
  SessionScope scope_{session_};
};

}  // namespace gpuwire::test

#endif  // GPUWIRE_TESTS_SUPPORT_CLIENT_FIXTURE_H_
