// Launches in all their forms, a kernel's attributes, and occupancy.

#include "tests/conformance/driver_kernel_support.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace gpuwire::conformance {
namespace {

using DriverLaunches = DriverTest;

TEST_F(DriverLaunches, TakeTheirParametersAtTheCall) {
  SKIP_ON_CPU_BACKEND();
  const LoadedModule loaded;
  Sums sums;
  KernelLaunch launch = {loaded.Function("add"), sums.parameters, {3, 1, 1}, {2, 1, 1}};
  EXPECT_OK(cudaStreamCreate(&launch.stream));
  for (const uint32_t amount : {1, 1, 1, 20, 1, 300, 20}) {
    sums.amount = amount;
    EXPECT_OK(launch.Run());
  }
  launch.grid[0] = 1;
  EXPECT_OK(cudaStreamDestroy(launch.stream));
  launch.stream = CU_STREAM_LEGACY;
  EXPECT_OK(launch.Run());
  launch.stream = CU_STREAM_PER_THREAD;
  EXPECT_OK(launch.Run());
  EXPECT_EQ(sums.Read(7), (Words{384, 384, 344, 344, 344, 344, 0}));
}

TEST_F(DriverLaunches, TakeStructsInTablesAndInPackedBuffers) {
  SKIP_ON_CPU_BACKEND();
  const LoadedModule loaded;
  const Sums sums;
  const DeviceMemory out(8);
  EXPECT_OK(cudaMemset(sums.memory.data(), 1, 1));
  struct {
    CUdeviceptr out;
    uint8_t a;
    test::Pair pair;
    uint16_t b;
    float c;
  } all = {DevicePointer(out), 200, {0.25, sums.memory.data()}, 50000, 0.5};
  void* table[] = {&all.out, &all.a, &all.pair, &all.b, &all.c};
  KernelLaunch launch = {loaded.Function("mix"), table};
  EXPECT_OK(launch.Run());
  EXPECT_EQ(Download<double>(all.out, 1)[0], 50201.75);
  size_t offset = 0;
  size_t size = 0;
  EXPECT_OK(cuFuncGetParamInfo(launch.function, 2, &offset, &size));
  EXPECT_TRUE(offset == 16 && size == 16);
  EXPECT_STATUS(cuFuncGetParamInfo(launch.function, 5, &offset, &size), CUDA_ERROR_INVALID_VALUE);

  size = sizeof all;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &all, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  all.a = 100;
  launch.parameters = nullptr;
  launch.extra = extra;
  EXPECT_CHANGE_GIVES(launch, parameters = table, CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(Download<double>(all.out, 1)[0], 50101.75);
  ++size;
  EXPECT_STATUS(launch.Run(), CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
  size = 0;
  EXPECT_STATUS(launch.Run(), CUDA_ERROR_INVALID_VALUE);
  extra[0] = RuntimePointer(7);
  EXPECT_STATUS(launch.Run(), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(DriverLaunches, RefuseBadArgumentsAtOnce) {
  SKIP_ON_CPU_BACKEND();
  const LoadedModule loaded;
  KernelLaunch good = {loaded.Function("nothing")};
  EXPECT_CHANGE_GIVES(good, grid[1] = 65535, CUDA_SUCCESS);
  EXPECT_CHANGE_GIVES(good, grid[0] = 0, CUDA_ERROR_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(good, grid[0] = 1U << 31, CUDA_ERROR_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(good, grid[1] = 65536, CUDA_ERROR_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(good, grid[2] = 0, CUDA_ERROR_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(good, grid[2] = 65536, CUDA_ERROR_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(good, block[0] = 1025, CUDA_ERROR_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(good, block[2] = 65, CUDA_ERROR_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(good, shared_bytes = 49153, CUDA_ERROR_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(good, function = nullptr, CUDA_ERROR_INVALID_HANDLE);
  Sums sums;
  void* gap[] = {&sums.address, nullptr};
  good = {loaded.Function("add"), sums.parameters};
  EXPECT_CHANGE_GIVES(good, parameters = nullptr, CUDA_ERROR_INVALID_VALUE);
  EXPECT_CHANGE_GIVES(good, parameters = gap, CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(sums.Read(1), Words{20});
}

TEST_F(DriverLaunches, FollowTheirKernelsAttributes) {
  SKIP_ON_CPU_BACKEND();
  constexpr auto kShared = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  const LoadedModule loaded;
  const KernelLaunch launch = {.function = loaded.Function("nothing"), .shared_bytes = 50000};
  for (const int most : {50000, 49999, 50000, 49999}) {
    int value = 0;
    EXPECT_OK(cuFuncSetAttribute(launch.function, kShared, most));
    EXPECT_OK(cuFuncGetAttribute(&value, kShared, launch.function));
    EXPECT_EQ(value, most);
    EXPECT_STATUS(launch.Run(), most == 50000 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE);
  }
  EXPECT_STATUS(cuFuncSetAttribute(launch.function, kShared, 1 << 30), CUDA_ERROR_INVALID_VALUE);
  EXPECT_STATUS(cuFuncSetAttribute(launch.function, CU_FUNC_ATTRIBUTE_NUM_REGS, 1),
                CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(cuFuncSetCacheConfig(launch.function, CU_FUNC_CACHE_PREFER_SHARED));
  EXPECT_OK(cuFuncSetSharedMemConfig(launch.function, CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE));
  EXPECT_STATUS(cuFuncSetCacheConfig(nullptr, CU_FUNC_CACHE_PREFER_L1), CUDA_ERROR_INVALID_HANDLE);
}

TEST_F(DriverLaunches, NeedGridsOfWholeClusters) {
  SKIP_ON_CPU_BACKEND();
  int clusters = 0;
  EXPECT_OK(cudaDeviceGetAttribute(&clusters, cudaDevAttrClusterLaunch, 0));
  if (clusters == 0) GTEST_SKIP() << "This GPU has no clusters.";
  const LoadedModule loaded(
      ".version 7.8\n.target sm_90\n.address_size 64\n"
      ".visible .entry pairs() .reqnctapercluster 2, 1, 1 { ret; }\n"
      ".visible .entry free() { ret; }");
  KernelLaunch launch = {.function = loaded.Function("pairs"), .grid = {2, 1, 1}};
  EXPECT_CHANGE_GIVES(launch, grid[0] = 3, CUDA_ERROR_INVALID_CLUSTER_SIZE);
  launch.function = loaded.Function("free");
  EXPECT_OK(cuFuncSetAttribute(launch.function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, 2));
  EXPECT_OK(cuFuncSetAttribute(launch.function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT, 1));
  EXPECT_OK(cuFuncSetAttribute(launch.function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH, 1));
  EXPECT_CHANGE_GIVES(launch, grid[0] = 3, CUDA_ERROR_INVALID_CLUSTER_SIZE);
}

TEST_F(DriverLaunches, MayBeCooperative) {
  SKIP_ON_CPU_BACKEND();
  const LoadedModule loaded;
  Sums sums;
  CUDA_LAUNCH_PARAMS one = {loaded.Function("add"), 1, 1, 1, 3, 1, 1, 0, nullptr, sums.parameters};
  const auto launch = [&](unsigned blocks) {
    return cuLaunchCooperativeKernel(one.function, blocks, 1, 1, 1, 1, 1, 0, nullptr,
                                     sums.parameters);
  };
  EXPECT_AFTER_GOOD(launch(2), launch(1'000'000), CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
  EXPECT_STATUS(cuLaunchCooperativeKernelMultiDevice(&one, 1, 0), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_OK(cudaStreamCreate(&one.hStream));
  EXPECT_AFTER_GOOD(cuLaunchCooperativeKernelMultiDevice(&one, 1, 0),
                    cuLaunchCooperativeKernelMultiDevice(&one, 1, 99), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(sums.Read(4), (Words{20, 20, 10, 0}));
  EXPECT_OK(cudaStreamDestroy(one.hStream));
}

TEST_F(DriverLaunches, MayBeSetUpStepByStep) {
  SKIP_ON_CPU_BACKEND();
  const LoadedModule loaded;
  Sums sums;
  CUfunction add = loaded.Function("add");
  EXPECT_OK(cuFuncSetBlockShape(add, 2, 1, 1));
  EXPECT_OK(cuFuncSetSharedSize(add, 16));
  EXPECT_OK(cuParamSetv(add, 0, &sums.address, 8));
  EXPECT_OK(cuParamSetSize(add, 12));
  EXPECT_OK(cuParamSeti(add, 8, 1));
  EXPECT_OK(cuLaunch(add));
  EXPECT_OK(cuParamSeti(add, 8, 20));
  EXPECT_OK(cuLaunchGrid(add, 2, 1));
  EXPECT_OK(cuParamSetf(add, 8, 2));
  EXPECT_OK(cuLaunchGridAsync(add, 3, 1, nullptr));
  constexpr uint32_t kTwo = 0x4000'0000;
  EXPECT_EQ(sums.Read(7), (Words{kTwo + 21, kTwo + 21, kTwo + 20, kTwo + 20, kTwo, kTwo, 0}));
  EXPECT_STATUS(cuLaunchGrid(add, 0, 1), CUDA_ERROR_INVALID_VALUE);
  EXPECT_STATUS(cuFuncSetBlockShape(add, 2000, 1, 1), CUDA_ERROR_INVALID_VALUE);
  EXPECT_STATUS(cuFuncSetSharedSize(add, 1 << 30), CUDA_ERROR_INVALID_VALUE);
  EXPECT_STATUS(cuParamSeti(add, 32764, 1), CUDA_ERROR_INVALID_VALUE);
  EXPECT_STATUS(cuParamSetv(add, 0, nullptr, 8), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(cuParamSetSize(add, 400));
  EXPECT_STATUS(cuLaunch(add), CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
}

// The host writes the next word while earlier launches are queued.
void ExpectCoherent(CUfunction add, uint32_t* host, void* device) {
  for (uint32_t round = 0; round < 3; ++round) {
    for (uint32_t i = 0; i < 4; ++i) {
      host[i] = (100 * round) + i;
      CUdeviceptr word = DevicePointer(device) + (4 * i);
      void* parameters[] = {&word, &round};
      EXPECT_OK((KernelLaunch{add, parameters}.Run()));
    }
    EXPECT_OK(cudaDeviceSynchronize());
    for (uint32_t i = 0; i < 4; ++i) EXPECT_EQ(host[i], (101 * round) + i);
  }
}

TEST_F(DriverLaunches, SeeManagedAndMappedMemoryAsTheHostDoes) {
  SKIP_ON_CPU_BACKEND();
  const LoadedModule loaded;
  CUfunction add = loaded.Function("add");
  uint32_t* memory = nullptr;
  EXPECT_OK(cudaMallocManaged(reinterpret_cast<void**>(&memory), 16));
  ExpectCoherent(add, memory, memory);
  EXPECT_OK(cuParamSetv(add, 0, static_cast<void*>(&memory), 8));
  for (const uint32_t start : {7, 8, 9}) {
    memory[0] = start;
    EXPECT_OK(cuLaunch(add));
    EXPECT_OK(cudaDeviceSynchronize());
    EXPECT_EQ(memory[0], start + 2);
  }
  EXPECT_OK(cudaFree(memory));

  EXPECT_OK(cudaMallocHost(reinterpret_cast<void**>(&memory), 16));
  ExpectCoherent(add, memory, memory);
  EXPECT_OK(cudaFreeHost(memory));

  Words own(4);
  EXPECT_OK(cudaHostRegister(own.data(), 16, cudaHostRegisterMapped));
  ExpectCoherent(add, own.data(), own.data());
  EXPECT_OK(cudaHostUnregister(own.data()));
}

Words asked;

size_t SharedBytesOf(int block_size) {
  asked.push_back(block_size);
  return 100 * static_cast<size_t>(block_size);
}

TEST_F(DriverLaunches, HaveAnOccupancy) {
  SKIP_ON_CPU_BACKEND();
  const LoadedModule loaded;
  CUfunction add = loaded.Function("add");
  int threads = 0;
  int blocks = 0;
  int fewer = 0;
  size_t bytes = 0;
  EXPECT_OK(cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerMultiProcessor, 0));
  EXPECT_OK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 128, 0));
  EXPECT_EQ(blocks, threads / 128);
  EXPECT_OK(cuOccupancyAvailableDynamicSMemPerBlock(&bytes, add, 6, 128));
  EXPECT_OK(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&fewer, add, 128, bytes, 0));
  EXPECT_TRUE(fewer >= 5 && fewer < blocks) << fewer;
  EXPECT_STATUS(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&fewer, add, 128, 0, 9),
                CUDA_ERROR_INVALID_VALUE);
  EXPECT_STATUS(cuOccupancyAvailableDynamicSMemPerBlock(&bytes, add, 0, 128),
                CUDA_ERROR_INVALID_VALUE);

  int grid = 0;
  int block = 0;
  EXPECT_OK(cuOccupancyMaxPotentialBlockSize(&grid, &block, add, nullptr, 0, 256));
  EXPECT_EQ(block, 256);
  for (int i = 0; i < 2; ++i) {
    asked.clear();
    EXPECT_OK(
        cuOccupancyMaxPotentialBlockSizeWithFlags(&grid, &block, add, SharedBytesOf, 0, 500, 0));
    ASSERT_GT(asked.size(), 2);
    EXPECT_TRUE(asked[0] == 500 && asked[1] == 480 && 100 * block <= 49152) << block;
    EXPECT_TRUE(Near({1. * asked.size()}, {(544. - asked.back()) / 32}, 0));
  }
  EXPECT_STATUS(cuOccupancyMaxPotentialBlockSize(&grid, &block, add, nullptr, 0, -1),
                CUDA_ERROR_INVALID_VALUE);
  EXPECT_STATUS(cuOccupancyMaxPotentialBlockSize(nullptr, &block, add, nullptr, 0, 0),
                CUDA_ERROR_INVALID_VALUE);
}

}  // namespace
}  // namespace gpuwire::conformance
