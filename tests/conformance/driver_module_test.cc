// Modules, JIT options, the linker and globals.

#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <string>

#include "tests/conformance/driver_kernel_support.h"

namespace gpuwire::conformance {
namespace {

using DriverModules = DriverTest;

constexpr char kBadPtx[] = GPUWIRE_PTX_HEADER "nonsense";
constexpr char kCaller[] = GPUWIRE_PTX_HEADER R"(
.extern .func (.param .u32 out) five();
.visible .entry add(.param .u64 sums, .param .u32 amount) {
  .reg .u64 p; .reg .u32 v; .param .u32 got;
  call (got), five, (); ld.param.u32 v, [got];
  ld.param.u64 p, [sums]; st.u32 [p], v;
  ret;
})";
constexpr char kCallee[] = GPUWIRE_PTX_HEADER R"(
.visible .func (.param .u32 out) five() { st.param.u32 [out], 5; ret; })";

void ExpectAdds(const LoadedModule& loaded) {
  Sums sums;
  EXPECT_OK((KernelLaunch{loaded.Function("add"), sums.parameters}.Run()));
  EXPECT_EQ(sums.Read(2), (Words{5, 0}));
}

CUresult AddPtx(CUlinkState state, std::string ptx) {
  return cuLinkAddData(state, CU_JIT_INPUT_PTX, ptx.data(), ptx.size() + 1, "mine.ptx", 0, nullptr,
                       nullptr);
}

std::string Complete(CUlinkState state) {
  void* cubin = nullptr;
  size_t size = 0;
  EXPECT_OK(cuLinkComplete(state, &cubin, &size));
  std::string bytes(static_cast<const char*>(cubin), size);
  EXPECT_OK(cuLinkDestroy(state));
  return bytes;
}

std::string CubinOf(const std::string& ptx) {
  CUlinkState state = nullptr;
  EXPECT_OK(cuLinkCreate(0, nullptr, nullptr, &state));
  EXPECT_OK(AddPtx(state, ptx));
  return Complete(state);
}

// With one entry, for this device.
std::string FatbinOf(std::string cubin) {
  cubin.resize((cubin.size() + 7) / 8 * 8);
  cudaDeviceProp device = {};
  EXPECT_OK(cudaGetDeviceProperties(&device, 0));
  const uint64_t architecture = (10 * device.major) + device.minor;
  const uint64_t headers[10] = {0x0010'0001'ba55'ed50,
                                64 + cubin.size(),
                                0x40'0101'0002,
                                cubin.size(),
                                0,
                                (architecture << 32) + 0x1'0008,
                                0,
                                0x11};
  return std::string(reinterpret_cast<const char*>(headers), sizeof headers) + cubin;
}

struct File {
  explicit File(const std::string& bytes) {
    const int file = mkstemp(path.data());
    EXPECT_EQ(write(file, bytes.data(), bytes.size()), std::ssize(bytes));
    close(file);
  }
  ~File() { std::remove(path.c_str()); }

  std::string path = testing::TempDir() + "gpuwire-image-XXXXXX";
};

void* Number(size_t value) { return RuntimePointer(value); }

struct Logs {
  explicit Logs(size_t size = 999) { values[1] = values[3] = Number(size); }

  char info[1000] = "untouched";
  char errors[1000] = "untouched";
  CUjit_option options[5] = {CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES,
                             CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                             CU_JIT_LOG_VERBOSE};
  void* values[5] = {info, nullptr, errors, nullptr, Number(1)};
};

TEST_F(DriverModules, LoadFromPtxCubinsAndFatbins) {
  SKIP_ON_CPU_BACKEND();
  const std::string cubin = CubinOf(test::kKernels);
  const std::string fatbin = FatbinOf(cubin);
  for (const std::string& image : {std::string(test::kKernels), cubin, fatbin}) {
    ExpectAdds(LoadedModule(image.data()));
    CUmodule module = nullptr;
    EXPECT_OK(cuModuleLoad(&module, File(image).path.c_str()));
    ExpectAdds(LoadedModule(module));
  }
  CUmodule module = nullptr;
  EXPECT_OK(cuModuleLoadFatBinary(&module, fatbin.data()));
  ExpectAdds(LoadedModule(module));
  auto mode = Unknown<CUmoduleLoadingMode>();
  EXPECT_OK(cuModuleGetLoadingMode(&mode));
  EXPECT_TRUE(mode == CU_MODULE_LAZY_LOADING || mode == CU_MODULE_EAGER_LOADING);
}

TEST_F(DriverModules, TakeImagesOfTensOfMegabytes) {
  SKIP_ON_CPU_BACKEND();
  constexpr size_t kWords = 6'000'000;
  const std::string ptx = std::string(test::kKernels) + std::string(3'000'000, '\n') +
                          ".visible .global .u32 large[6000000] = {7, 8};";
  std::string cubin = CubinOf(ptx);
  ASSERT_GT(cubin.size(), 4 * kWords);
  const size_t start =
      cubin.find(std::string("\7\0\0\0\10\0\0\0\0\0\0\0", 12) + std::string(999, 0));
  ASSERT_NE(start, std::string::npos);
  Words expected(kWords);
  for (uint32_t i = 0; i < kWords; ++i) expected[i] = i * 2654435761U;
  std::memcpy(&cubin[start], expected.data(), 4 * kWords);
  const LoadedModule loaded(cubin.data());
  CUdeviceptr large = 0;
  EXPECT_OK(cuModuleGetGlobal(&large, nullptr, loaded.module, "large"));
  EXPECT_TRUE(Download<uint32_t>(large, kWords) == expected);
}

TEST_F(DriverModules, RefuseWhatIsNoImage) {
  SKIP_ON_CPU_BACKEND();
  CUmodule module = nullptr;
  EXPECT_STATUS(cuModuleLoadData(&module, nullptr), CUDA_ERROR_INVALID_VALUE);
  EXPECT_STATUS(cuModuleLoadData(nullptr, test::kKernels), CUDA_ERROR_INVALID_VALUE);
  for (const char* text : {"", "hello", "\1\2\3\4\5\6\7"}) {
    EXPECT_STATUS(cuModuleLoadData(&module, text), CUDA_ERROR_INVALID_IMAGE);
  }
  EXPECT_STATUS(cuModuleLoadData(&module, kBadPtx), CUDA_ERROR_INVALID_PTX);
  EXPECT_STATUS(cuModuleLoadData(&module, ".version 99.0\n.target sm_75\n"),
                CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
  EXPECT_STATUS(cuModuleLoad(&module, "/there/is/none"), CUDA_ERROR_FILE_NOT_FOUND);
  EXPECT_EQ(module, nullptr);
  EXPECT_STATUS(cuModuleUnload(nullptr), CUDA_ERROR_INVALID_HANDLE);
}

TEST_F(DriverModules, FollowJitOptionsAndWriteLogs) {
  SKIP_ON_CPU_BACKEND();
  CUmodule module = nullptr;
  Logs logs;
  EXPECT_STATUS(cuModuleLoadDataEx(&module, kBadPtx, 5, logs.options, logs.values),
                CUDA_ERROR_INVALID_PTX);
  EXPECT_NE(std::strstr(logs.errors, "near 'nonsense'"), nullptr) << logs.errors;
  EXPECT_EQ(logs.values[3], Number(std::strlen(logs.errors)));
  EXPECT_STREQ(logs.info, "");
  Logs brief(10);
  EXPECT_STATUS(cuModuleLoadDataEx(&module, kBadPtx, 5, brief.options, brief.values),
                CUDA_ERROR_INVALID_PTX);
  EXPECT_EQ(brief.errors, std::string(logs.errors, 9));

  CUjit_option option = CU_JIT_MAX_THREADS_PER_BLOCK;
  void* value = Number(96);
  EXPECT_OK(cuModuleLoadDataEx(&module, test::kKernels, 1, &option, &value));
  const LoadedModule loaded(module);
  int threads = 0;
  EXPECT_OK(cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                               loaded.Function("add")));
  EXPECT_EQ(threads, 96);
  option = Unknown<CUjit_option>();
  EXPECT_STATUS(cuModuleLoadDataEx(&module, test::kKernels, 1, &option, &value),
                CUDA_ERROR_INVALID_VALUE);
}

TEST_F(DriverModules, LinkDataAndFiles) {
  SKIP_ON_CPU_BACKEND();
  Logs logs;
  CUlinkState state = nullptr;
  EXPECT_OK(cuLinkCreate(5, logs.options, logs.values, &state));
  EXPECT_OK(AddPtx(state, kCaller));
  EXPECT_OK(
      cuLinkAddFile(state, CU_JIT_INPUT_PTX, File(kCallee).path.c_str(), 0, nullptr, nullptr));
  EXPECT_STATUS(cuLinkAddFile(state, CU_JIT_INPUT_PTX, "/there/is/none", 0, nullptr, nullptr),
                CUDA_ERROR_FILE_NOT_FOUND);
  ExpectAdds(LoadedModule(Complete(state).data()));
  EXPECT_NE(std::strstr(logs.info, "properties for"), nullptr) << logs.info;

  Logs failing;
  void* cubin = nullptr;
  size_t size = 0;
  EXPECT_OK(cuLinkCreate(5, failing.options, failing.values, &state));
  EXPECT_OK(AddPtx(state, kCaller));
  const CUresult status = cuLinkComplete(state, &cubin, &size);
  EXPECT_TRUE(status == CUDA_ERROR_INVALID_SOURCE || status == CUDA_ERROR_UNKNOWN) << status;
  EXPECT_NE(std::strstr(failing.errors, "'five' in 'mine.ptx'"), nullptr) << failing.errors;
  EXPECT_OK(cuLinkDestroy(state));
  EXPECT_OK(cuLinkCreate(0, nullptr, nullptr, &state));
  EXPECT_STATUS(AddPtx(state, kBadPtx), CUDA_ERROR_INVALID_PTX);
  EXPECT_OK(cuLinkDestroy(state));
  EXPECT_STATUS(cuLinkDestroy(nullptr), CUDA_ERROR_INVALID_HANDLE);
}

TEST_F(DriverModules, NameTheirFunctions) {
  SKIP_ON_CPU_BACKEND();
  const LoadedModule loaded;
  const LoadedModule other;
  CUfunction function = loaded.Function("add");
  EXPECT_EQ(loaded.Function("add"), function);
  EXPECT_NE(loaded.Function("mix"), function);
  EXPECT_NE(other.Function("add"), function);
  CUmodule module = nullptr;
  EXPECT_OK(cuFuncGetModule(&module, function));
  EXPECT_EQ(module, loaded.module);
  EXPECT_STATUS(cuModuleGetFunction(&function, module, "table"), CUDA_ERROR_NOT_FOUND);
  EXPECT_STATUS(cuModuleGetFunction(&function, module, nullptr), CUDA_ERROR_INVALID_VALUE);
  EXPECT_STATUS(cuModuleGetFunction(&function, nullptr, "add"), CUDA_ERROR_INVALID_HANDLE);
}

TEST_F(DriverModules, HaveGlobalsThatCopiesReach) {
  SKIP_ON_CPU_BACKEND();
  const LoadedModule loaded;
  CUdeviceptr table = 0;
  CUdeviceptr factor = 0;
  size_t size = 0;
  EXPECT_OK(cuModuleGetGlobal(&table, &size, loaded.module, "table"));
  EXPECT_EQ(size, 16);
  EXPECT_OK(cuModuleGetGlobal(&factor, nullptr, loaded.module, "factor"));
  EXPECT_OK(cuModuleGetGlobal(nullptr, &size, loaded.module, "factor"));
  EXPECT_EQ(size, 4);
  const uint32_t numbers[] = {10, 20};
  EXPECT_OK(cudaMemcpy(RuntimePointer(factor), numbers, 4, cudaMemcpyHostToDevice));
  EXPECT_OK(cudaMemcpy(RuntimePointer(table + 8), numbers, 8, cudaMemcpyDefault));
  EXPECT_OK((KernelLaunch{.function = loaded.Function("scale"), .block = {4, 1, 1}}.Run()));
  EXPECT_EQ(Download<uint32_t>(table, 4), (Words{10, 20, 100, 200}));
  EXPECT_STATUS(cuModuleGetGlobal(&table, &size, loaded.module, "none"), CUDA_ERROR_NOT_FOUND);
}

}  // namespace
}  // namespace gpuwire::conformance
