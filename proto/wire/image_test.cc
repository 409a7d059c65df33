#include "proto/wire/image.h"

#include <gtest/gtest.h>
#include <nvrtc.h>
#include <sys/mman.h>

#include <random>
#include <string>

namespace gpuwire::wire {
namespace {

// NVRTC needs no GPU.
std::string Compile(const char* option) {
  constexpr char kSource[] = R"(
    __device__ char large[5000000];
    __global__ void k(int* p) { __shared__ int s[9000]; s[*p] = 1; __syncthreads(); *p = large[s[1]]; })";
  const char* options[] = {"-arch=sm_80", option};
  nvrtcProgram program = nullptr;
  size_t size = 0;
  nvrtcCreateProgram(&program, kSource, "k.cu", 0, nullptr, nullptr);
  EXPECT_EQ(nvrtcCompileProgram(program, 2, options), NVRTC_SUCCESS);
  nvrtcGetCUBINSize(program, &size);
  std::string cubin(size, 0);
  nvrtcGetCUBIN(program, cubin.data());
  nvrtcDestroyProgram(&program);
  return cubin;
}

std::string InFatbin(const std::string& code, uint64_t kind) {
  const uint64_t headers[10] = {0x0010'0001'ba55'ed50, 64 + code.size(), 0x40'0101'0000 + kind,
                                code.size()};
  return std::string(reinterpret_cast<const char*>(headers), sizeof headers) + code;
}

// A read past the end would fault.
std::optional<uint64_t> MeasureAtEdge(std::string_view bytes) {
  constexpr size_t kRoom = 1 << 20;
  static char* const edge = [] {
    void* pages = mmap(nullptr, 2 * kRoom, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages, kRoom, PROT_READ | PROT_WRITE);
    return static_cast<char*>(pages) + kRoom;
  }();
  bytes.copy(edge - bytes.size(), bytes.size());
  return Image(edge - bytes.size(), bytes.size()).Measure();
}

TEST(Image, KnowsTheLengthOfBinariesAndRefusesEveryShorterOne) {
  const std::string cubin = Compile("-rdc=false");
  const Image view(cubin.data(), cubin.size());
  EXPECT_TRUE(view.LoadedBytes() > 5'000'000 && view.LoadedBytes() < 5'100'000);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): failures must repeat.
  for (const std::string& whole : {cubin, Compile("-rdc=true"), InFatbin(cubin, 2)}) {
    EXPECT_EQ(Image(whole.data(), Image::kAnyRoom).Measure(), whole.size());
    for (size_t size = 0; size < whole.size(); ++size) {
      const std::string_view start(whole.data(), size);
      // A fatbin's first letter is text.
      ASSERT_TRUE(!MeasureAtEdge(start) || (size < 4 && whole[0] == 'P')) << size;
    }
    for (int i = 0; i < 5000; ++i) {
      std::string damaged = whole;
      damaged[random() % (i % 2 == 0 ? 160 : whole.size())] = static_cast<char>(random());
      ASSERT_LE(MeasureAtEdge(damaged).value_or(0), whole.size());
    }
  }
  EXPECT_FALSE(MeasureAtEdge(InFatbin(cubin.substr(0, cubin.size() - 8), 2)));
}

TEST(Image, TellsTextFromOtherBytes) {
  EXPECT_EQ(MeasureAtEdge("\n.version"), 9);
  EXPECT_EQ(MeasureAtEdge({"//\0rest", 7}), 2);
  // The driver would follow the address in nvcc's wrapper, and the offset of these options.
  EXPECT_FALSE(MeasureAtEdge("\xb1\x43\x62\x46 and so on"));
  EXPECT_FALSE(MeasureAtEdge(InFatbin(".version", 1)));
}

}  // namespace
}  // namespace gpuwire::wire
