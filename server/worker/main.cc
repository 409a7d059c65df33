// gpuwire-worker: the process that owns one session's CUDA context. gpuwired starts it; see
// server/worker_contract.h.

#include <dlfcn.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "server/log.h"
#include "server/worker/compiler.h"
#include "server/worker/confinement.h"
#include "server/worker/lifeline.h"
#include "server/worker/quota.h"
#include "server/worker/scheduler.h"

ABSL_FLAG(std::string, backend, "", "cuda or cpu.");
ABSL_FLAG(std::string, backend_overlay, "", "As for gpuwired.");
ABSL_FLAG(uint64_t, session, 0, "The session's number, for the log.");
ABSL_FLAG(bool, json_log, false, "As gpuwired's --log_format=json.");
ABSL_FLAG(std::string, shm_folder, "", "The folder to create for a client on the same host.");
ABSL_FLAG(bool, confine, false, "Give up all that the work does not need.");
ABSL_FLAG(std::string, readable, "", "What it may then read, a path to a line.");
ABSL_FLAG(std::string, writable, "", "What it may then write.");
ABSL_FLAG(bool, survey, false, "Only report what confinement needs to know.");
ABSL_FLAG(bool, probe, false, "Only report the backend's devices.");

namespace gpuwire::worker {
namespace {

template <typename T>
T OrExit(absl::StatusOr<T> result) {
  if (!result.ok()) Exit(WorkerExit::kCannotStart, result.status().message());
  return *std::move(result);
}

BackendLibraries ChosenLibraries() {
  BackendLibraries chosen = {.name = absl::GetFlag(FLAGS_backend),
                             .libraries = {"libcudart.so.13", "libcublas.so.13", "libcudnn.so.9",
                                           InstalledPath("lib/libgpuwire_cudnn8.so")},
                             .optional_libraries = {"libcuda.so.1", "libnvrtc.so.13"},
                             .overlay = absl::GetFlag(FLAGS_backend_overlay)};
  if (chosen.name == "cpu") {
    chosen.libraries = {InstalledPath("lib/libgpuwire_cpu.so")};
    chosen.optional_libraries = {"libnvrtc.so.13"};
    chosen.runs_on_host = true;
  }
  return chosen;
}

void ConfineOrExit(const std::string& scratch) {
  Paths paths = {.readable = absl::StrSplit(absl::GetFlag(FLAGS_readable), '\n'),
                 .writable = absl::StrSplit(absl::GetFlag(FLAGS_writable), '\n'),
                 .scratch = scratch,
                 .shares_scratch = ChosenLibraries().runs_on_host,  // That is how it does IPC.
                 .shm_dir = std::filesystem::path(absl::GetFlag(FLAGS_shm_folder)).parent_path()};
  const absl::Status status = Confine(paths);
  if (!status.ok()) Exit(WorkerExit::kCannotStart, status.message());
}

[[noreturn]] void ReportSurvey(const Backend& backend) {
  OrExit(backend.DeviceNames());  // This loads the driver, which may create its device files.
  // The driver loads it when it first compiles a kernel.
  if (!backend.runs_on_host()) dlopen("libnvidia-ptxjitcompiler.so.1", RTLD_LAZY);
  std::vector<std::string> lines = Survey();
  const std::string headers = FindCudaHeaders(backend.Find("nvrtcVersion"));
  if (!headers.empty()) lines.push_back(headers);
  Exit(WorkerExit::kProbed, absl::StrJoin(lines, "\n"));
}

[[noreturn]] void Run() {
  StartLog(absl::GetFlag(FLAGS_json_log), absl::GetFlag(FLAGS_session));
  std::signal(SIGXFSZ, SIG_IGN);  // Shared memory past a limit on files is then merely refused.
  // Not TMPDIR, which is the same: a worker that is started by hand must not remove the user's.
  const char* variable = std::getenv(kScratchVariable);
  const std::string scratch = variable == nullptr ? "" : variable;
  if (absl::GetFlag(FLAGS_confine)) ConfineOrExit(scratch);
  RemoveIfGatewayGoes(scratch);
  RemoveIfGatewayGoes(absl::GetFlag(FLAGS_shm_folder));
  ExitWithGateway();
  const std::unique_ptr<Backend> backend = OrExit(Backend::Load(ChosenLibraries()));
  if (absl::GetFlag(FLAGS_survey)) ReportSurvey(*backend);
  if (absl::GetFlag(FLAGS_probe)) {
    Exit(WorkerExit::kProbed, absl::StrJoin(OrExit(backend->DeviceNames()), "\n"));
  }
  const std::unique_ptr<wire::Lanes> gateway = OrExit(wire::Lanes::Map(kLanesDescriptor));
  close(kLanesDescriptor);
  // If this fails for another reason, so will the session's first call, and say why.
  if (backend->cudaSetDevice(0) == cudaErrorMemoryAllocation) Exit(WorkerExit::kNoRoom, "");
  const int exports_file = quota::AwaitSession();
  std::string first_message;
  const std::unique_ptr<SameHost> same_host =
      SameHost::Negotiate(*backend, *gateway, absl::GetFlag(FLAGS_shm_folder), first_message);
  wire::Lanes& lanes = same_host != nullptr ? same_host->lanes() : *gateway;
  Responder responder(lanes.replies);
  Transfers transfers(lanes, same_host != nullptr ? std::nullopt : std::optional(lanes.slots()),
                      responder);
  SessionState session(*backend, transfers, responder, exports_file);
  session.same_host = same_host.get();
  session.staging.SetShared(
      same_host != nullptr
          ? std::span(lanes.memory() + wire::kWindowsStart, wire::kWindows * wire::Window::kBytes)
          : std::span(lanes.slots().memory(), wire::ChunkSlots::kBytes));
  Executor executor(session, responder);
  Scheduler scheduler(lanes.calls, std::move(first_message), executor, transfers, responder);
  scheduler.Start();
  transfers.Listen([&](std::string_view message) { session.stops.Accept(message); });
}

}  // namespace
}  // namespace gpuwire::worker

int main(int argc, char** argv) {
  if (argc == 2 && argv[1] == std::string(gpuwire::kCompilerFlag)) gpuwire::worker::RunCompiler();
  absl::ParseCommandLine(argc, argv);
  gpuwire::worker::Run();
}
