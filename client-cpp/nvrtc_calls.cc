#include "client-cpp/nvrtc_calls.h"

#include <fstream>
#include <iterator>
#include <map>
#include <mutex>
#include <set>

#include "client-cpp/in_session.h"
#include "client-cpp/local_headers.h"
#include "client_helpers.h"

namespace gpuwire::client::nvrtc {
namespace {

// As in nvrtc_program.proto.
// NOLINTNEXTLINE(performance-enum-size): they are arguments of calls.
enum Text : int { kSource = 1, kHeader, kFile };
constexpr size_t kPiece = size_t{1} << 20;

// What the client keeps of a program.
struct Notes {
  std::string name;
  int (*callback)(void*, void*) = nullptr;
  void* payload = nullptr;
  std::set<std::string> lowered_names = {};
};

struct Programs {
  std::mutex mutex;
  std::map<nvrtcProgram, Notes> notes;
};

Programs& Live() {
  static auto& programs = *new Programs;
  return programs;
}

using Body = absl::FunctionRef<Outcome(const Caller&)>;

nvrtcResult InNvrtc(const char* name, Body body) {
  return static_cast<nvrtcResult>(InSession(name, wire::kNvrtcLibrary, body));
}

// NVRTC finds fault with the program before any other argument.
nvrtcResult InProgram(const char* name, nvrtcProgram program, Body body) {
  return InNvrtc(name, [&](const Caller& caller) {
    std::unique_lock lock(Live().mutex);
    if (!Live().notes.contains(program)) {
      return Outcome{NVRTC_ERROR_INVALID_PROGRAM, "prog is null, or has been destroyed"};
    }
    lock.unlock();
    return body(caller);
  });
}

Outcome Invalid(const char* detail) { return {NVRTC_ERROR_INVALID_INPUT, detail}; }

Outcome Send(const Caller& caller, nvrtcProgram program, Text kind, const char* name,
             std::string_view text) {
  for (size_t offset = 0;; offset += kPiece) {
    const std::string_view piece = text.substr(offset, kPiece);
    Outcome outcome =
        caller.Call(helper::kAddText, program, kind, name, offset, piece.size(), piece.data());
    if (!outcome.ok() || offset + kPiece >= text.size()) return outcome;
  }
}

// `refused` becomes the path if there is such a file, but the server may not have it.
Outcome SendFile(const Caller& caller, nvrtcProgram program, const LocalHeaders& headers,
                 const std::string& path, std::string& refused) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return {};
  if (!headers.Allows(path)) {
    refused = path;
    return {};
  }
  std::ifstream file(path, std::ios::binary);
  if (!file) return {};
  return Send(caller, program, kFile, "", std::string(std::istreambuf_iterator<char>(file), {}));
}

Outcome Compile(const Caller& caller, nvrtcProgram program, std::span<const char* const> options) {
  std::string joined;
  for (const char* option : options) {
    if (option == nullptr) return {NVRTC_ERROR_INVALID_OPTION, "an option is null"};
    joined.append(option).push_back(0);
  }
  std::unique_lock lock(Live().mutex);
  const Notes notes = Live().notes[program];
  lock.unlock();
  const LocalHeaders headers(notes.name, options);
  std::error_code failed;
  const std::string folder = std::filesystem::current_path(failed);
  std::string refused;
  Extras step;
  Outcome outcome = caller.Call(step, helper::kCompileProgram, program,
                                failed ? "/" : folder.c_str(), joined.size(), joined.data());
  while (outcome.ok() && !step.returned.text.empty()) {
    const std::string wanted = std::exchange(step.returned.text, "");
    if (notes.callback != nullptr && notes.callback(notes.payload, nullptr) == 1) {
      outcome = {NVRTC_ERROR_CANCELLED};
    } else if (wanted != notes.name) {  // It has the source already.
      outcome = SendFile(caller, program, headers, wanted, refused);
    }
    Outcome resumed = caller.Call(step, helper::kResumeCompilation, program, !outcome.ok());
    if (outcome.ok()) outcome = std::move(resumed);
  }
  if (outcome.status == NVRTC_ERROR_COMPILATION && !refused.empty()) {
    outcome.detail = refused + " is not sent to the server, unless -I names its folder";
  }
  return outcome;
}

}  // namespace

nvrtcResult GetSize(const char* name, nvrtcProgram program, Output output, size_t* size) {
  return InProgram(name, program, [&](const Caller& caller) {
    return caller.Call(helper::kGetOutputSize, program, output, size);
  });
}

nvrtcResult Get(const char* name, nvrtcProgram program, Output output, char* to) {
  return InProgram(name, program, [&](const Caller& caller) {
    if (to == nullptr) return Invalid("the output is null");
    size_t size = 0;
    Outcome outcome = caller.Call(helper::kGetOutputSize, program, output, &size);
    for (size_t offset = 0; outcome.ok() && offset < size; offset += kPiece) {
      const size_t count = std::min(kPiece, size - offset);
      Extras piece;
      outcome = caller.Call(piece, helper::kReadOutput, program, output, offset, count);
      piece.returned.text.copy(to + offset, count);
    }
    return outcome;
  });
}

nvrtcResult RefusePch(const char* name) {
  return InNvrtc(name, [](const Caller& /*caller*/) {
    return Outcome{NVRTC_ERROR_INTERNAL_ERROR,
                   "precompiled headers are files, and the server's compiler can write none"};
  });
}

nvrtcResult GetSupportedArchs(const char* function, int* supportedArchs) {
  return InNvrtc(function, [&](const Caller& caller) {
    int count = 0;
    Outcome outcome = caller.Call(FunctionNamed("nvrtcGetNumSupportedArchs"), &count);
    return outcome.ok() ? caller.Call(helper::kGetSupportedArchs, supportedArchs, count) : outcome;
  });
}

nvrtcResult CreateProgram(const char* function, nvrtcProgram* prog, const char* src,
                          const char* name, int numHeaders, const char* const* headers,
                          const char* const* includeNames) {
  return InNvrtc(function, [&](const Caller& caller) {
    if (prog == nullptr) return Outcome{NVRTC_ERROR_INVALID_PROGRAM, "prog is null"};
    if (src == nullptr || numHeaders < 0) return Invalid("src is null, or numHeaders negative");
    nvrtcProgram program = nullptr;
    Outcome outcome = caller.Call(helper::kCreateProgram, &program, name);
    if (!outcome.ok()) return outcome;
    outcome = Send(caller, program, kSource, "", src);
    for (int i = 0; outcome.ok() && i < numHeaders; ++i) {
      outcome = headers == nullptr || includeNames == nullptr || headers[i] == nullptr
                    ? Invalid("a header or its name is null")
                    : Send(caller, program, kHeader, includeNames[i], headers[i]);
    }
    if (!outcome.ok()) {
      std::ignore = caller.Call(helper::kDestroyProgram, program);
      return outcome;
    }
    const std::scoped_lock lock(Live().mutex);
    Live().notes[*prog = program].name = name == nullptr ? "" : name;
    return outcome;
  });
}

nvrtcResult DestroyProgram(const char* function, nvrtcProgram* prog) {
  return InProgram(function, prog == nullptr ? nullptr : *prog, [&](const Caller& caller) {
    Outcome outcome = caller.Call(helper::kDestroyProgram, *prog);
    const std::scoped_lock lock(Live().mutex);
    if (outcome.ok()) Live().notes.erase(std::exchange(*prog, nullptr));
    return outcome;
  });
}

nvrtcResult CompileProgram(const char* function, nvrtcProgram prog, int numOptions,
                           const char* const* options) {
  return InProgram(function, prog, [&](const Caller& caller) {
    if (numOptions < 0) return Invalid("numOptions is negative");
    if (numOptions > 0 && options == nullptr) {
      return Outcome{NVRTC_ERROR_INVALID_OPTION, "options is null"};
    }
    return Compile(caller, prog, {options, static_cast<size_t>(numOptions)});
  });
}

nvrtcResult SetFlowCallback(const char* function, nvrtcProgram prog, int (*callback)(void*, void*),
                            void* payload) {
  return InProgram(function, prog, [&](const Caller& /*caller*/) {
    if (callback == nullptr) return Invalid("callback is null");
    const std::scoped_lock lock(Live().mutex);
    Live().notes[prog].callback = callback;
    Live().notes[prog].payload = payload;
    return Outcome();
  });
}

nvrtcResult AddNameExpression(const char* function, nvrtcProgram prog,
                              const char* name_expression) {
  return InProgram(function, prog, [&](const Caller& caller) {
    return caller.Call(helper::kAddNameExpression, prog, name_expression);
  });
}

nvrtcResult GetLoweredName(const char* function, nvrtcProgram prog, const char* name_expression,
                           const char** lowered_name) {
  return InProgram(function, prog, [&](const Caller& caller) {
    if (lowered_name == nullptr) return Invalid("lowered_name is null");
    Extras extras;
    Outcome outcome = caller.Call(extras, helper::kGetLoweredName, prog, name_expression);
    if (!outcome.ok()) return outcome;
    const std::scoped_lock lock(Live().mutex);
    *lowered_name = Live().notes[prog].lowered_names.insert(extras.returned.text).first->c_str();
    return outcome;
  });
}

}  // namespace gpuwire::client::nvrtc
