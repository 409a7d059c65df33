// A program's own kernels: which calls wait, what is refused, limits, and stopping a kernel.

#include "tests/support/kernels.h"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/client_fixture.h"
#include "tests/support/launching.h"

namespace gpuwire::test {
namespace {

using testing::HasSubstr;

#define SKIP_WITHOUT_GPU() \
  if (!OnGpu()) GTEST_SKIP() << "Only a GPU runs kernels."

uint32_t* Zeros(size_t count) {
  auto* words = Allocate<uint32_t>(count);
  Upload(words, Bytes(4 * count));
  return words;
}

using KernelsTest = ClientTest;

TEST_F(KernelsTest, TheCpuBackendSaysThatItRunsNone) {
  if (OnGpu()) GTEST_SKIP() << "A GPU does.";
  ASSERT_OK(cudaSetDevice(0));
  CUmodule module = nullptr;
  CUlinkState state = nullptr;
  for (const auto& call : std::vector<std::function<CUresult()>>{
           [&] { return cuModuleLoadData(&module, kKernels); },
           [&] { return cuLinkCreate(0, nullptr, nullptr, &state); },
           [] {
             return cuLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr);
           }}) {
    EXPECT_EQ(call(), CUDA_ERROR_NOT_SUPPORTED);
    EXPECT_THAT(LastErrorDetail(), HasSubstr("the cpu backend cannot run kernels"));
  }
}

TEST_F(KernelsTest, JitOptionsThatWouldHarmTheWorkerAreRefused) {
  ASSERT_OK(cudaSetDevice(0));
  const auto load = [](CUjit_option option, void* value) {
    CUmodule module = nullptr;
    return cuModuleLoadDataEx(&module, kKernels, 1, &option, &value);
  };
  int anything = 0;
  EXPECT_EQ(load(CU_JIT_GLOBAL_SYMBOL_NAMES, &anything), CUDA_ERROR_NOT_SUPPORTED);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("names arrays in the program's memory"));
  EXPECT_EQ(load(CU_JIT_THREADS_PER_BLOCK, nullptr), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(load(CU_JIT_MAX_THREADS_PER_BLOCK, std::bit_cast<void*>(SIZE_MAX)),
            CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(load(CU_JIT_NUM_OPTIONS, &anything), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(KernelsTest, ASteadyLoopOfLookupsAndLaunchesNeverWaits) {
  SKIP_WITHOUT_GPU();
  CUmodule module = Load();
  uint32_t* sums = Zeros(2000);
  ASSERT_OK(Launch(module, "add", 1, sums, 0U));
  const uint64_t waits = CountWaits([&] {
    for (uint32_t i = 1; i <= 1000; ++i) EXPECT_OK(Launch(module, "add", i, sums + (i % 2), i));
  });
  EXPECT_EQ(waits, 0);
  EXPECT_EQ(WordAt(sums), 250'500);
  EXPECT_EQ(WordAt(sums + 1), 500'500);
}

TEST_F(KernelsTest, ModulesOfEqualSizeKeepTheirOwnAnswers) {
  SKIP_WITHOUT_GPU();
  CUmodule first = Load(GPUWIRE_PTX_HEADER ".visible .entry a() { ret; }");
  CUmodule second = Load(GPUWIRE_PTX_HEADER ".visible .entry b() { ret; }");
  ASSERT_OK(Launch(first, "a", 1));
  EXPECT_EQ(Launch(second, "a", 1), CUDA_ERROR_NOT_FOUND);
}

TEST_F(KernelsTest, UnloadingEndsFunctionsAndGlobalsAtOnce) {
  SKIP_WITHOUT_GPU();
  CUmodule module = Load();
  CUfunction function = nullptr;
  CUdeviceptr table = 0;
  ASSERT_OK(cuModuleGetFunction(&function, module, "nothing"));
  ASSERT_OK(cuModuleGetGlobal(&table, nullptr, module, "table"));
  const auto launch = [&] {
    return cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr);
  };
  const auto clear = [&](size_t bytes) {
    return cudaMemset(std::bit_cast<void*>(table), 0, bytes);
  };
  ASSERT_OK(launch());
  ASSERT_OK(clear(16));
  EXPECT_EQ(CountWaits([&] { EXPECT_OK(clear(16)); }), 0);
  EXPECT_EQ(clear(17), cudaErrorInvalidValue);
  EXPECT_EQ(cudaFree(std::bit_cast<void*>(table)), cudaErrorInvalidValue);
  ASSERT_OK(cuModuleUnload(module));
  EXPECT_EQ(launch(), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_EQ(clear(16), cudaErrorInvalidValue);
  EXPECT_EQ(Launch(module, "nothing", 1), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_OK(cudaDeviceSynchronize());
}

TEST_F(KernelsTest, AnImageThatIsCutShortNeverReachesTheDriver) {
  SKIP_WITHOUT_GPU();
  ASSERT_OK(cudaSetDevice(0));
  CUlinkState state = nullptr;
  std::string ptx = kKernels;
  void* cubin = nullptr;
  size_t size = 0;
  ASSERT_OK(cuLinkCreate(0, nullptr, nullptr, &state));
  ASSERT_OK(
      cuLinkAddData(state, CU_JIT_INPUT_PTX, ptx.data(), ptx.size(), "", 0, nullptr, nullptr));
  ASSERT_OK(cuLinkComplete(state, &cubin, &size));
  const TemporaryFolder folder;
  const std::string path = folder.path() + "/cut.cubin";
  for (const size_t kept : {size_t{4}, size_t{64}, size / 2, size - 1}) {
    std::ofstream(path).write(static_cast<char*>(cubin), static_cast<std::streamsize>(kept));
    CUmodule module = nullptr;
    EXPECT_EQ(cuModuleLoad(&module, path.c_str()), CUDA_ERROR_INVALID_IMAGE);
    EXPECT_THAT(LastErrorDetail(), HasSubstr("cut short"));
    EXPECT_EQ(cuLinkAddData(state, CU_JIT_INPUT_CUBIN, cubin, kept, "", 0, nullptr, nullptr),
              CUDA_ERROR_INVALID_IMAGE);
  }
  EXPECT_OK(cuLinkDestroy(state));
}

class LimitedKernelsTest : public ClientTest {
 protected:
  LimitedKernelsTest() : ClientTest({"--session_memory_limit=64MiB"}) {}
};

TEST_F(LimitedKernelsTest, VariablesAndStacksCount) {
  SKIP_WITHOUT_GPU();
  constexpr char kLarge[] = GPUWIRE_PTX_HEADER ".visible .global .b8 large[40000000];";
  for (int round = 0; round < 2; ++round) {
    CUmodule module = Load(kLarge);
    CUmodule second = nullptr;
    CUdeviceptr large = 0;
    EXPECT_EQ(cuModuleLoadData(&second, kLarge), CUDA_ERROR_OUT_OF_MEMORY);
    EXPECT_THAT(LastErrorDetail(), HasSubstr("session_memory_limit"));
    if (round == 0) {
      EXPECT_OK(cuModuleGetGlobal(&large, nullptr, module, "large"));
    }
    EXPECT_OK(cuModuleUnload(module));
  }
  CUmodule deep = Load(GPUWIRE_PTX_HEADER R"(.visible .entry deep(.param .u64 index) {
    .local .b8 stack[9000]; .reg .u64 p, i; .reg .u32 v;
    ld.param.u64 i, [index]; cvta.local.u64 p, stack; add.u64 p, p, i;
    st.volatile.u8 [p], 1; ld.volatile.u8 v, [p+1]; st.u32 [i], v; ret; })");
  CUfunction function = nullptr;
  EXPECT_EQ(cuModuleGetFunction(&function, deep, "deep"), CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("local memory"));
  Allocate(60 * kMiB);
}

// The kernel writes to memory of the test's own session, which thus sees whether it has finished.
class StoppedKernelTest : public ClientTest {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_GPU();
    module_ = Load();
    marks_ = Zeros(4);
    cudaIpcMemHandle_t handle = {};
    ASSERT_OK(cudaIpcGetMemHandle(&handle, marks_));
    victim_ = NewSession();
    {
      const SessionScope scope(*victim_);
      CUmodule module = Load();
      void* shared = nullptr;
      worker_ = InspectWorker(Scaler()).worker;
      ASSERT_OK(cudaIpcOpenMemHandle(&shared, handle, cudaIpcMemLazyEnablePeerAccess));
      ASSERT_OK(Launch(module, "spin", 1, shared, uint64_t{8'000'000'000}));
    }
    ASSERT_TRUE(Eventually([&] { return WordAt(marks_) != 0; }));
    ASSERT_OK(Launch(module_, "add", 1, marks_ + 2, 1U));
    ASSERT_EQ(WordAt(marks_ + 2), 1);
  }

  void ExpectStopped() {
    ASSERT_TRUE(Eventually(
        [&] { return access(("/proc/" + std::to_string(worker_)).c_str(), F_OK) != 0; }));
    const uint32_t count = WordAt(marks_);
    for (int i = 0; i < 1000; ++i) ASSERT_OK(Launch(module_, "add", 1, marks_ + 2, 1U));
    EXPECT_EQ(WordAt(marks_ + 2), 1001);
    EXPECT_EQ(WordAt(marks_), count);
    EXPECT_EQ(WordAt(marks_ + 1), 0);
  }

  CUmodule module_ = nullptr;
  uint32_t* marks_ = nullptr;
  std::optional<Session> victim_;
  pid_t worker_ = 0;
};

TEST_F(StoppedKernelTest, ByTheClientsClose) {
  victim_.reset();
  ExpectStopped();
}

TEST_F(StoppedKernelTest, ByAnAdminsKill) {
  const std::string server = "--server=" + server_.address();
  Process list("bin/gpuwire", {"sessions", server});
  ASSERT_EQ(list.Wait(), 0) << list.errors();
  const std::vector<std::string> rows = Lines(list.output());
  const auto row = std::ranges::find_if(rows, [&](const std::string& text) {
    return text.find(" " + std::to_string(worker_) + " ") != std::string::npos;
  });
  ASSERT_NE(row, rows.end()) << list.output();
  Process kill("bin/gpuwire", {"kill", row->substr(0, row->find(' ')), server});
  ASSERT_EQ(kill.Wait(), 0) << kill.errors();
  ExpectStopped();
  const SessionScope scope(*victim_);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorDevicesUnavailable);
}

}  // namespace
}  // namespace gpuwire::test
