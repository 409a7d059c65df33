#include "tests/conformance/support.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <random>
#include <string>
#include <string_view>
#include <utility>

#include "tests/transcripts/recorder.h"

namespace gpuwire::conformance {
namespace {

std::mt19937& Generator() {
  static std::mt19937 generator;  // NOLINT(bugprone-random-generator-seed): runs must repeat.
  return generator;
}

std::string FullName(const testing::TestInfo& test) {
  return std::string(test.test_suite_name()) + "." + test.name();
}

class TestMarker : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& test) override {
    transcripts::RecordTest(FullName(test));
  }
  void OnTestEnd(const testing::TestInfo& /*test*/) override { transcripts::RecordTest(""); }
};

[[maybe_unused]] const bool kMarksTests =
    (testing::UnitTest::GetInstance()->listeners().Append(new TestMarker), true);

}  // namespace

void ExpectStatus(int actual, int expected, const char* call, const char* file, int line) {
  if (actual == expected) return;
  ADD_FAILURE_AT(file, line) << call << " returned " << actual << ", not " << expected;
}

testing::AssertionResult Near(const Values& actual, const Values& expected, double tolerance) {
  transcripts::RecordValues(actual);
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  for (size_t i = 0; i < actual.size(); ++i) {
    if (std::isnan(actual[i]) && std::isnan(expected[i])) continue;
    if (std::abs(actual[i] - expected[i]) <= tolerance * std::max(1.0, std::abs(expected[i]))) {
      continue;
    }
    return testing::AssertionFailure()
           << "element " << i << " is " << actual[i] << ", not " << expected[i];
  }
  return testing::AssertionSuccess();
}

Values Random(size_t count) {
  Values values(count);
  for (double& value : values) value = std::ldexp(Generator()() >> 8, -23) - 1;
  return values;
}

bool OnCpuBackend() {
  const char* const backend = std::getenv("GPUWIRE_TEST_BACKEND");
  return backend != nullptr && std::string_view(backend) == "cpu";
}

bool SkipsOnCpuBackend() {
  if (OnCpuBackend()) transcripts::RecordSkip();
  return OnCpuBackend();
}

void OnCpuOnly(const std::function<void()>& body) {
  if (!OnCpuBackend()) return;
  transcripts::PauseRecording();
  body();
  transcripts::ResumeRecording();
}

bool InOwnProcess() {
  if (std::getenv("GPUWIRE_TEST_IN_PROCESS") != nullptr) return true;
  std::string words[] = {
      "env",
      "--unset=GTEST_TOTAL_SHARDS",
      "--unset=GTEST_SHARD_INDEX",
      "GPUWIRE_TEST_IN_PROCESS=1",
      std::filesystem::read_symlink("/proc/self/exe"),
      "--gtest_filter=" + FullName(*testing::UnitTest::GetInstance()->current_test_info())};
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  pid_t child = 0;
  int status = -1;
  if (posix_spawnp(&child, arguments[0], nullptr, nullptr, arguments.data(), environ) == 0)
    waitpid(child, &status, 0);
  EXPECT_EQ(status, 0) << "the test has failed in its own process";
  return false;
}

void DeviceTest::SetUp() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess || count == 0) {
    const char* const required = std::getenv("GPUWIRE_REQUIRE_DEVICE");
    if (required != nullptr && std::string_view(required) == "1") {
      FAIL() << "no usable device: " << cudaGetErrorName(status);
    }
    GTEST_SKIP() << "no usable device: " << cudaGetErrorName(status);
  }
  Generator().seed();             // NOLINT(bugprone-random-generator-seed)
  transcripts::PauseRecording();  // The error that an earlier test has left is no part of this one.
  cudaGetLastError();
  transcripts::ResumeRecording();
  opened_ = true;
  Open();
}

void DeviceTest::TearDown() {
  if (!opened_) return;
  EXPECT_OK(cudaDeviceSynchronize());
  Close();
}

HostArray::HostArray(bool doubles, const Values& values)
    : doubles_(doubles), size_(values.size()), storage_(values) {
  if (doubles || values.empty()) return;
  const std::vector<float> floats(values.begin(), values.end());
  std::memcpy(storage_.data(), floats.data(), bytes());
}

Values HostArray::Read() const {
  if (doubles_ || size_ == 0) return storage_;
  std::vector<float> floats(size_);
  std::memcpy(floats.data(), storage_.data(), bytes());
  return {floats.begin(), floats.end()};
}

DeviceMemory::DeviceMemory(size_t bytes) {
  EXPECT_OK(cudaMalloc(reinterpret_cast<void**>(&start_), bytes));
}

DeviceMemory::~DeviceMemory() { EXPECT_OK(cudaFree(start_)); }

DeviceArray::DeviceArray(bool doubles, Values values)
    : DeviceMemory(HostArray(doubles, values).bytes()),
      doubles_(doubles),
      initial_(std::move(values)) {
  HostArray host(doubles, initial_);
  EXPECT_OK(cudaMemcpy(data(), host.data(), host.bytes(), cudaMemcpyHostToDevice));
}

Values DeviceArray::Read() const {
  HostArray host(doubles_, Values(initial_.size()));
  EXPECT_OK(cudaMemcpy(host.data(), data(), host.bytes(), cudaMemcpyDeviceToHost));
  return host.Read();
}

}  // namespace gpuwire::conformance
