#include "server/worker/compiler.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <nvrtc.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <vector>

#include "proto/wire/owned_file.h"
#include "server/worker/confinement.h"
#include "server/worker_contract.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define NVRTC(function) reinterpret_cast<decltype(&::function)>(dlsym(library, #function))

namespace gpuwire::worker {
namespace {

namespace fs = std::filesystem;

CompilerPipe worker(kCompilerDescriptor);
std::atomic_flag worker_is_busy;
void* library = nullptr;
std::string_view current_folder;

#ifdef __x86_64__
// These give what the system call would: a negative errno on failure.

int64_t ReceiveFile(uint64_t size) {
  const int file = memfd_create("source", 0);
  char piece[4096];
  for (uint64_t done = 0; done < size; done += sizeof piece) {
    const auto count = static_cast<ssize_t>(std::min(sizeof piece, size - done));
    worker.Receive(piece, count);
    if (!worker.ok() || write(file, piece, count) != count) _exit(1);
  }
  lseek(file, 0, SEEK_SET);
  return file < 0 ? -EMFILE : file;
}

// Opens the file if `info` is null.
int64_t Ask(std::string_view path, struct stat* info) {
  if (path.size() >= PATH_MAX) return -ENAMETOOLONG;
  while (worker_is_busy.test_and_set()) sched_yield();
  worker.Send(info == nullptr ? CompilerMessage::kOpen : CompilerMessage::kFind);
  worker.Send(path);
  const uint64_t number = worker.Number();
  const uint64_t size = worker.Number();
  if (!worker.ok()) _exit(1);
  const int64_t result = number == 0 ? -ENOENT : info == nullptr ? ReceiveFile(size) : 0;
  worker_is_busy.clear();
  if (number != 0 && info != nullptr) {
    *info = {};
    info->st_dev = info->st_nlink = 1;
    info->st_ino = number;  // For "#pragma once".
    info->st_mode = S_IFREG | S_IRUSR;
    info->st_size = static_cast<off_t>(size);
  }
  return result;
}

// The C library's own files, such as those of the loader, are opened with more flags.
int64_t Open(const char* path, int64_t flags) {
  return static_cast<int>(flags) == O_RDONLY ? Ask(path, nullptr) : -EACCES;
}

int64_t Emulate(int call, const std::array<int64_t, 3>& arguments) {
  // NOLINTBEGIN(performance-no-int-to-ptr)
  const auto text = [&](int i) { return reinterpret_cast<char*>(arguments[i]); };
  const auto info = [&](int i) { return reinterpret_cast<struct stat*>(arguments[i]); };
  // NOLINTEND(performance-no-int-to-ptr)
  switch (call) {
    case SYS_open:
      return Open(text(0), arguments[1]);
    case SYS_openat:
      return Open(text(1), arguments[2]);
    case SYS_newfstatat:
      if (*text(1) != 0) return Ask(text(1), info(2));
      return syscall(SYS_fstat, arguments[0], info(2)) == 0 ? 0 : -EBADF;
    case SYS_getcwd:
      if (current_folder.size() >= static_cast<size_t>(arguments[1])) return -ERANGE;
      text(0)[current_folder.copy(text(0), current_folder.size())] = 0;
      return std::ssize(current_folder) + 1;
    default:
      return Ask(text(0), info(1));
  }
}

// This only makes headers work. What keeps the server's files out of reach is the filter.
void OnTrap(int /*signal*/, siginfo_t* trap, void* context) {
  const int saved = errno;
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  registers[REG_RAX] =
      Emulate(trap->si_syscall, {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX]});
  errno = saved;
}
#else
void OnTrap(int /*signal*/, siginfo_t* /*trap*/, void* /*context*/) {}
#endif

fs::path FolderOf(const void* function) {
  Dl_info info = {};
  std::error_code ignored;
  return dladdr(function, &info) == 0 ? "" : fs::canonical(info.dli_fname, ignored).parent_path();
}

// A source can make NVRTC recurse or allocate without end.
void LimitMemory() {
  const auto limit = [](auto resource, rlim_t bytes) {
    const rlimit both = {bytes, bytes};
    setrlimit(resource, &both);
  };
  limit(RLIMIT_CORE, 0);
  limit(RLIMIT_STACK, rlim_t{256} << 20);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  limit(RLIMIT_DATA, rlim_t{8} << 30);
#endif
  const wire::OwnedFile score(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC));
  dprintf(score.get(), "1000");
}

// Gives the reason if it cannot. No byte of the tenant's has been read yet.
std::string Prepare() {
  library = dlopen("libnvrtc.so.13", RTLD_NOW);
  int major = 0;
  int minor = 0;
  if (library == nullptr) return dlerror();
  NVRTC(nvrtcVersion)(&major, &minor);
  const std::string builtins =
      "libnvrtc-builtins.so." + std::to_string(major) + "." + std::to_string(minor);
  if (dlopen((FolderOf(dlsym(library, "nvrtcVersion")) / builtins).c_str(), RTLD_NOW) == nullptr &&
      dlopen(builtins.c_str(), RTLD_NOW) == nullptr) {
    return dlerror();
  }
  clearenv();  // NVRTC would print the path of TMPDIR.
  setenv("TZ", "UTC0", 1);
  tzset();
  LimitMemory();
  const wire::OwnedFile nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  if (dup2(nowhere.get(), STDOUT_FILENO) < 0 || dup2(nowhere.get(), STDERR_FILENO) < 0) {
    return "it cannot open /dev/null";
  }
  struct sigaction action = {};
  action.sa_sigaction = OnTrap;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSYS, &action, nullptr);
  return std::string(ConfineCompiler().message());
}

struct List {
  List() : texts(worker.Number()) {
    for (std::string& text : texts) pointers.push_back((text = worker.Text()).c_str());
  }
  int size() const { return static_cast<int>(texts.size()); }

  std::vector<std::string> texts;
  std::vector<const char*> pointers;
};

void SendOutput(nvrtcProgram program, const std::string& name) {
  const auto get_size = reinterpret_cast<decltype(&nvrtcGetPTXSize)>(
      dlsym(library, ("nvrtcGet" + name + "Size").c_str()));
  const auto get =
      reinterpret_cast<decltype(&nvrtcGetPTX)>(dlsym(library, ("nvrtcGet" + name).c_str()));
  size_t size = 0;
  get_size(program, &size);
  std::string output(size, 0);
  get(program, output.data());
  worker.Send(output);
}

}  // namespace

void RunCompiler() {
  const std::string failure = Prepare();
  worker.Send(failure);
  if (!failure.empty()) _exit(1);
  const std::string folder = worker.Text();
  current_folder = folder;
  const std::string name = worker.Text();
  const std::string source = worker.Text();
  const List header_names;
  const List headers;
  const List expressions;
  const List options;
  if (!worker.ok()) _exit(1);

  nvrtcProgram program = nullptr;
  nvrtcResult status =
      NVRTC(nvrtcCreateProgram)(&program, source.c_str(), name.c_str(), headers.size(),
                                headers.pointers.data(), header_names.pointers.data());
  for (const char* expression : expressions.pointers) {
    if (status == NVRTC_SUCCESS) status = NVRTC(nvrtcAddNameExpression)(program, expression);
  }
  if (status == NVRTC_SUCCESS) {
    status = NVRTC(nvrtcCompileProgram)(program, options.size(), options.pointers.data());
  }
  worker.Send(CompilerMessage::kDone);
  worker.Send(status);
  for (const char* output : {"ProgramLog", "PTX", "CUBIN", "LTOIR", "OptiXIR"}) {
    SendOutput(program, output);
  }
  for (const char* expression : expressions.pointers) {
    const char* lowered = "";
    if (status == NVRTC_SUCCESS) NVRTC(nvrtcGetLoweredName)(program, expression, &lowered);
    worker.Send(lowered);
  }
  _exit(0);
}

std::string FindCudaHeaders(const void* nvrtc_function) {
  if (nvrtc_function == nullptr) return "";
  for (const fs::path& folder :
       {FolderOf(nvrtc_function).parent_path() / "include", fs::path("/usr/local/cuda/include")}) {
    std::error_code ignored;
    // One that has the system's headers too is not CUDA's own.
    if (fs::exists(folder / "cuda_fp16.h", ignored) && !fs::exists(folder / "stdio.h", ignored)) {
      return fs::canonical(folder, ignored);
    }
  }
  return "";
}

}  // namespace gpuwire::worker
