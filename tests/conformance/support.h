// What the conformance tests share. They use CUDA's C API alone, so that one binary runs on
// NVIDIA's libraries and on gpuwire's, and every status they expect is what NVIDIA's return.
// Helpers report failures to the running test. Nothing here is thread-safe but the expectations.

#ifndef GPUWIRE_TESTS_CONFORMANCE_SUPPORT_H_
#define GPUWIRE_TESTS_CONFORMANCE_SUPPORT_H_

#include <gtest/gtest.h>

#include <cstddef>
#include <functional>
#include <vector>

#include "common/cuda_api.h"

// For the statuses of any library. Far cheaper to compile than EXPECT_EQ.
#define EXPECT_STATUS(call, status) \
  ::gpuwire::conformance::ExpectStatus(call, status, #call, __FILE__, __LINE__)
#define EXPECT_OK(call) ::gpuwire::conformance::ExpectStatus(call, 0, #call, __FILE__, __LINE__)

// A client may stop waiting for calls that it has seen succeed. `bad` must get its status even so.
#define EXPECT_AFTER_GOOD(good, bad, status) \
  (EXPECT_OK(good), EXPECT_OK(good), EXPECT_STATUS(bad, status))

// The same for a struct of arguments with a Run method, and an assignment to one of its members.
#define EXPECT_CHANGE_GIVES(good, change, status)         \
  do {                                                    \
    auto changed = good;                                  \
    changed.change;                                       \
    EXPECT_AFTER_GOOD(good.Run(), changed.Run(), status); \
  } while (false)

// Starts a test of functions that the CPU backend lacks. There it is reported as skipped, and its
// recording from a GPU stands for those functions' case.
#define SKIP_ON_CPU_BACKEND() \
  if (::gpuwire::conformance::SkipsOnCpuBackend()) GTEST_SKIP() << "The CPU backend lacks this."

namespace gpuwire::conformance {

using Values = std::vector<double>;

void ExpectStatus(int actual, int expected, const char* call, const char* file, int line);

// Each value may be off by `tolerance` times its magnitude, or times 1 if that is less.
testing::AssertionResult Near(const Values& actual, const Values& expected, double tolerance);

// Values in [-1, 1] that a float holds exactly. Each test gets the same sequence on every run.
Values Random(size_t count);

// An enumerator that does not exist.
template <typename Enum>
Enum Unknown(int number = 99) {
  return static_cast<Enum>(number);
}

// Whether the calls go to a server on the CPU backend.
bool OnCpuBackend();

// The same, and if so tells the transcript that the test ends here.
bool SkipsOnCpuBackend();

// Runs `body` only there. Its calls are not compared with a GPU's, and count as no function's case.
void OnCpuOnly(const std::function<void()>& body);

// For a test that harms its process: `if (!InOwnProcess()) return;` runs the test again in a child,
// where it gives true. The child's failure is the test's.
bool InOwnProcess();

// Skips the test without a device, or fails it if GPUWIRE_REQUIRE_DEVICE=1.
class DeviceTest : public testing::Test {
 protected:
  void SetUp() final;
  void TearDown() final;

  // Called around the test if there is a device.
  virtual void Open() {}
  virtual void Close() {}

 private:
  bool opened_ = false;
};

// An address that converts to any pointer, so that one call serves every element type.
struct Address {
  template <typename T>
  operator T*() const {  // NOLINT(google-explicit-constructor)
    return static_cast<T*>(value);
  }

  void* value = nullptr;
};

// Floats or doubles on the host.
class HostArray {
 public:
  HostArray(bool doubles, const Values& values);

  [[nodiscard]] Address data() { return {storage_.data()}; }
  [[nodiscard]] size_t bytes() const { return size_ * (doubles_ ? sizeof(double) : sizeof(float)); }
  [[nodiscard]] Values Read() const;

 private:
  bool doubles_;
  size_t size_;
  Values storage_;
};

// Owns device memory.
class DeviceMemory {
 public:
  explicit DeviceMemory(size_t bytes);
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;
  ~DeviceMemory();

  [[nodiscard]] Address data(size_t byte_offset = 0) const { return {start_ + byte_offset}; }

 private:
  char* start_ = nullptr;
};

// Floats or doubles on the device.
class DeviceArray : public DeviceMemory {
 public:
  DeviceArray(bool doubles, Values values);

  // What the array held at first.
  [[nodiscard]] const Values& initial() const { return initial_; }

  // Waits for the default stream.
  [[nodiscard]] Values Read() const;

 private:
  bool doubles_;
  Values initial_;
};

}  // namespace gpuwire::conformance

#endif  // GPUWIRE_TESTS_CONFORMANCE_SUPPORT_H_
