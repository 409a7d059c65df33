// The driver's devices and contexts.

#include <cstring>
#include <string>
#include <thread>

#include "tests/conformance/driver_support.h"

namespace gpuwire::conformance {
namespace {

constexpr CUdevice kNoDevice = 99;

CUcontext Current() {
  CUcontext context = nullptr;
  EXPECT_OK(cuCtxGetCurrent(&context));
  return context;
}

CUcontext Create(unsigned flags = 0) {
  CUcontext context = nullptr;
  EXPECT_OK(cuCtxCreate(&context, nullptr, flags, 0));
  return context;
}

bool PrimaryIsActive() {
  unsigned flags = 0;
  int active = -1;
  EXPECT_OK(cuDevicePrimaryCtxGetState(0, &flags, &active));
  return active == 1;
}

int Attribute(CUdevice_attribute attribute) {
  int value = -1;
  EXPECT_OK(cuDeviceGetAttribute(&value, attribute, 0));
  return value;
}

using DriverDeviceTest = DriverTest;

TEST_F(DriverDeviceTest, HasTheRuntimesDevices) {
  EXPECT_STATUS(cuInit(1), CUDA_ERROR_INVALID_VALUE);
  int value = 0;
  int expected = -1;
  EXPECT_OK(cuDriverGetVersion(&value));
  EXPECT_OK(cudaDriverGetVersion(&expected));
  EXPECT_EQ(value, expected);
  EXPECT_OK(cuDeviceGetCount(&value));
  EXPECT_OK(cudaGetDeviceCount(&expected));
  EXPECT_EQ(value, expected);
  CUdevice device = -1;
  EXPECT_OK(cuDeviceGet(&device, 0));
  EXPECT_EQ(device, 0);
  EXPECT_STATUS(cuDeviceGet(&device, value), CUDA_ERROR_INVALID_DEVICE);

  char text[64] = {};
  EXPECT_OK(cuDeviceGetPCIBusId(text, sizeof text, 0));
  device = -1;
  EXPECT_OK(cuDeviceGetByPCIBusId(&device, text));
  EXPECT_EQ(device, 0);
  EXPECT_STATUS(cuDeviceGetByPCIBusId(&device, "x"), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(cuDeviceCanAccessPeer(&value, 0, 0));
  EXPECT_EQ(value, 0);
  EXPECT_STATUS(cuDeviceCanAccessPeer(&value, 0, kNoDevice), CUDA_ERROR_INVALID_DEVICE);
  EXPECT_STATUS(
      cuDeviceGetP2PAttribute(&value, CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED, 0, kNoDevice),
      CUDA_ERROR_INVALID_DEVICE);
  EXPECT_OK(cudaGetLastError());
}

TEST_F(DriverDeviceTest, HasTheRuntimesProperties) {
  cudaDeviceProp expected = {};
  EXPECT_OK(cudaGetDeviceProperties(&expected, 0));
  char name[256] = {};
  EXPECT_OK(cuDeviceGetName(name, sizeof name, 0));
  EXPECT_STREQ(name, expected.name);
  EXPECT_OK(cuDeviceGetName(name, 4, 0));
  EXPECT_EQ(name, std::string(expected.name, 3));
  EXPECT_STATUS(cuDeviceGetName(name, 4, kNoDevice), CUDA_ERROR_INVALID_DEVICE);
  OnCpuOnly([&] { EXPECT_STATUS(cuDeviceGetName(name, 0, 0), CUDA_ERROR_INVALID_VALUE); });
  CUuuid uuid = {};
  EXPECT_OK(cuDeviceGetUuid(&uuid, 0));
  EXPECT_EQ(std::memcmp(&uuid, &expected.uuid, sizeof uuid), 0);
  size_t size = 0;
  EXPECT_OK(cuDeviceTotalMem(&size, 0));
  EXPECT_EQ(size, expected.totalGlobalMem);
  EXPECT_STATUS(cuDeviceTotalMem(&size, kNoDevice), CUDA_ERROR_INVALID_DEVICE);
  int major = -1;
  int minor = -1;
  EXPECT_OK(cuDeviceComputeCapability(&major, &minor, 0));
  EXPECT_EQ(10 * major + minor, 10 * expected.major + expected.minor);
  EXPECT_EQ(Attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT), expected.multiProcessorCount);
  EXPECT_STATUS(cuDeviceGetAttribute(&major, Unknown<CUdevice_attribute>(0), 0),
                CUDA_ERROR_INVALID_VALUE);
  CUdevprop old = {};
  EXPECT_OK(cuDeviceGetProperties(&old, 0));
  EXPECT_EQ(old.SIMDWidth, expected.warpSize);
  EXPECT_EQ(old.maxGridSize[2], expected.maxGridSize[2]);
  EXPECT_EQ(old.textureAlign, expected.textureAlignment);
  EXPECT_OK(cuDeviceGetTexture1DLinearMaxWidth(&size, CU_AD_FORMAT_FLOAT, 4, 0));
  EXPECT_GE(size, 1 << 27);
  EXPECT_STATUS(cuDeviceGetTexture1DLinearMaxWidth(&size, CU_AD_FORMAT_FLOAT, 3, 0),
                CUDA_ERROR_INVALID_VALUE);
}

TEST_F(DriverDeviceTest, StatusesHaveNames) {
  const char* text = nullptr;
  EXPECT_OK(cuGetErrorName(CUDA_ERROR_NO_BINARY_FOR_GPU, &text));
  EXPECT_STREQ(text, "CUDA_ERROR_NO_BINARY_FOR_GPU");
  EXPECT_OK(cuGetErrorString(CUDA_ERROR_OUT_OF_MEMORY, &text));
  EXPECT_STREQ(text, "out of memory");
  EXPECT_STATUS(cuGetErrorName(Unknown<CUresult>(998), &text), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(text, nullptr);
  EXPECT_STATUS(cuGetErrorString(Unknown<CUresult>(998), &text), CUDA_ERROR_INVALID_VALUE);
}

using DriverContextTest = DriverTest;

TEST_F(DriverContextTest, EachThreadHasAStack) {
  CUctx_st* const primary = Current();
  CUctx_st* const own = Create(CU_CTX_SCHED_BLOCKING_SYNC);
  EXPECT_TRUE(Current() == own && own != primary);
  unsigned number = 0;
  EXPECT_OK(cuCtxGetFlags(&number));
  EXPECT_EQ(number, CU_CTX_SCHED_BLOCKING_SYNC);
  EXPECT_OK(cuCtxGetApiVersion(own, &number));
  EXPECT_EQ(number, 3020);
  unsigned long long ids[3] = {};
  EXPECT_OK(cuCtxGetId(primary, &ids[0]));
  EXPECT_OK(cuCtxGetId(own, &ids[1]));
  EXPECT_OK(cuCtxGetId(nullptr, &ids[2]));
  EXPECT_TRUE(ids[0] != ids[1] && ids[1] == ids[2]);
  EXPECT_STATUS(cuCtxEnablePeerAccess(primary, 0), CUDA_ERROR_PEER_ACCESS_UNSUPPORTED);
  EXPECT_STATUS(cuCtxDisablePeerAccess(primary), CUDA_ERROR_PEER_ACCESS_NOT_ENABLED);

  CUstream stream = nullptr;
  void* memory = nullptr;
  EXPECT_OK(cuStreamCreate(&stream, 0));
  EXPECT_OK(cudaMalloc(&memory, 8));
  std::thread([&] {
    CUcontext context = nullptr;
    CUdevice device = -1;
    CUstream other = nullptr;
    EXPECT_EQ(Current(), nullptr);
    EXPECT_STATUS(cuCtxPopCurrent(&context), CUDA_ERROR_INVALID_CONTEXT);
    EXPECT_STATUS(cuCtxGetDevice(&device), CUDA_ERROR_INVALID_CONTEXT);
    EXPECT_STATUS(cuCtxSynchronize(), CUDA_ERROR_INVALID_CONTEXT);
    EXPECT_STATUS(cuStreamCreate(&other, 0), CUDA_ERROR_INVALID_CONTEXT);
    EXPECT_STATUS(cuStreamSynchronize(nullptr), CUDA_ERROR_INVALID_CONTEXT);
    EXPECT_STATUS(cuCtxPushCurrent(nullptr), CUDA_ERROR_INVALID_VALUE);
    EXPECT_OK(cuStreamSynchronize(stream));
    EXPECT_OK(cuStreamGetCtx(stream, &context));
    EXPECT_EQ(context, own);
    EXPECT_OK(cudaGetDevice(&device));
    EXPECT_EQ(Current(), nullptr);

    EXPECT_OK(cudaFree(nullptr));
    EXPECT_EQ(Current(), primary);
    EXPECT_OK(cuCtxPushCurrent(own));
    EXPECT_OK(cuCtxGetDevice(&device));
    EXPECT_EQ(device, 0);
    EXPECT_OK(cudaSetDevice(0));  // It replaces the top.
    EXPECT_OK(cuCtxPopCurrent(&context));
    EXPECT_TRUE(context == primary && Current() == primary);
    EXPECT_OK(cuCtxSetCurrent(own));
    EXPECT_OK(cuStreamGetCtx(nullptr, &context));
    EXPECT_EQ(context, own);
    EXPECT_OK(cuCtxSetCurrent(nullptr));
    EXPECT_EQ(Current(), nullptr);
  }).join();

  EXPECT_OK(cuCtxPushCurrent(own));
  EXPECT_OK(cuCtxSetCacheConfig(CU_FUNC_CACHE_PREFER_L1));
  EXPECT_OK(cuCtxDestroy(own));  // It pops once.
  EXPECT_STATUS(cuCtxSetCacheConfig(CU_FUNC_CACHE_PREFER_L1), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  EXPECT_STATUS(cuStreamCreate(&stream, 0), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  EXPECT_OK(cuCtxPopCurrent(nullptr));
  EXPECT_EQ(Current(), primary);
  OnCpuOnly([&] {
    EXPECT_STATUS(cuCtxSetCurrent(own), CUDA_ERROR_INVALID_CONTEXT);
    EXPECT_STATUS(cuStreamQuery(stream), CUDA_ERROR_INVALID_HANDLE);
    EXPECT_STATUS(cudaFree(memory), cudaErrorInvalidValue);
  });
  CUcontext refused = nullptr;
  EXPECT_STATUS(cuCtxDestroy(primary), CUDA_ERROR_INVALID_CONTEXT);
  EXPECT_STATUS(cuCtxDestroy(nullptr), CUDA_ERROR_INVALID_VALUE);
  EXPECT_STATUS(cuCtxCreate(&refused, nullptr, 3, 0), CUDA_ERROR_INVALID_VALUE);
  EXPECT_STATUS(cuCtxCreate(&refused, nullptr, 0, kNoDevice), CUDA_ERROR_INVALID_DEVICE);
}

TEST_F(DriverContextTest, TheRuntimeAndCublasWorkInACreatedOne) {
  if (!InOwnProcess()) return;
  // Large enough for the worker's pinned memory, which the first context to copy allocates.
  const Values values = Random(100'000);
  CUctx_st* const own = Create();
  cublasHandle_t blas = nullptr;
  EXPECT_OK(cublasCreate(&blas));
  {
    const DeviceArray x(false, values);
    const float two = 2;
    EXPECT_OK(cublasSscal(blas, 1, &two, x.data(), 1));
    EXPECT_OK(cudaDeviceReset());  // It is not the primary context.
    Values expected = values;
    expected[0] *= 2;
    EXPECT_TRUE(Near(x.Read(), expected, 0));
  }
  EXPECT_OK(cublasDestroy(blas));
  EXPECT_OK(cuCtxPopCurrent(nullptr));
  const DeviceArray kept(false, values);
  EXPECT_OK(cuCtxPushCurrent(own));

  CUcontext same = nullptr;
  EXPECT_STATUS(cuCtxAttach(&same, 1), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(cuCtxAttach(&same, 0));
  EXPECT_OK(cuCtxDetach(same));
  EXPECT_EQ(Current(), own);
  EXPECT_OK(cuCtxDetach(own));
  EXPECT_NE(Current(), own);
  EXPECT_TRUE(Near(kept.Read(), values, 0));
}

TEST_F(DriverContextTest, ThePrimaryOneCountsReferences) {
  if (!InOwnProcess()) return;
  CUcontext primary = nullptr;
  EXPECT_STATUS(cuDevicePrimaryCtxRetain(&primary, kNoDevice), CUDA_ERROR_INVALID_DEVICE);
  EXPECT_OK(cuDevicePrimaryCtxRetain(&primary, 0));
  EXPECT_EQ(primary, Current());
  EXPECT_OK(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_YIELD));
  EXPECT_STATUS(cuDevicePrimaryCtxSetFlags(0, CU_CTX_MAP_HOST), CUDA_ERROR_INVALID_VALUE);
  unsigned flags = 0;
  EXPECT_OK(cuCtxGetFlags(&flags));
  EXPECT_EQ(flags, CU_CTX_SCHED_YIELD | CU_CTX_MAP_HOST);
  EXPECT_OK(cuDevicePrimaryCtxRelease(0));
  EXPECT_TRUE(PrimaryIsActive());  // The runtime has a reference too.

  CUctx_st* const own = Create();
  const Values values = Random(9);
  {
    const DeviceArray kept(false, values);
    EXPECT_OK(cuDevicePrimaryCtxReset(0));
    EXPECT_FALSE(PrimaryIsActive());
    EXPECT_TRUE(Near(kept.Read(), values, 0));
  }
  EXPECT_OK(cuCtxDestroy(own));
  EXPECT_STATUS(cuCtxSynchronize(), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  EXPECT_OK(cuDevicePrimaryCtxRetain(&primary, 0));
  EXPECT_OK(cuCtxSynchronize());
  EXPECT_OK(cuDevicePrimaryCtxRelease(0));
  EXPECT_OK(cuDevicePrimaryCtxRelease(0));
  EXPECT_FALSE(PrimaryIsActive());
  EXPECT_STATUS(cuDevicePrimaryCtxRelease(0), CUDA_ERROR_INVALID_CONTEXT);
  EXPECT_STATUS(cuDevicePrimaryCtxReset(kNoDevice), CUDA_ERROR_INVALID_DEVICE);
  EXPECT_TRUE(Near(DeviceArray(false, values).Read(), values, 0));
  EXPECT_TRUE(PrimaryIsActive());
}

TEST_F(DriverContextTest, EachHasItsSettings) {
  size_t before = 0;
  size_t size = 0;
  EXPECT_OK(cuCtxGetLimit(&before, CU_LIMIT_PRINTF_FIFO_SIZE));
  CUctx_st* const own = Create();
  EXPECT_OK(cuCtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, 3 << 20));
  EXPECT_OK(cudaDeviceGetLimit(&size, cudaLimitPrintfFifoSize));
  EXPECT_EQ(size, 3 << 20);
  EXPECT_STATUS(cuCtxSetLimit(Unknown<CUlimit>(15), 1), CUDA_ERROR_INVALID_VALUE);
  EXPECT_STATUS(cuCtxGetLimit(&size, CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH),
                CUDA_ERROR_UNSUPPORTED_LIMIT);
  CUfunc_cache cache = {};
  EXPECT_AFTER_GOOD(cuCtxSetCacheConfig(CU_FUNC_CACHE_PREFER_SHARED),
                    cuCtxSetCacheConfig(Unknown<CUfunc_cache>()), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(cuCtxGetCacheConfig(&cache));
  EXPECT_EQ(cache, CU_FUNC_CACHE_PREFER_SHARED);
  CUsharedconfig banks = {};
  EXPECT_AFTER_GOOD(cuCtxSetSharedMemConfig(CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE),
                    cuCtxSetSharedMemConfig(Unknown<CUsharedconfig>()), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(cuCtxGetSharedMemConfig(&banks));
  EXPECT_EQ(banks, CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE);
  EXPECT_OK(cuCtxResetPersistingL2Cache());
  EXPECT_OK(cuProfilerStart());
  EXPECT_OK(cuProfilerStop());
  EXPECT_OK(cuCtxDestroy(own));
  EXPECT_OK(cuCtxGetLimit(&size, CU_LIMIT_PRINTF_FIFO_SIZE));
  EXPECT_EQ(size, before);
}

}  // namespace
}  // namespace gpuwire::conformance
