// Host code in a stream's order, and cuBLAS's logger.

#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "tests/conformance/host_support.h"

namespace gpuwire::conformance {
namespace {

using Callbacks = StreamTest;

TEST_F(Callbacks, TheyRunInOrderOnAnotherThread) {
  Values order;
  Values expected;
  for (int i = 0; i < 50; ++i) {
    expected.push_back(i);
    Queue(stream_, [&, i, caller = std::this_thread::get_id()] {
      order.push_back(std::this_thread::get_id() == caller ? -1 : i);
    });
  }
  EXPECT_OK(cudaStreamSynchronize(stream_));
  EXPECT_TRUE(Near(order, expected, 0));
}

TEST_F(Callbacks, AStreamCallbackGetsItsStreamAndStatus) {
  struct Seen {
    cudaStream_t stream;
    cudaError_t status;
  };
  const auto note = [](cudaStream_t stream, cudaError_t status, void* seen) {
    *static_cast<Seen*>(seen) = {stream, status};
  };
  for (cudaStream_t stream : {stream_, cudaStream_t{}, cudaStreamPerThread}) {
    Seen seen = {cudaStreamLegacy, cudaErrorUnknown};
    EXPECT_AFTER_GOOD(cudaStreamAddCallback(stream, note, &seen, 0),
                      cudaStreamAddCallback(stream, note, &seen, 1), cudaErrorInvalidValue);
    EXPECT_OK(cudaStreamSynchronize(stream));
    EXPECT_TRUE(seen.stream == stream && seen.status == cudaSuccess);
  }
}

TEST_F(Callbacks, OnlyTheirOwnStreamWaits) {
  const DeviceArray other(false, Random(9));
  Hold(stream_);
  EXPECT_STATUS(cudaStreamQuery(stream_), cudaErrorNotReady);
  EXPECT_TRUE(Near(other.Read(), other.initial(), 0));
  EXPECT_STATUS(cudaStreamQuery(stream_), cudaErrorNotReady);
  released_ = true;
  EXPECT_OK(cudaStreamSynchronize(stream_));
}

TEST_F(Callbacks, ABlockingUploadSendsWhatTheyWrite) {
  const Values values = Random(5);
  const DeviceArray device(false, Values(5));
  std::vector<float> pageable(5);
  Queue(nullptr, [&] { Write(pageable.data(), values); });
  EXPECT_OK(cudaMemcpy(device.data(), pageable.data(), 20, cudaMemcpyHostToDevice));
  EXPECT_TRUE(Near(device.Read(), values, 0));
}

std::string& Logged() {
  static auto& text = *new std::string;
  return text;
}

void Log(const char* message) { Logged() += message; }

using Logger = StreamTest;

TEST_F(Logger, EntriesReachTheCallbackAndTheFileWhileItIsOn) {
  const DeviceArray x(false, Random(4));
  const std::string path = testing::TempDir() + "gpuwire-cublas-" + std::to_string(getpid());
  cublasLogCallback callback = nullptr;
  EXPECT_OK(cublasLoggerConfigure(1, 0, 0, path.c_str()));
  EXPECT_OK(cublasSetLoggerCallback(Log));
  EXPECT_OK(cublasGetLoggerCallback(&callback));
  EXPECT_EQ(callback, Log);
  for (int round = 0; round < 3; ++round) {
    Logged().clear();
    Scale(2, x.data(), 4);
    EXPECT_NE(Logged().find("cublasSscal_v2"), std::string::npos) << Logged();
  }
  EXPECT_OK(cublasSetLoggerCallback(nullptr));
  EXPECT_OK(cublasLoggerConfigure(0, 0, 0, nullptr));
  Logged().clear();
  Scale(2, x.data(), 4);
  EXPECT_EQ(Logged(), "");
  std::ifstream file(path);
  EXPECT_NE(std::string(std::istreambuf_iterator(file), {}).find("cublasSscal_v2"),
            std::string::npos);
  std::remove(path.c_str());
  EXPECT_OK(cudaStreamSynchronize(stream_));
}

}  // namespace
}  // namespace gpuwire::conformance
