#include "server/admin/compile.h"

#include <cuda_runtime_api.h>
#include <nvrtc.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string_view>
#include <vector>

#include "gpuwire/gpuwire.h"

namespace gpuwire::admin {
namespace {

namespace fs = std::filesystem;

// nvcc's flags by their short and long names. Any other goes to NVRTC as it is.
struct Flag {
  std::string_view brief;
  std::string_view full;
};

constexpr Flag kWithValue[] = {{"o", "output-file"},
                               {"arch", "gpu-architecture"},
                               {"code", "gpu-code"},
                               {"gencode", "generate-code"},
                               {"I", "include-path"},
                               {"isystem", "system-include"},
                               {"D", "define-macro"},
                               {"U", "undefine-macro"},
                               {"include", "pre-include"},
                               {"std", "std"},
                               {"maxrregcount", "maxrregcount"},
                               {"ftz", "ftz"},
                               {"prec-div", "prec-div"},
                               {"prec-sqrt", "prec-sqrt"},
                               {"fmad", "fmad"},
                               {"rdc", "relocatable-device-code"},
                               {"Xptxas", "ptxas-options"},
                               {"diag-suppress", "diag-suppress"},
                               {"m", "machine"},
                               {"O", "optimize"},
                               {"x", "x"},
                               {"Xcompiler", "compiler-options"},
                               {"ccbin", "compiler-bindir"}};

// These concern host code, or allow what NVRTC always does.
constexpr std::string_view kIgnored[] = {"O",
                                         "x",
                                         "Xcompiler",
                                         "ccbin",
                                         "g",
                                         "debug",
                                         "Wno-deprecated-gpu-targets",
                                         "expt-relaxed-constexpr",
                                         "extended-lambda",
                                         "expt-extended-lambda"};

// nvcc has the host's headers, and NVRTC has none. These stand in with what device code takes from
// them beyond NVRTC's built-in declarations.
struct StandIn {
  const char* c_name;
  const char* cpp_name;
  const char* text;
};

constexpr StandIn kStandIns[] = {{"assert.h", "cassert", ""},
                                 {"stddef.h", "cstddef", ""},
                                 {"stdio.h", "cstdio", ""},
                                 {"stdlib.h", "cstdlib", ""},
                                 {"string.h", "cstring", ""},
                                 {"math.h", "cmath", R"(#pragma once
#define M_E 2.718281828459045235
#define M_LN2 0.693147180559945309
#define M_PI 3.141592653589793238
#define M_PI_2 1.570796326794896619
#define M_PI_4 0.785398163397448310
#define M_SQRT2 1.414213562373095049
#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#define HUGE_VAL static_cast<double>(INFINITY)
#define NAN __builtin_bit_cast(float, 0x7fc00000)
)"},
                                 {"float.h", "cfloat", R"(#pragma once
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define FLT_EPSILON 0x1p-23f
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_EPSILON 0x1p-52
)"},
                                 {"limits.h", "climits", "#include <cuda/std/climits>\n"},
                                 {"stdint.h", "cstdint", R"(#pragma once
#include <cuda/std/cstdint>
namespace std {
using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t; using ::intptr_t;
using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t; using ::uintptr_t;
}
)"}};

struct Job {
  fs::path source;
  fs::path output;
  bool cubin = false;
  std::string architecture;
  std::vector<fs::path> folders;
  std::vector<std::string> options;
};

// The value of "-name=value", of "-name value", or for a flag of one letter of "-Nvalue".
bool TakeValue(const Flag& flag, std::span<const std::string>& words, std::string& value) {
  for (const std::string& name : {"-" + std::string(flag.brief), "--" + std::string(flag.full)}) {
    const std::string& word = words.front();
    const bool may_join = name.size() == 2 && name != "-o" && name != "-x";
    if (word == name && words.size() > 1) {
      words = words.subspan(1);
      value = words.front();
    } else if (word.starts_with(name + "=")) {
      value = word.substr(name.size() + 1);
    } else if (may_join && word.starts_with(name) && word != name &&
               (name != "-m" || std::isdigit(static_cast<unsigned char>(word[2])) != 0)) {
      value = word.substr(2);
    } else {
      continue;
    }
    return true;
  }
  return false;
}

absl::Status ApplyValue(const Flag& flag, const std::string& value, Job& job) {
  if (flag.brief == "o") {
    job.output = value;
  } else if (flag.brief == "arch" || flag.brief == "code") {
    job.architecture = value;
  } else if (flag.brief == "gencode") {
    if (!job.architecture.empty()) {
      return absl::InvalidArgumentError("PTX and cubins are for one architecture only");
    }
    job.architecture = value.substr(value.rfind('=') + 1);
  } else if (flag.brief == "m") {
    if (value != "64") return absl::InvalidArgumentError("CUDA 13 compiles only for -m64");
  } else if (flag.brief == "I" || flag.brief == "isystem") {
    job.folders.emplace_back(value);
    job.options.push_back("-I" + value);
  } else if (std::ranges::count(kIgnored, flag.brief) == 0) {
    job.options.push_back("--" + std::string(flag.full) + "=" + value);
  }
  return absl::OkStatus();
}

absl::Status Parse(std::span<const std::string> words, Job& job) {
  for (; !words.empty(); words = words.subspan(1)) {
    const std::string& word = words.front();
    const std::string name = word.substr(std::min(word.find_first_not_of('-'), word.size()));
    std::string value;
    const Flag* flag = std::ranges::find_if(
        kWithValue, [&](const Flag& candidate) { return TakeValue(candidate, words, value); });
    if (flag != std::end(kWithValue)) {
      if (absl::Status status = ApplyValue(*flag, value, job); !status.ok()) return status;
    } else if (name == word) {
      if (!job.source.empty()) return absl::InvalidArgumentError("it compiles one file at a time");
      job.source = word;
    } else if (name == "ptx" || name == "cubin") {
      job.cubin = name == "cubin";
    } else if (std::ranges::count(kIgnored, name) == 0) {
      job.options.push_back(word);
    }
  }
  if (job.source.empty()) return absl::InvalidArgumentError("there is no file to compile");
  if (job.output.empty()) job.output = job.source.stem() += job.cubin ? ".cubin" : ".ptx";
  return absl::OkStatus();
}

absl::Status LastFailure() { return absl::UnknownError(LastErrorDetail()); }

// A cubin runs on one architecture only, so by default it is the server's.
absl::Status ChooseArchitecture(Job& job) {
  if (job.architecture == "native" || (job.architecture.empty() && job.cubin)) {
    cudaDeviceProp device = {};
    if (cudaGetDeviceProperties(&device, 0) != cudaSuccess) return LastFailure();
    if (Session::Current().backend() == "cpu") {
      return absl::InvalidArgumentError("the server has no GPU, so name one, as in -arch=sm_90");
    }
    job.architecture = "sm_" + std::to_string((10 * device.major) + device.minor);
  }
  if (job.cubin && !job.architecture.starts_with("sm_")) {
    return absl::InvalidArgumentError("a cubin needs a real architecture, as in -arch=sm_90");
  }
  if (!job.architecture.empty()) job.options.push_back("-arch=" + job.architecture);
  return absl::OkStatus();
}

nvrtcResult Create(const Job& job, const std::string& source, nvrtcProgram& program) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const StandIn& header : kStandIns) {
    for (const char* name : {header.c_name, header.cpp_name}) {
      std::error_code ignored;
      const auto has = [&](const fs::path& folder) { return fs::exists(folder / name, ignored); };
      if (has(job.source.parent_path()) || std::ranges::any_of(job.folders, has)) continue;
      names.push_back(name);
      texts.push_back(header.text);
    }
  }
  return nvrtcCreateProgram(&program, source.c_str(), job.source.c_str(),
                            static_cast<int>(names.size()), texts.data(), names.data());
}

bool Fetch(nvrtcProgram program, decltype(&nvrtcGetPTXSize) get_size, decltype(&nvrtcGetPTX) get,
           std::string& output) {
  size_t size = 0;
  if (get_size(program, &size) != NVRTC_SUCCESS) return false;
  output.resize(size);
  return get(program, output.data()) == NVRTC_SUCCESS;
}

}  // namespace

absl::Status Compile(std::span<const std::string> words) {
  Job job;
  if (absl::Status status = Parse(words, job); !status.ok()) return status;
  std::error_code ignored;
  std::ifstream file(job.source, std::ios::binary);
  if (!file || fs::is_directory(job.source, ignored)) {
    return absl::ErrnoToStatus(file ? EISDIR : errno, "cannot read " + job.source.string());
  }
  const std::string source(std::istreambuf_iterator<char>(file), {});
  if (source.find('\0') != std::string::npos) {
    return absl::InvalidArgumentError(job.source.string() + " is binary or UTF-16");
  }
  if (absl::Status status = ChooseArchitecture(job); !status.ok()) return status;

  nvrtcProgram program = nullptr;  // It ends with the session.
  if (Create(job, source, program) != NVRTC_SUCCESS) return LastFailure();
  std::vector<const char*> options(job.options.size());
  std::ranges::transform(job.options, options.begin(), &std::string::c_str);
  const bool compiled = nvrtcCompileProgram(program, static_cast<int>(options.size()),
                                            options.data()) == NVRTC_SUCCESS;
  std::string log;
  std::string code;
  if (Fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog, log)) {
    std::fputs(log.c_str(), stderr);
  }
  if (!compiled || !(job.cubin ? Fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN, code)
                               : Fetch(program, nvrtcGetPTXSize, nvrtcGetPTX, code))) {
    return LastFailure();
  }
  if (!job.cubin) code.resize(code.find('\0'));
  if (code.empty()) return absl::InvalidArgumentError("these flags make no PTX or cubin");
  std::ofstream output(job.output, std::ios::binary);
  if (output << code << std::flush) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, "cannot write " + job.output.string());
}

}  // namespace gpuwire::admin
