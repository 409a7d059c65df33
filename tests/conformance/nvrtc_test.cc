// NVRTC, which needs no device.

#include <algorithm>
#include <string>
#include <vector>

#include "tests/conformance/support.h"

namespace gpuwire::conformance {
namespace {

constexpr char kSource[] = R"(#include "factor.h"
template <typename T> __global__ void scale(T* x) { x[threadIdx.x] *= FACTOR; }
extern "C" __global__ void clear(int* x) { *x = 0; })";

class NvrtcTest : public testing::Test {
 protected:
  void Create(const char* source) {
    const char* name = "factor.h";
    const char* header = "#define FACTOR 77";
    EXPECT_OK(nvrtcCreateProgram(&program_, source, "scale.cu", 1, &header, &name));
  }
  void TearDown() override {
    if (program_ != nullptr) EXPECT_OK(nvrtcDestroyProgram(&program_));
    EXPECT_EQ(program_, nullptr);
  }

  nvrtcResult Compile(const std::vector<const char*>& options = {}) {
    return nvrtcCompileProgram(program_, static_cast<int>(options.size()), options.data());
  }

  std::string Get(decltype(&nvrtcGetPTXSize) get_size, decltype(&nvrtcGetPTX) get) {
    size_t size = 0;
    EXPECT_OK(get_size(program_, &size));
    std::string output(size + 1, '@');
    EXPECT_OK(get(program_, output.data()));
    EXPECT_EQ(output.back(), '@');
    output.pop_back();
    return output;
  }
  std::string Log() { return Get(nvrtcGetProgramLogSize, nvrtcGetProgramLog); }
  std::string Ptx() { return Get(nvrtcGetPTXSize, nvrtcGetPTX); }
  std::string Cubin() { return Get(nvrtcGetCUBINSize, nvrtcGetCUBIN); }

  nvrtcProgram program_ = nullptr;
};

bool Has(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

TEST_F(NvrtcTest, DescribesItself) {
  int major = 0;
  int minor = -1;
  int count = 0;
  EXPECT_OK(nvrtcVersion(&major, &minor));
  EXPECT_EQ(major, 13);
  EXPECT_OK(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> architectures(count + 1, -1);
  EXPECT_OK(nvrtcGetSupportedArchs(architectures.data()));
  EXPECT_EQ(std::ranges::count(architectures, 90), 1);
  EXPECT_EQ(std::ranges::count(architectures, -1), 1);
  EXPECT_STATUS(nvrtcVersion(nullptr, &minor), NVRTC_ERROR_INVALID_INPUT);
  EXPECT_STATUS(nvrtcGetNumSupportedArchs(nullptr), NVRTC_ERROR_INVALID_INPUT);
  EXPECT_STATUS(nvrtcGetSupportedArchs(nullptr), NVRTC_ERROR_INVALID_INPUT);
  EXPECT_STREQ(nvrtcGetErrorString(NVRTC_ERROR_COMPILATION), "NVRTC_ERROR_COMPILATION");
  EXPECT_STREQ(nvrtcGetErrorString(Unknown<nvrtcResult>(30)), "NVRTC_ERROR unknown");
}

TEST_F(NvrtcTest, MakesPtxAndACubin) {
  Create(kSource);
  EXPECT_EQ(Ptx(), std::string(1, 0));
  EXPECT_OK(Compile());
  EXPECT_TRUE(Has(Ptx(), ".entry clear("));
  EXPECT_EQ(Cubin(), "");
  EXPECT_OK(Compile({"-arch=sm_90"}));
  EXPECT_TRUE(Has(Ptx(), ".target sm_90"));
  EXPECT_TRUE(Cubin().starts_with("\177ELF"));
  EXPECT_EQ(Log(), std::string(1, 0));
}

TEST_F(NvrtcTest, MakesIntermediateCode) {
  Create(kSource);
  EXPECT_OK(Compile({"-dlto"}));
  EXPECT_GT(Get(nvrtcGetLTOIRSize, nvrtcGetLTOIR).size(), 1000U);
  EXPECT_OK(Compile({"--optix-ir"}));
  EXPECT_GT(Get(nvrtcGetOptiXIRSize, nvrtcGetOptiXIR).size(), 1000U);
}

TEST_F(NvrtcTest, LowersNames) {
  const char* name = nullptr;
  Create(kSource);
  EXPECT_OK(nvrtcAddNameExpression(program_, "scale<int>"));
  EXPECT_STATUS(Compile({"--no-such-option"}), NVRTC_ERROR_INVALID_OPTION);
  EXPECT_TRUE(Has(Log(), "--no-such-option"));
  EXPECT_OK(nvrtcAddNameExpression(program_, "clear"));
  EXPECT_STATUS(nvrtcGetLoweredName(program_, "clear", &name),
                NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION);
  EXPECT_OK(Compile());
  EXPECT_OK(nvrtcGetLoweredName(program_, "scale<int>", &name));
  const char* other = nullptr;
  EXPECT_OK(nvrtcGetLoweredName(program_, "clear", &other));
  EXPECT_STREQ(name, "_Z5scaleIiEvPT_");
  EXPECT_STREQ(other, "clear");
  EXPECT_TRUE(Has(Ptx(), ", 77;"));
  EXPECT_STATUS(nvrtcGetLoweredName(program_, "scale<float>", &name),
                NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID);
  EXPECT_STATUS(nvrtcAddNameExpression(program_, "scale<float>"),
                NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION);
}

TEST_F(NvrtcTest, ReportsAFaultySource) {
  Create("__global__ void k() { missing = 1; }");
  EXPECT_STATUS(Compile(), NVRTC_ERROR_COMPILATION);
  EXPECT_TRUE(Log().starts_with("scale.cu(1): error: identifier \"missing\" is undefined"));
  EXPECT_EQ(Ptx(), std::string(1, 0));
}

TEST_F(NvrtcTest, ACallbackCancels) {
  Create(kSource);
  int verdict = 1;
  const auto callback = [](void* payload, void*) { return *static_cast<int*>(payload); };
  EXPECT_STATUS(nvrtcSetFlowCallback(program_, nullptr, nullptr), NVRTC_ERROR_INVALID_INPUT);
  EXPECT_OK(nvrtcSetFlowCallback(program_, callback, &verdict));
  EXPECT_STATUS(Compile(), NVRTC_ERROR_CANCELLED);
  verdict = 0;
  EXPECT_OK(Compile());
}

TEST_F(NvrtcTest, RefusesBadArguments) {
  constexpr nvrtcResult kInput = NVRTC_ERROR_INVALID_INPUT;
  constexpr nvrtcResult kProgram = NVRTC_ERROR_INVALID_PROGRAM;
  const char* twins[] = {"a.h", "a.h"};
  const char* none = nullptr;
  size_t size = 0;
  EXPECT_STATUS(nvrtcCreateProgram(nullptr, "", nullptr, 0, nullptr, nullptr), kProgram);
  EXPECT_STATUS(nvrtcCreateProgram(&program_, nullptr, nullptr, 0, nullptr, nullptr), kInput);
  EXPECT_STATUS(nvrtcCreateProgram(&program_, "", nullptr, -1, nullptr, nullptr), kInput);
  EXPECT_STATUS(nvrtcCreateProgram(&program_, "", nullptr, 1, nullptr, nullptr), kInput);
  EXPECT_STATUS(nvrtcCreateProgram(&program_, "", nullptr, 1, twins, &none), kInput);
  EXPECT_STATUS(nvrtcCreateProgram(&program_, "", nullptr, 2, twins, twins), kInput);
  EXPECT_STATUS(Compile(), kProgram);
  EXPECT_STATUS(nvrtcGetPTXSize(nullptr, &size), kProgram);
  EXPECT_STATUS(nvrtcGetCUBIN(nullptr, nullptr), kProgram);
  EXPECT_STATUS(nvrtcDestroyProgram(&program_), kProgram);
  EXPECT_STATUS(nvrtcDestroyProgram(nullptr), kProgram);
  Create("");
  EXPECT_STATUS(nvrtcCompileProgram(program_, -1, nullptr), kInput);
  EXPECT_STATUS(nvrtcCompileProgram(program_, 1, nullptr), NVRTC_ERROR_INVALID_OPTION);
  EXPECT_STATUS(Compile({nullptr}), NVRTC_ERROR_INVALID_OPTION);
  EXPECT_STATUS(nvrtcGetPTXSize(program_, nullptr), kInput);
  EXPECT_STATUS(nvrtcGetProgramLog(program_, nullptr), kInput);
  EXPECT_STATUS(nvrtcAddNameExpression(program_, nullptr), kInput);
  EXPECT_STATUS(nvrtcGetLoweredName(program_, "k", nullptr), kInput);
}

}  // namespace
}  // namespace gpuwire::conformance
