// Memory and events that two sessions use.

#include <bit>
#include <csignal>

#include "tests/support/client_fixture.h"

namespace gpuwire::test {
namespace {

using testing::HasSubstr;

class IpcTest : public ClientTest {
 protected:
  IpcTest() {
    Upload(memory_, bytes_);
    EXPECT_OK(cudaIpcGetMemHandle(&handle_, memory_));
  }

  cudaError_t Open() {
    return cudaIpcOpenMemHandle(&opened_, handle_, cudaIpcMemLazyEnablePeerAccess);
  }

  const Bytes bytes_ = Pattern(3000, 1);
  char* const memory_ = Allocate(bytes_.size());
  cudaIpcMemHandle_t handle_ = {};
  void* opened_ = nullptr;
};

TEST_F(IpcTest, AnotherSessionGetsTheAllocationAndNoMore) {
  const SessionScope scope(NewSession());
  ASSERT_OK(Open());
  EXPECT_TRUE(Download(opened_, bytes_.size()) == bytes_);
  EXPECT_EQ(cudaMemset(opened_, 0, bytes_.size() + 1), cudaErrorInvalidValue);
  EXPECT_OK(cudaIpcCloseMemHandle(opened_));
  EXPECT_EQ(cudaMemset(opened_, 0, 1), cudaErrorInvalidValue);
}

TEST_F(IpcTest, AHandleIsOfNoUseWithOneBitChangedOrOnAnotherServer) {
  const SessionScope scope(NewSession());
  for (char& byte : handle_.reserved) {
    byte ^= 1;
    EXPECT_EQ(Open(), cudaErrorInvalidValue);
    byte ^= 1;
  }
  cudaEvent_t event = nullptr;
  EXPECT_EQ(cudaIpcOpenEventHandle(&event, std::bit_cast<cudaIpcEventHandle_t>(handle_)),
            cudaErrorInvalidValue);
  const TestServer other;
  const SessionScope elsewhere(Session({.server = other.address()}));
  EXPECT_EQ(Open(), cudaErrorInvalidValue);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("not from this server"));
}

TEST_F(IpcTest, AHandleEndsWithItsMemory) {
  EXPECT_OK(cudaFree(memory_));
  const SessionScope scope(NewSession());
  EXPECT_EQ(Open(), cudaErrorInvalidValue);
}

TEST_F(IpcTest, AHandleEndsWithItsWorker) {
  const pid_t worker = InspectWorker(Scaler()).worker;
  kill(worker, SIGKILL);
  EXPECT_TRUE(Eventually([&] { return !IsRunning(worker); }));
  const SessionScope scope(NewSession());
  EXPECT_EQ(Open(), cudaErrorInvalidValue);
}

TEST_F(IpcTest, AnEventHoldsUpAnotherSessionsStream) {
  const Scaler scaler;
  cudaEvent_t event = nullptr;
  cudaIpcEventHandle_t handle = {};
  EXPECT_OK(cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
  EXPECT_OK(cudaIpcGetEventHandle(&handle, event));
  EXPECT_OK(cudaEventRecord(event, scaler.stream));

  const Session second = NewSession();
  cudaEvent_t same = nullptr;
  {
    const SessionScope scope(second);
    ASSERT_OK(cudaIpcOpenEventHandle(&same, handle));
  }
  const Gate gate(server_);
  EXPECT_OK(scaler.Scale(gate.hold_stream()));
  // Another session may rely on it, so it is made before the call returns.
  EXPECT_EQ(CountWaits([&] { EXPECT_OK(cudaEventRecord(event, scaler.stream)); }), 1);

  const SessionScope scope(second);
  cudaStream_t stream = NewStream();
  EXPECT_EQ(CountWaits([&] {
              for (int i = 0; i < 2; ++i) EXPECT_OK(cudaStreamWaitEvent(stream, same, 0));
            }),
            2);
  EXPECT_EQ(cudaEventQuery(same), cudaErrorNotReady);
  EXPECT_EQ(cudaStreamQuery(stream), cudaErrorNotReady);
  gate.Release();
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT_OK(cudaEventQuery(same));
}

}  // namespace
}  // namespace gpuwire::test
