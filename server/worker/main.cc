// gpuwire-worker: the process that owns one session's CUDA context. gpuwired starts it; see
// server/worker_contract.h.

#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <string>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/strings/str_join.h"
#include "server/log.h"
#include "server/worker/lifeline.h"
#include "server/worker/scheduler.h"

ABSL_FLAG(std::string, backend, "", "cuda or cpu.");
ABSL_FLAG(std::string, backend_overlay, "", "As for gpuwired.");
ABSL_FLAG(uint64_t, memory_limit, gpuwire::worker::DeviceMemory::kNoLimit, "In bytes.");
ABSL_FLAG(uint64_t, session, 0, "The session's number, for the log.");
ABSL_FLAG(std::string, shm_folder, "", "The folder to create for a client on the same host.");
ABSL_FLAG(bool, warm, false, "Create the context before the first call.");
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
                             .libraries = {"libcudart.so.13", "libcublas.so.13", "libcudnn.so.9"},
                             .overlay = absl::GetFlag(FLAGS_backend_overlay)};
  if (chosen.name == "cpu") {
    chosen.libraries = {InstalledPath("lib/libgpuwire_cpu.so")};
    chosen.runs_on_host = true;
  }
  return chosen;
}

[[noreturn]] void Run() {
  StartLog("session " + std::to_string(absl::GetFlag(FLAGS_session)) + ": ");
  std::signal(SIGXFSZ, SIG_IGN);  // Shared memory past a limit on files is then merely refused.
  ExitWithGateway(absl::GetFlag(FLAGS_shm_folder));
  const std::unique_ptr<Backend> backend = OrExit(Backend::Load(ChosenLibraries()));
  if (absl::GetFlag(FLAGS_probe)) {
    Exit(WorkerExit::kProbed, absl::StrJoin(OrExit(backend->DeviceNames()), "\n"));
  }
  const std::unique_ptr<wire::Lanes> gateway = OrExit(wire::Lanes::Map(kLanesDescriptor));
  close(kLanesDescriptor);
  // If this fails, so will the session's first call, with the reason.
  if (absl::GetFlag(FLAGS_warm)) backend->cudaSetDevice(0);
  std::string first_message;
  const std::unique_ptr<SameHost> same_host =
      SameHost::Negotiate(*backend, *gateway, absl::GetFlag(FLAGS_shm_folder), first_message);
  wire::Lanes& lanes = same_host != nullptr ? same_host->lanes() : *gateway;
  Responder responder(lanes.replies);
  Transfers transfers(lanes, same_host != nullptr ? std::nullopt : std::optional(lanes.slots()),
                      responder);
  SessionState session(*backend, transfers, responder, absl::GetFlag(FLAGS_memory_limit));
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
  absl::ParseCommandLine(argc, argv);
  gpuwire::worker::Run();
}
