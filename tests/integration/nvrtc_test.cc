// NVRTC against the real library, the files that a source reaches, and `gpuwire compile`.

#include <dlfcn.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "tests/support/client_fixture.h"
#include "tests/support/launching.h"

namespace gpuwire::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;
using Texts = std::vector<std::string>;

const std::string kKernel = "\nextern \"C\" __global__ void k(int* p) { *p = VALUE; }\n";

struct Compiled {
  bool operator==(const Compiled&) const = default;

  int status = -1;
  std::string log = {};
  std::string ptx = {};
  std::string cubin = {};
};

// `library` is NVIDIA's, or null for gpuwire's.
Compiled Compile(const std::string& name, const std::string& source, const Texts& options = {},
                 void* library = nullptr) {
#define CALL(f) (library == nullptr ? &f : reinterpret_cast<decltype(&f)>(dlsym(library, #f)))
  nvrtcProgram program = nullptr;
  EXPECT_OK(CALL(nvrtcCreateProgram)(&program, source.c_str(), name.c_str(), 0, nullptr, nullptr));
  std::vector<const char*> pointers;
  for (const std::string& option : options) pointers.push_back(option.c_str());
  const auto get = [&](auto get_size, auto get_bytes) {
    size_t size = 0;
    EXPECT_OK(get_size(program, &size));
    std::string output(size, 0);
    EXPECT_OK(get_bytes(program, output.data()));
    return output;
  };
  Compiled compiled = {
      CALL(nvrtcCompileProgram)(program, static_cast<int>(options.size()), pointers.data()),
      get(CALL(nvrtcGetProgramLogSize), CALL(nvrtcGetProgramLog)),
      get(CALL(nvrtcGetPTXSize), CALL(nvrtcGetPTX)),
      get(CALL(nvrtcGetCUBINSize), CALL(nvrtcGetCUBIN))};
  EXPECT_OK(CALL(nvrtcDestroyProgram)(&program));
  return compiled;
#undef CALL
}

// It is loaded before any test, since one loads the drop-in library of the same name.
void* const nvidias = dlopen("libnvrtc.so.13", RTLD_NOW | RTLD_LOCAL);

void* Nvidias() {
  if (nvidias == nullptr || dlsym(nvidias, "gpuwireIsClient") != nullptr) {
    Abandon("NVIDIA's libnvrtc.so.13 is not on the library path");
  }
  return nvidias;
}

// Zero if it has none.
pid_t CompilerOf(const TestServer& server) {
  for (const pid_t child : server.Workers()) {
    const std::string command = ReadFile("/proc/" + std::to_string(child) + "/cmdline");
    if (command.find("--compiler") != std::string::npos) return child;
  }
  return 0;
}

// Runs in a folder of its own, which the server, being started before, does not share.
class NvrtcTest : public ClientTest {
 protected:
  explicit NvrtcTest(Texts flags = {}) : ClientTest(std::move(flags)) {
    fs::current_path(folder_.path());
  }
  ~NvrtcTest() override { fs::current_path(before_); }

  static void Write(const fs::path& path, const std::string& text) {
    fs::create_directories(fs::absolute(path).parent_path());
    std::ofstream(path) << text;
  }

  static Compiled ExpectAsLocally(const std::string& name, const std::string& source,
                                  const Texts& options, int status = 0) {
    Compiled ours = Compile(name, source, options);
    const Compiled theirs = Compile(name, source, options, Nvidias());
    EXPECT_EQ(ours.status, status) << ours.log;
    EXPECT_EQ(ours.log, theirs.log);
    EXPECT_TRUE(ours == theirs) << testing::PrintToString(options);
    return ours;
  }

  // Gives the exit code and the errors of `gpuwire compile`.
  std::string Command(Texts words) {
    words.insert(words.begin(), {"--server=" + server_.address(), "compile"});
    Process command("bin/gpuwire", words);
    const int code = command.Wait();
    return std::to_string(code) + " " + command.errors();
  }

  const fs::path before_ = fs::current_path();
  const TemporaryFolder folder_;
};

TEST_F(NvrtcTest, HeadersAreFoundAsLocally) {
  Write("src/near.h", "#pragma once\n#include \"deep/up.cuh\"\nstruct Once {};\n#warning near");
  Write("src/deep/up.cuh", "#include \"../near.h\"\n#include \"../../common/c.h\"\n");
  Write("common/c.h", "// Latin-1: \xe9\n#define C 4\n");
  Write("first/twin.h", "#include_next <twin.h>\n#define A 100\n");
  Write("second/twin.h", "#define B 20\n");
  Write("second/no_extension", "#define VALUE (A + B + C + D)\n");
  Write("second/early.h", "#define D 5000\n");
  Write("second/empty.h", "");
  const std::string source = R"(#include "near.h"
#include "./near.h"
#include <empty.h>
#define ANGLED(name) <name.h>
#include ANGLED(twin)
#if __has_include(<no_extension>) && !__has_include(<absent.h>)
#include <no_extension>
#endif)" + kKernel;
  const std::string second = folder_.path() + "/second";
  for (const Texts& options :
       {Texts{"-Ifirst", "-I", second, "-include", "early.h", "-arch=sm_90", "-lineinfo"},
        Texts{"--include-path=./first/", " -I second", "--pre-include=early.h", "-G"}}) {
    EXPECT_THAT(ExpectAsLocally("src/k.cu", source, options).ptx, HasSubstr("5124"));
  }
  ExpectAsLocally(folder_.path() + "/second/k.cu", "#include \"twin.h\"\nint x = B +;", {},
                  NVRTC_ERROR_COMPILATION);
  ExpectAsLocally("", "#include \"absent.h\"", {"-Ifirst"}, NVRTC_ERROR_COMPILATION);
}

TEST_F(NvrtcTest, CudasHeadersNeedNoFolder) {
  const Compiled compiled =
      Compile("k.cu",
              "#include <cuda_fp16.h>\n#include <cuda/std/cstdint>\n"
              "#define VALUE sizeof(__half2) * 100 + sizeof(cuda::std::int64_t)" +
                  kKernel,
              {"-I/no/such/cuda/include"});
  EXPECT_THAT(compiled.ptx, HasSubstr("408")) << compiled.log;
}

TEST_F(NvrtcTest, LargeTextsAndOutputsArriveWhole) {
  std::string text;
  for (const char byte : Pattern(3 * kMiB / 2, 1)) text += static_cast<char>('a' + (byte & 15));
  Write("large.h", "/*" + text + text + text + "*/ __device__ char b[] = \"" + text + "\";");
  const std::string source = "/*" + text + text + text + "*/\n#include \"large.h\"";
  EXPECT_GT(ExpectAsLocally("k.cu", source, {}).ptx.size(), 5 * kMiB);
}

TEST_F(NvrtcTest, MoreThreadsThanCompilersAllFinish) {
  InParallel(12, [](int i) {
    const std::string value = std::to_string(7000 + i);
    EXPECT_THAT(Compile("k.cu", kKernel, {"-DVALUE=" + value}).ptx, HasSubstr(value));
  });
}

TEST_F(NvrtcTest, AProgramOutlivesAResetAndItsCompilersDeath) {
  nvrtcProgram program = nullptr;
  ASSERT_OK(nvrtcCreateProgram(&program, "#include \"a.h\"", "k.cu", 0, nullptr, nullptr));
  Write("a.h", "");
  ASSERT_OK(cudaDeviceReset());
  // The callback runs while the compiler waits for a file.
  const auto kill_compiler = [](void* server, void*) {
    if (const pid_t compiler = CompilerOf(*static_cast<TestServer*>(server)))
      kill(compiler, SIGKILL);
    return 0;
  };
  ASSERT_OK(nvrtcSetFlowCallback(program, kill_compiler, &server_));
  EXPECT_EQ(nvrtcCompileProgram(program, 0, nullptr), NVRTC_ERROR_INTERNAL_ERROR);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("the compiler has crashed"));
  ASSERT_OK(nvrtcSetFlowCallback(program, [](void*, void*) { return 0; }, nullptr));
  EXPECT_OK(nvrtcCompileProgram(program, 0, nullptr));
  EXPECT_EQ(nvrtcSetPCHHeapSize(kMiB), NVRTC_ERROR_INTERNAL_ERROR);
}

TEST_F(NvrtcTest, ACompilerEndsWithItsSession) {
  nvrtcProgram program = nullptr;
  ASSERT_OK(nvrtcCreateProgram(&program, "#include \"a.h\"", "k.cu", 0, nullptr, nullptr));
  struct Scene {
    TestServer& server;
    pid_t worker;
    pid_t compiler = 0;
  } scene = {server_, InspectWorker(Scaler()).worker};
  const auto end_session = [](void* payload, void*) {
    Scene& scene = *static_cast<Scene*>(payload);
    if (scene.compiler != 0) return 0;
    scene.compiler = CompilerOf(scene.server);
    return kill(scene.worker, SIGKILL);
  };
  ASSERT_OK(nvrtcSetFlowCallback(program, end_session, &scene));
  EXPECT_EQ(nvrtcCompileProgram(program, 0, nullptr), NVRTC_ERROR_INTERNAL_ERROR);
  ASSERT_NE(scene.compiler, 0);
  EXPECT_TRUE(Eventually([&] { return !fs::exists("/proc/" + std::to_string(scene.compiler)); }));
}

// The server may use every file here. The client runs on the same machine, so these also show that
// it sends no file that it has not been pointed to.
class UnconfinedNvrtcTest : public NvrtcTest {
 protected:
  UnconfinedNvrtcTest() : NvrtcTest({"--confinement=off"}) {
    Write(secret_, "the password is swordfish\n");
  }

  const TemporaryFolder elsewhere_;
  const std::string secret_ = elsewhere_.path() + "/secret.h";
};

TEST_F(UnconfinedNvrtcTest, ASourceReachesNoOtherFile) {
  const std::string climb = "../../../../../../../../../.." + secret_;
  const auto include = [](const std::string& path) { return "#include \"" + path + "\"\n"; };
  const std::pair<std::string, Texts> attempts[] = {
      {include(secret_), {}},
      {include(climb), {}},
      {"#include <" + climb + ">", {"-I."}},
      {include("/gpuwire/cuda/include/../../.." + secret_), {}},
      {"#include FILE", {"-DFILE=\"" + secret_ + "\""}},
      {"#if __has_include(\"" + secret_ + "\")\nswordfish\n#else\n#error\n#endif", {}},
      {"", {"--pre-include=" + secret_}}};
  for (const auto& [source, options] : attempts) {
    const Compiled compiled = Compile("k.cu", source, options);
    EXPECT_EQ(compiled.status, NVRTC_ERROR_COMPILATION) << source;
    EXPECT_THAT(compiled.log, Not(HasSubstr("swordfish"))) << source;
    if (source.find("/gpuwire/") != std::string::npos) continue;
    EXPECT_THAT(Compile("k.cu", source, options, Nvidias()).log, HasSubstr("swordfish")) << source;
  }
  EXPECT_THAT(LastErrorDetail(), HasSubstr("secret.h is not sent to the server"));
  const Compiled lines = Compile("k.cu", "#line 1 \"" + secret_ + "\"\n#warning w" + kKernel,
                                 {"-DVALUE=1", "-G", "--Ofast-compile=max"});
  EXPECT_EQ(lines.status, NVRTC_SUCCESS) << lines.log;
  EXPECT_THAT(lines.log + lines.ptx, Not(HasSubstr("swordfish")));
  Write("notes.txt", "swordfish");
  EXPECT_THAT(Compile("k.cu", include("notes.txt")).log, HasSubstr("cannot open source file"));
}

TEST_F(UnconfinedNvrtcTest, AnOptionNamesNoFileOfTheServer) {
  // Each process has its own file of this name, so the log tells whose was read.
  const std::string log = Compile("k.cu", "#include <comm>", {"-I/proc/self"}).log;
  EXPECT_THAT(log, testing::AllOf(HasSubstr(program_invocation_short_name),
                                  Not(HasSubstr("gpuwire-worker"))));

  const TemporaryFolder target;
  const std::string file = target.path() + "/made";
  Write("a.h", "#define VALUE 1\n");
  for (const Texts& options : {Texts{"--time=" + file}, Texts{"--fdevice-time-trace=" + file},
                               Texts{"--create-pch=" + file}}) {
    const Compiled compiled = Compile("k.cu", "#include \"a.h\"" + kKernel, options);
    EXPECT_THAT(compiled.status, Not(testing::AnyOf(NVRTC_SUCCESS, NVRTC_ERROR_INTERNAL_ERROR)));
    EXPECT_THAT(compiled.log, Not(HasSubstr(server_.temporary_folder())));
    EXPECT_TRUE(fs::is_empty(target.path())) << options[0];
    Compile("k.cu", "#include \"a.h\"" + kKernel, options, Nvidias());
    EXPECT_FALSE(fs::is_empty(target.path())) << options[0];
    for (const auto& entry : fs::directory_iterator(target.path())) fs::remove(entry);
  }
  EXPECT_EQ(Compile("k.cu", "#include \"a.h\"" + kKernel, {"--pch"}).status, NVRTC_SUCCESS);
}

TEST_F(NvrtcTest, TheCommandTakesNvccsFlags) {
  Write("inc/value.h", "#define VALUE (BASE + UINT8_MAX + (int)sizeof(std::uint16_t))\n");
  Write("src/a.cu",
        "#include <stdio.h>\n#include <cstdint>\n#include <cfloat>\n#include <math.h>\n"
        "#include <limits.h>\n#include <cuda_runtime.h>\n#include \"value.h\"\n"
        "__device__ float f[] = {FLT_MAX, INFINITY, NAN, M_PI, INT_MAX / 2 + 1};" +
            kKernel);
  EXPECT_EQ(Command({"-m64", "-ptx", "src/a.cu", "-I", "inc", "-DBASE=1000", "-O3", "--std",
                     "c++17", "-Xcompiler", "-fPIC", "--use_fast_math", "-arch", "compute_80"}),
            "0 ");
  EXPECT_THAT(ReadFile("a.ptx"), testing::AllOf(HasSubstr(".target sm_80"), HasSubstr("1257"),
                                                testing::EndsWith("\n")));
  Write("b.cu", kKernel);
  EXPECT_EQ(Command({"-cubin", "-gencode", "arch=compute_90,code=sm_90", "-maxrregcount=32", "-D",
                     "VALUE=1", "b.cu", "-o", "out"}),
            "0 ");
  EXPECT_TRUE(
      ReadFile("out") ==
      Compile("b.cu", kKernel, {"--maxrregcount=32", "-DVALUE=1", "-arch=sm_90"}, Nvidias()).cubin);
}

TEST_F(NvrtcTest, TheCommandStandsInForNvcc) {
  Write("a.cu", kKernel);
  fs::create_symlink(TreePath("bin/gpuwire"), "nvcc");
  Process nvcc(fs::relative(folder_.path(), TreePath("")) / "nvcc",
               {"-m64", "-ptx", "-DVALUE=4321", "a.cu", "-o", "b.ptx"},
               {"GPUWIRE_SERVER=" + server_.address()});
  EXPECT_EQ(nvcc.Wait(), 0) << nvcc.errors();
  EXPECT_THAT(ReadFile("b.ptx"), HasSubstr("4321"));
}

TEST_F(NvrtcTest, TheCommandCompilesForTheServersGpu) {
  if (!OnGpu()) GTEST_SKIP() << "The architecture is a GPU's.";
  int major = 0;
  int minor = 0;
  ASSERT_OK(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  ASSERT_OK(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0));
  const std::string architecture = "sm_" + std::to_string(major) + std::to_string(minor);
  Write("a.cu", "#define VALUE __CUDA_ARCH__" + kKernel);
  ASSERT_EQ(Command({"-ptx", "-arch=native", "a.cu"}), "0 ");
  EXPECT_THAT(ReadFile("a.ptx"), HasSubstr(".target " + architecture + "\n"));

  ASSERT_EQ(Command({"-cubin", "a.cu"}), "0 ");
  const std::string cubin = ReadFile("a.cubin");
  EXPECT_TRUE(cubin.starts_with("\177ELF"));
  auto* compiled_for = Allocate<uint32_t>(1);
  ASSERT_OK(Launch(Load(cubin.data()), "k", 1, compiled_for));
  EXPECT_EQ(WordAt(compiled_for), (100 * major) + (10 * minor));
}

TEST_F(NvrtcTest, TheCommandAsksForAnArchitectureWhereThereIsNoGpu) {
  if (OnGpu()) GTEST_SKIP() << "This is about the CPU backend.";
  Write("a.cu", "#define VALUE 1" + kKernel);
  for (const char* flag : {"-cubin", "-arch=native"}) {
    EXPECT_THAT(Command({flag, "a.cu"}),
                testing::AllOf(testing::StartsWith("1 "),
                               HasSubstr("the server has no GPU, so name one, as in -arch=sm_90")));
  }
  EXPECT_FALSE(fs::exists("a.cubin"));
  EXPECT_FALSE(fs::exists("a.ptx"));
}

TEST_F(NvrtcTest, TheCommandExplainsItsFailures) {
  Write("a.cu", kKernel);
  const std::pair<Texts, const char*> failures[] = {
      {{"a.cu"}, "a.cu(2): error: identifier \"VALUE\" is undefined"},
      {{"a.cu", "-fatbin"}, "unrecognized option -fatbin"},
      {{"a.cu", "-DVALUE=1", "-o", "no/folder"}, "cannot write no/folder"},
      {{"a.cu", "-cubin", "-arch=compute_90"}, "needs a real architecture"},
      {{"a.cu", "b.cu"}, "one file at a time"},
      {{"b.cu"}, "cannot read b.cu"},
      {{"-ptx"}, "no file to compile"}};
  for (const auto& [words, cause] : failures) {
    EXPECT_THAT(Command(words), testing::AllOf(testing::StartsWith("1 "), HasSubstr(cause)));
  }
  EXPECT_FALSE(fs::exists("a.ptx"));
}

}  // namespace
}  // namespace gpuwire::test
