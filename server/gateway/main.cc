// gpuwired: the gateway. It serves gRPC, starts a worker for each session, and never touches CUDA.

#include <malloc.h>

#include <filesystem>
#include <string>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/flags/usage.h"
#include "absl/flags/usage_config.h"
#include "absl/log/initialize.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "proto/wire/protocol.h"
#include "server/gateway/server.h"
#include "server/log.h"

ABSL_FLAG(std::string, backend, "cuda", "cuda for NVIDIA's libraries on a GPU, or cpu.");
ABSL_FLAG(std::string, listen, gpuwire::wire::kDefaultAddress,
          "HOST:PORT on loopback. Port 0 picks a free one.");
ABSL_FLAG(std::string, port_file, "", "A file that holds the port while the server is ready.");
ABSL_FLAG(std::string, session_memory_limit, "",
          "The device memory that one session may allocate, as in 256MiB. No limit if empty.");
ABSL_FLAG(absl::Duration, idle_timeout, absl::Minutes(10),
          "A session of typed RPCs ends after this long without a call.");
ABSL_FLAG(std::string, shm_dir, gpuwire::wire::kDefaultShmDir,
          "A memory-backed folder that clients on this host see too. If empty, all use gRPC.");
ABSL_FLAG(uint16_t, warm_workers, 1, "How many workers wait for a session with a context ready.");
ABSL_FLAG(std::string, backend_overlay, "",
          "A shared library whose functions replace the backend's, to inject faults in tests.");

namespace gpuwire::gateway {
namespace {

absl::Status BadFlag(std::string_view flag, std::string_view problem) {
  return absl::InvalidArgumentError(absl::StrCat(flag, ": ", problem));
}

absl::Status Run(const std::vector<char*>& positional) {
  if (positional.size() > 1) return BadFlag(positional[1], "not a flag; see --help");
  Options options = {.backend = absl::GetFlag(FLAGS_backend),
                     .backend_overlay = absl::GetFlag(FLAGS_backend_overlay),
                     .session_memory_limit = std::nullopt,
                     .idle_timeout = absl::GetFlag(FLAGS_idle_timeout),
                     .shm_dir = absl::GetFlag(FLAGS_shm_dir),
                     .warm_workers = absl::GetFlag(FLAGS_warm_workers)};
  if (options.backend != "cuda" && options.backend != "cpu") {
    return BadFlag("--backend", "\"" + options.backend + "\" is neither cuda nor cpu");
  }
  std::error_code ignored;
  if (!options.shm_dir.empty() && options.shm_dir != wire::kDefaultShmDir &&
      !std::filesystem::is_directory(options.shm_dir, ignored)) {
    return BadFlag("--shm_dir", "\"" + options.shm_dir + "\" is not a folder");
  }
  if (options.idle_timeout <= absl::ZeroDuration()) {
    return BadFlag("--idle_timeout", "it must be positive, as in 10m");
  }
  if (const std::string limit = absl::GetFlag(FLAGS_session_memory_limit); !limit.empty()) {
    const absl::StatusOr<uint64_t> size = ParseSize(limit);
    if (!size.ok()) return BadFlag("--session_memory_limit", size.status().message());
    options.session_memory_limit = *size;
  }
  const std::string listen = absl::GetFlag(FLAGS_listen);
  if (const absl::Status status = CheckListenAddress(listen); !status.ok()) {
    return BadFlag("--listen", status.message());
  }
  return Serve(options, listen, absl::GetFlag(FLAGS_port_file));
}

}  // namespace
}  // namespace gpuwire::gateway

int main(int argc, char** argv) {
  absl::SetProgramUsageMessage("serves a GPU to gpuwire clients.");
  absl::FlagsUsageConfig usage;
  usage.contains_help_flags = [](std::string_view file) {
    return absl::EndsWith(file, "gateway/main.cc");
  };
  usage.version_string = [] { return absl::StrCat("gpuwired ", gpuwire::wire::kRelease, "\n"); };
  absl::SetFlagsUsageConfig(usage);
  const std::vector<char*> positional = absl::ParseCommandLine(argc, argv);
  absl::InitializeLog();  // gRPC's.
  gpuwire::StartLog("");
  // Otherwise each of gRPC's threads comes to keep a window's worth of freed buffers.
  mallopt(M_ARENA_MAX, 1);
  // Otherwise every chunk's buffer is mapped, faulted in and unmapped again.
  mallopt(M_MMAP_THRESHOLD, 2 * gpuwire::wire::kMaxMessageBytes);
  mallopt(M_TRIM_THRESHOLD, 2 * gpuwire::wire::kMaxMessageBytes);

  const absl::Status status = gpuwire::gateway::Run(positional);
  if (!status.ok()) gpuwire::LogError(status.message());
  return status.ok() ? 0 : 1;
}
