// Devices, errors, streams and events.

#include <thread>

#include "tests/conformance/support.h"

namespace gpuwire::conformance {
namespace {

using Device = DeviceTest;
using Errors = DeviceTest;
using Streams = DeviceTest;
using Events = DeviceTest;

constexpr int kNoDevice = 99;

int Attribute(cudaDeviceAttr attribute) {
  int value = -1;
  EXPECT_OK(cudaDeviceGetAttribute(&value, attribute, 0));
  return value;
}

TEST_F(Device, IsSelectedByNumber) {
  int device = -1;
  EXPECT_AFTER_GOOD(cudaSetDevice(0), cudaSetDevice(kNoDevice), cudaErrorInvalidDevice);
  EXPECT_STATUS(cudaSetDevice(-1), cudaErrorInvalidDevice);
  EXPECT_AFTER_GOOD(cudaGetDevice(&device), cudaGetDevice(nullptr), cudaErrorInvalidValue);
  EXPECT_EQ(device, 0);
  EXPECT_STATUS(cudaGetDeviceCount(nullptr), cudaErrorInvalidValue);
}

TEST_F(Device, ReportsVersions) {
  int driver = 0;
  int runtime = 0;
  EXPECT_OK(cudaDriverGetVersion(&driver));
  EXPECT_OK(cudaRuntimeGetVersion(&runtime));
  EXPECT_GE(driver / 1000, CUDART_VERSION / 1000);
  EXPECT_EQ(runtime / 1000, CUDART_VERSION / 1000);
  EXPECT_STATUS(cudaDriverGetVersion(nullptr), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaRuntimeGetVersion(nullptr), cudaErrorInvalidValue);
}

TEST_F(Device, PropertiesAgreeWithAttributes) {
  cudaDeviceProp device{};
  size_t total = 0;
  size_t available = 0;
  EXPECT_OK(cudaGetDeviceProperties(&device, 0));
  EXPECT_OK(cudaMemGetInfo(&available, &total));
  EXPECT_STRNE(device.name, "");
  EXPECT_EQ(device.totalGlobalMem, total);
  EXPECT_LE(available, total);
  EXPECT_GT(device.multiProcessorCount, 0);
  EXPECT_EQ(device.multiProcessorCount, Attribute(cudaDevAttrMultiProcessorCount));
  EXPECT_EQ(device.major, Attribute(cudaDevAttrComputeCapabilityMajor));
  EXPECT_EQ(device.warpSize, Attribute(cudaDevAttrWarpSize));
  EXPECT_EQ(device.maxThreadsPerBlock, Attribute(cudaDevAttrMaxThreadsPerBlock));
  EXPECT_EQ(device.maxGridSize[2], Attribute(cudaDevAttrMaxGridDimZ));
  EXPECT_EQ(device.asyncEngineCount, Attribute(cudaDevAttrAsyncEngineCount));
  EXPECT_EQ(device.unifiedAddressing, Attribute(cudaDevAttrUnifiedAddressing));
  for (const cudaDeviceAttr attribute :
       {cudaDevAttrClockRate, cudaDevAttrMemoryClockRate, cudaDevAttrComputeMode,
        cudaDevAttrGpuOverlap, cudaDevAttrKernelExecTimeout,
        cudaDevAttrSingleToDoublePrecisionPerfRatio}) {
    EXPECT_GE(Attribute(attribute), 0) << attribute;
  }
}

TEST_F(Device, RefusesBadQueries) {
  cudaDeviceProp device{};
  int value = 0;
  EXPECT_AFTER_GOOD(cudaGetDeviceProperties(&device, 0),
                    cudaGetDeviceProperties(&device, kNoDevice), cudaErrorInvalidDevice);
  EXPECT_STATUS(cudaGetDeviceProperties(nullptr, 0), cudaErrorInvalidValue);
  EXPECT_AFTER_GOOD(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 0),
                    cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, kNoDevice),
                    cudaErrorInvalidDevice);
  EXPECT_STATUS(cudaDeviceGetAttribute(&value, Unknown<cudaDeviceAttr>(0), 0),
                cudaErrorInvalidValue);
  EXPECT_STATUS(cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0), cudaErrorInvalidValue);
}

TEST_F(Errors, TheLastOneStaysUntilItIsTaken) {
  EXPECT_OK(cudaPeekAtLastError());
  EXPECT_STATUS(cudaGetDevice(nullptr), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaSetDevice(kNoDevice), cudaErrorInvalidDevice);
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_STATUS(cudaPeekAtLastError(), cudaErrorInvalidDevice);
  EXPECT_STATUS(cudaGetLastError(), cudaErrorInvalidDevice);
  EXPECT_OK(cudaGetLastError());
}

TEST_F(Errors, EachThreadHasItsOwn) {
  EXPECT_STATUS(cudaSetDevice(kNoDevice), cudaErrorInvalidDevice);
  std::thread([] {
    EXPECT_OK(cudaGetLastError());
    EXPECT_STATUS(cudaStreamDestroy(nullptr), cudaErrorInvalidResourceHandle);
  }).join();
  EXPECT_STATUS(cudaGetLastError(), cudaErrorInvalidDevice);
}

TEST_F(Errors, ThoseOfLibrariesAreNotTheRuntimes) {
  EXPECT_STATUS(cublasSetStream(nullptr, nullptr), CUBLAS_STATUS_NOT_INITIALIZED);
  EXPECT_STATUS(cudnnSetStream(nullptr, nullptr), CUDNN_STATUS_BAD_PARAM);
  EXPECT_OK(cudaGetLastError());
}

TEST_F(Errors, HaveNames) {
  EXPECT_STREQ(cudaGetErrorName(cudaErrorInvalidValue), "cudaErrorInvalidValue");
  EXPECT_STREQ(cudaGetErrorName(Unknown<cudaError_t>(1001)), "unrecognized error code");
  EXPECT_STREQ(cudaGetErrorString(Unknown<cudaError_t>(1001)), "unrecognized error code");
  EXPECT_STRNE(cudaGetErrorString(cudaErrorInvalidValue), cudaGetErrorString(cudaSuccess));
  EXPECT_STREQ(cublasGetStatusName(CUBLAS_STATUS_INVALID_VALUE), "CUBLAS_STATUS_INVALID_VALUE");
  EXPECT_STREQ(cublasGetStatusName(Unknown<cublasStatus_t>()), "unrecognized status");
  EXPECT_STREQ(cublasGetStatusString(Unknown<cublasStatus_t>()), "unrecognized status");
  EXPECT_STREQ(cublasGetStatusString(CUBLAS_STATUS_SUCCESS), "success");
  EXPECT_STREQ(cudnnGetErrorString(CUDNN_STATUS_BAD_PARAM), "CUDNN_STATUS_BAD_PARAM");
  EXPECT_STREQ(cudnnGetErrorString(Unknown<cudnnStatus_t>()), "CUDNN_UNKNOWN_STATUS");
}

void ExpectSettings(cudaStream_t stream, unsigned flags, int priority) {
  unsigned actual_flags = 99;
  int actual_priority = 99;
  EXPECT_OK(cudaStreamGetFlags(stream, &actual_flags));
  EXPECT_OK(cudaStreamGetPriority(stream, &actual_priority));
  EXPECT_EQ(actual_flags, flags);
  EXPECT_EQ(actual_priority, priority);
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT_OK(cudaStreamQuery(stream));
}

TEST_F(Streams, KeepTheirFlagsAndClampTheirPriority) {
  int least = 99;
  int greatest = 99;
  EXPECT_OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  EXPECT_OK(cudaDeviceGetStreamPriorityRange(nullptr, nullptr));
  EXPECT_LE(greatest, least);
  std::vector<cudaStream_t> streams(4);
  EXPECT_OK(cudaStreamCreate(streams.data()));
  EXPECT_OK(cudaStreamCreateWithFlags(&streams[1], cudaStreamNonBlocking));
  EXPECT_OK(cudaStreamCreateWithPriority(&streams[2], cudaStreamNonBlocking, greatest - 50));
  EXPECT_OK(cudaStreamCreateWithPriority(&streams[3], cudaStreamDefault, least + 50));
  ExpectSettings(streams[0], cudaStreamDefault, 0);
  ExpectSettings(streams[1], cudaStreamNonBlocking, 0);
  ExpectSettings(streams[2], cudaStreamNonBlocking, greatest);
  ExpectSettings(streams[3], cudaStreamDefault, least);
  for (cudaStream_t stream : streams) EXPECT_OK(cudaStreamDestroy(stream));
}

TEST_F(Streams, BuiltInOnesWorkButCannotBeDestroyed) {
  for (cudaStream_t stream : {cudaStream_t{}, cudaStreamLegacy, cudaStreamPerThread}) {
    ExpectSettings(stream, cudaStreamDefault, 0);
    EXPECT_STATUS(cudaStreamDestroy(stream), cudaErrorInvalidResourceHandle);
  }
}

TEST_F(Streams, RefuseBadArguments) {
  cudaStream_t stream = nullptr;
  for (int i = 0; i < 2; ++i) {
    EXPECT_OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    EXPECT_OK(cudaStreamDestroy(stream));
  }
  EXPECT_STATUS(cudaStreamCreateWithFlags(&stream, 2), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaStreamCreateWithPriority(&stream, 2, 0), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaStreamCreate(nullptr), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaStreamGetFlags(nullptr, nullptr), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaStreamGetPriority(nullptr, nullptr), cudaErrorInvalidValue);
}

TEST_F(Events, OrderIndependentStreamsAndOutliveTheirHandles) {
  const DeviceArray source(false, Random(1 << 18));
  const DeviceArray relay(false, Values(1 << 18));
  const DeviceArray result(false, Values(1 << 18));
  constexpr size_t kBytes = sizeof(float) << 18;
  cudaStream_t first = nullptr;
  cudaStream_t second = nullptr;
  cudaEvent_t relayed = nullptr;
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_OK(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
  EXPECT_OK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  EXPECT_OK(cudaEventCreateWithFlags(&relayed, cudaEventDisableTiming));
  for (int i = 0; i < 50; ++i) EXPECT_OK(cudaMemsetAsync(relay.data(), i, kBytes, first));
  EXPECT_OK(cudaMemcpyAsync(relay.data(), source.data(), kBytes, cudaMemcpyDefault, first));
  EXPECT_OK(cudaEventRecord(relayed, first));
  EXPECT_OK(cudaStreamDestroy(first));
  EXPECT_OK(cudaStreamWaitEvent(second, relayed, 0));
  EXPECT_OK(cudaEventDestroy(relayed));
  EXPECT_OK(cudaMemcpyAsync(result.data(), relay.data(), kBytes, cudaMemcpyDefault, second));
  EXPECT_OK(cudaStreamSynchronize(second));
  EXPECT_OK(cudaStreamDestroy(second));
  EXPECT_TRUE(Near(result.Read(), source.initial(), 0));
}

TEST_F(Events, MeasureTimeOnceBothAreRecorded) {
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  float forward = -1;
  float backward = 1;
  EXPECT_OK(cudaEventCreate(&start));
  EXPECT_OK(cudaEventCreateWithFlags(&end, cudaEventBlockingSync));
  EXPECT_OK(cudaEventQuery(end));
  EXPECT_OK(cudaEventSynchronize(end));
  EXPECT_OK(cudaStreamWaitEvent(nullptr, end, 0));
  EXPECT_OK(cudaEventRecord(start, nullptr));
  EXPECT_OK(cudaEventSynchronize(start));
  EXPECT_STATUS(cudaEventElapsedTime(&forward, start, end), cudaErrorInvalidResourceHandle);
  EXPECT_OK(cudaEventRecordWithFlags(end, nullptr, cudaEventRecordDefault));
  EXPECT_OK(cudaEventSynchronize(end));
  EXPECT_OK(cudaEventQuery(end));
  EXPECT_OK(cudaEventElapsedTime(&forward, start, end));
  EXPECT_OK(cudaEventElapsedTime(&backward, end, start));
  EXPECT_GE(forward, 0);
  EXPECT_FLOAT_EQ(backward, -forward);
  EXPECT_STATUS(cudaEventElapsedTime(nullptr, start, end), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaEventElapsedTime(&forward, nullptr, end), cudaErrorInvalidResourceHandle);
  EXPECT_OK(cudaEventDestroy(start));
  EXPECT_OK(cudaEventDestroy(end));
}

TEST_F(Events, RefuseBadArguments) {
  cudaEvent_t event = nullptr;
  cudaEvent_t other = nullptr;
  float time = 0;
  EXPECT_OK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  EXPECT_STATUS(cudaEventCreateWithFlags(&other, 8), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaEventCreateWithFlags(&other, cudaEventInterprocess), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaEventCreate(nullptr), cudaErrorInvalidValue);
  EXPECT_AFTER_GOOD(cudaEventRecord(event, nullptr), cudaEventRecord(nullptr, nullptr),
                    cudaErrorInvalidResourceHandle);
  EXPECT_AFTER_GOOD(cudaEventRecordWithFlags(event, nullptr, 0),
                    cudaEventRecordWithFlags(event, nullptr, 2), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaEventRecordWithFlags(event, nullptr, cudaEventRecordExternal),
                cudaErrorIllegalState);
  EXPECT_AFTER_GOOD(cudaStreamWaitEvent(nullptr, event, 0), cudaStreamWaitEvent(nullptr, event, 2),
                    cudaErrorInvalidValue);
  EXPECT_STATUS(cudaStreamWaitEvent(nullptr, nullptr, 0), cudaErrorInvalidResourceHandle);
  EXPECT_AFTER_GOOD(cudaEventSynchronize(event), cudaEventSynchronize(nullptr),
                    cudaErrorInvalidResourceHandle);
  EXPECT_STATUS(cudaEventQuery(nullptr), cudaErrorInvalidResourceHandle);
  EXPECT_STATUS(cudaEventElapsedTime(&time, event, event), cudaErrorInvalidResourceHandle);
  EXPECT_OK(cudaEventDestroy(event));
  EXPECT_STATUS(cudaEventDestroy(nullptr), cudaErrorInvalidResourceHandle);
}

}  // namespace
}  // namespace gpuwire::conformance
