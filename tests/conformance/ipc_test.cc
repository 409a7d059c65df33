// Memory and events that two processes use. The second is this program again.

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bit>
#include <cstdio>
#include <string>

#include "tests/conformance/host_support.h"

namespace gpuwire::conformance {
namespace {

constexpr int kCount = 5003;

// The first process writes it to the second's standard input.
struct Handles {
  cudaIpcMemHandle_t memory;
  cudaIpcEventHandle_t event;
};

int RunSecondProcess(const Handles& handles, const std::string& test) {
  int ends[2];
  if (pipe(ends) != 0 || write(ends[1], &handles, sizeof handles) != sizeof handles) return -1;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  std::string words[] = {"/proc/self/exe", "--gtest_also_run_disabled_tests",
                         "--gtest_filter=Ipc.DISABLED_" + test};
  char* arguments[] = {words[0].data(), words[1].data(), words[2].data(), nullptr};
  pid_t child = 0;
  int status = -1;
  if (posix_spawn(&child, arguments[0], &actions, nullptr, arguments, environ) == 0) {
    waitpid(child, &status, 0);
  }
  posix_spawn_file_actions_destroy(&actions);
  close(ends[0]);
  close(ends[1]);
  return status;
}

using Ipc = StreamTest;

TEST_F(Ipc, DISABLED_SecondProcess) {
  Handles handles = {};
  ASSERT_EQ(std::fread(&handles, sizeof handles, 1, stdin), 1);
  cudaEvent_t event = nullptr;
  float* x = nullptr;
  float* again = nullptr;
  EXPECT_OK(cudaIpcOpenEventHandle(&event, handles.event));
  EXPECT_OK(cudaIpcOpenMemHandle(Out(x), handles.memory, cudaIpcMemLazyEnablePeerAccess));
  EXPECT_OK(cudaIpcOpenMemHandle(Out(again), handles.memory, cudaIpcMemLazyEnablePeerAccess));
  EXPECT_EQ(again, x);
  EXPECT_OK(cudaIpcCloseMemHandle(again));
  EXPECT_OK(cudaStreamWaitEvent(stream_, event, 0));
  Scale(4, x, kCount);
  EXPECT_OK(cudaEventRecord(event, stream_));
  EXPECT_OK(cudaEventSynchronize(event));
  EXPECT_OK(cudaEventDestroy(event));
  EXPECT_OK(cudaIpcCloseMemHandle(x));
}

TEST_F(Ipc, AnotherProcessWorksOnTheSameMemory) {
  const DeviceArray x(false, Random(kCount));
  cudaEvent_t event = nullptr;
  Handles handles = {};
  EXPECT_OK(cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
  EXPECT_OK(cudaIpcGetMemHandle(&handles.memory, x.data()));
  EXPECT_OK(cudaIpcGetEventHandle(&handles.event, event));
  EXPECT_OK(cudaDeviceSynchronize());
  Scale(2, x.data(), kCount);
  EXPECT_OK(cudaEventRecord(event, stream_));
  EXPECT_EQ(RunSecondProcess(handles, "SecondProcess"), 0);
  EXPECT_OK(cudaEventQuery(event));
  EXPECT_TRUE(Near(x.Read(), Times(8, x.initial()), 0));
  EXPECT_OK(cudaEventDestroy(event));
}

TEST_F(Ipc, DISABLED_SecondDriverProcess) {
  Handles handles = {};
  ASSERT_EQ(std::fread(&handles, sizeof handles, 1, stdin), 1);
  CUevent event = nullptr;
  CUdeviceptr x = 0;
  EXPECT_OK(cuIpcOpenEventHandle(&event, std::bit_cast<CUipcEventHandle>(handles.event)));
  EXPECT_OK(cuIpcOpenMemHandle(&x, std::bit_cast<CUipcMemHandle>(handles.memory),
                               CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
  EXPECT_OK(cudaStreamWaitEvent(stream_, event, 0));
  EXPECT_OK(cuMemsetD32Async(x, std::bit_cast<unsigned>(3.0F), 1, stream_));
  EXPECT_OK(cudaStreamSynchronize(stream_));
  EXPECT_OK(cudaEventDestroy(event));
  EXPECT_OK(cuIpcCloseMemHandle(x));
}

TEST_F(Ipc, TheDriverSharesMemoryAndEventsToo) {
  const DeviceArray x(false, {1, 2});
  const auto address = std::bit_cast<CUdeviceptr>(x.data());
  cudaEvent_t event = nullptr;
  CUipcMemHandle memory_handle = {};
  CUipcEventHandle event_handle = {};
  EXPECT_OK(cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
  EXPECT_STATUS(cuIpcGetMemHandle(&memory_handle, 0), CUDA_ERROR_INVALID_VALUE);
  EXPECT_STATUS(cuIpcCloseMemHandle(address), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(cuIpcGetMemHandle(&memory_handle, address));
  EXPECT_OK(cuIpcGetEventHandle(&event_handle, event));
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(RunSecondProcess({std::bit_cast<cudaIpcMemHandle_t>(memory_handle),
                              std::bit_cast<cudaIpcEventHandle_t>(event_handle)},
                             "SecondDriverProcess"),
            0);
  EXPECT_TRUE(Near(x.Read(), {3, 2}, 0));
  EXPECT_OK(cudaEventDestroy(event));
}

TEST_F(Ipc, OnlyDeviceMemoryAndInterprocessEventsHaveHandles) {
  const DeviceMemory device(64);
  Handles handles = {};
  void* pointer = nullptr;
  EXPECT_STATUS(cudaIpcOpenMemHandle(&pointer, handles.memory, cudaIpcMemLazyEnablePeerAccess),
                cudaErrorInvalidValue);
  EXPECT_AFTER_GOOD(cudaIpcGetMemHandle(&handles.memory, device.data()),
                    cudaIpcGetMemHandle(&handles.memory, &handles), cudaErrorInvalidValue);
  EXPECT_OK(cudaIpcGetMemHandle(&handles.memory, device.data()));
  EXPECT_STATUS(cudaIpcOpenMemHandle(&pointer, handles.memory, cudaIpcMemLazyEnablePeerAccess),
                cudaErrorDeviceUninitialized);
  cudaEvent_t event = nullptr;
  EXPECT_OK(cudaEventCreate(&event));
  EXPECT_STATUS(cudaIpcGetEventHandle(&handles.event, event), cudaErrorInvalidResourceHandle);
  EXPECT_OK(cudaEventDestroy(event));
}

}  // namespace
}  // namespace gpuwire::conformance
