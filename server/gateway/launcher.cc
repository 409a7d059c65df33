#include "server/gateway/launcher.h"

#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <string_view>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "proto/wire/secret.h"
#include "server/log.h"

namespace gpuwire::gateway {
namespace {

using absl::StrCat;
using Environment = std::map<std::string, std::string>;

constexpr char kVisible[] = "CUDA_VISIBLE_DEVICES";
constexpr char kFaultFolder[] = "GPUWIRE_FAULT_DIR";

bool Passes(const std::string& name, const Options& options) {
  constexpr std::string_view kPrefixes[] = {"CUDA_", "CUBLAS", "CUDNN_", "OPENBLAS_", "OMP_"};
  constexpr std::string_view kNames[] = {"LD_LIBRARY_PATH", "NVIDIA_TF32_OVERRIDE", "TZ",
                                         "ASAN_OPTIONS",    "TSAN_OPTIONS",         "UBSAN_OPTIONS",
                                         kFaultFolder};
  return options.confinement == "off" || std::ranges::count(kNames, name) != 0 ||
         std::ranges::count(options.worker_env, name) != 0 ||
         std::ranges::any_of(kPrefixes, [&](std::string_view p) { return name.starts_with(p); });
}

Environment EnvironmentFor(const Options& options) {
  Environment environment;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(*variable, absl::MaxSplits('=', 1));
    if (Passes(parts.first, options)) environment.insert(parts);
  }
  return environment;
}

// The server's own list, if it has one, may name its GPUs in any way.
void ShowOnly(const Gpus& gpus, Environment& environment) {
  std::vector<std::string> known;
  if (environment.contains(kVisible)) known = absl::StrSplit(environment[kVisible], ',');
  std::vector<std::string> names;
  for (const uint32_t gpu : gpus) names.push_back(gpu < known.size() ? known[gpu] : StrCat(gpu));
  environment[kVisible] = absl::StrJoin(names, ",");
}

// Empty if there is no place for one.
std::string MakeScratch(const std::vector<std::string>& parents) {
  for (const std::string& parent : parents) {
    std::string path = parent + "/gpuwired-XXXXXX";
    if (!parent.empty() && mkdtemp(path.data()) != nullptr) return path;
  }
  return "";
}

bool Holds(const std::string& folder, const std::string& file) {
  std::error_code ignored;
  const std::string outer = std::filesystem::canonical(folder, ignored);
  const std::string inner = std::filesystem::canonical(file, ignored);
  return !outer.empty() && (outer == "/" || (inner + "/").starts_with(outer + "/"));
}

void WarnOfReachableSecrets(const Options& options, const std::vector<std::string>& folders) {
  for (const std::string& secret : {options.tls_key, options.tenants}) {
    const auto folder = std::ranges::find_if(folders, [&](auto& f) { return Holds(f, secret); });
    if (secret.empty() || folder == folders.end()) continue;
    LogWarning(StrCat("workers can read ", secret, ", as they need ", *folder, "; move it"));
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Launcher>> Launcher::Create(const Options& options) {
  std::unique_ptr<Launcher> launcher(new Launcher(options));
  const char* temporary = std::getenv("TMPDIR");
  std::vector<std::string> parents = {temporary == nullptr ? "" : temporary, "/tmp",
                                      options.shm_dir};
  if (!options.state_dir.empty()) {
    absl::StatusOr<std::unique_ptr<StateDir>> state =
        StateDir::Open(options.state_dir, options.jit_cache_size);
    if (!state.ok()) return state.status();
    launcher->state_ = *std::move(state);
    parents = {launcher->state_->scratch()};
  }
  launcher->scratch_ = MakeScratch(parents);
  if (options.confinement != "off") {
    if (absl::Status status = launcher->PrepareConfinement(); !status.ok()) return status;
  }
  absl::StatusOr<std::vector<std::string>> devices = launcher->Ask("--probe");
  if (!devices.ok()) return devices.status();
  launcher->devices_ = *std::move(devices);
  return launcher;
}

Launcher::~Launcher() {
  std::error_code ignored;
  std::filesystem::remove_all(scratch_, ignored);
}

absl::Status Launcher::PrepareConfinement() {
  // Only a worker that is not confined can find out where its libraries are.
  const absl::StatusOr<std::vector<std::string>> survey = Ask("--survey");
  if (!survey.ok()) return survey.status();
  std::vector<std::string> readable = options_.worker_read;
  std::vector<std::string> writable = options_.worker_write;
  for (const std::string& line : *survey) {
    if (line.starts_with('/')) {
      readable.push_back(line);
    } else if (options_.confinement == "required") {
      return absl::UnavailableError("--confinement=required: " + line);
    } else {
      LogWarning(line);
      prctl(PR_SET_DUMPABLE, 0);  // At least this process's memory is then out of their reach.
    }
  }
  const char* faults = std::getenv(kFaultFolder);
  if (faults != nullptr && !options_.backend_overlay.empty()) writable.emplace_back(faults);
  confinement_ = {"--confine", "--readable=" + absl::StrJoin(readable, "\n"),
                  "--writable=" + absl::StrJoin(writable, "\n")};
  readable.insert(readable.end(), writable.begin(), writable.end());
  readable.insert(readable.end(), {options_.shm_dir, "/dev/shm"});
  WarnOfReachableSecrets(options_, readable);
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<WorkerProcess>> Launcher::Start(uint64_t session,
                                                               const Gpus& gpus) const {
  const bool all = gpus.size() == devices_.size() && std::ranges::is_sorted(gpus);
  return Spawn(StrCat("--session=", session), all ? Gpus() : gpus);
}

void Launcher::LendCache(const std::string& tenant, WorkerProcess& worker) const {
  if (state_ == nullptr || worker.scratch().empty()) return;
  worker.Keep(state_->Lend(tenant, worker.scratch()));
}

absl::StatusOr<std::vector<std::string>> Launcher::Ask(std::string role) const {
  const absl::StatusOr<std::unique_ptr<WorkerProcess>> worker = Spawn(std::move(role), {});
  const absl::StatusOr<std::string> words =
      worker.ok() ? (*worker)->AwaitReport() : worker.status();
  if (words.ok()) return absl::StrSplit(*words, '\n');
  return absl::UnavailableError(StrCat(
      "the ", options_.backend, " backend is unusable: ", words.status().message(),
      confinement_.empty() ? "" : "; it works with --confinement=off, so it may need --worker_read",
      confinement_.empty() && options_.backend == "cuda" ? "; --backend=cpu needs no GPU" : ""));
}

absl::StatusOr<std::unique_ptr<WorkerProcess>> Launcher::Spawn(std::string role,
                                                               const Gpus& gpus) const {
  const absl::StatusOr<std::string> secret = wire::NewSecret(16);
  if (!secret.ok()) return secret.status();
  // Anyone can see the first name.
  const std::string name = absl::BytesToHexString(*secret);
  const std::string shm_folder =
      options_.shm_dir.empty() ? "" : StrCat(options_.shm_dir, "/gpuwire-", name.substr(0, 16));
  std::string scratch = StrCat(scratch_, "/", name.substr(16));
  if (scratch_.empty()) {
    scratch.clear();
  } else {
    mkdir(scratch_.c_str(), 0700);  // A cleaner of old files may have taken it.
    if (mkdir(scratch.c_str(), 0700) != 0) scratch.clear();
  }

  Environment environment = EnvironmentFor(options_);
  if (!gpus.empty()) ShowOnly(gpus, environment);
  environment[kScratchVariable] = scratch;
  if (!scratch.empty()) environment["TMPDIR"] = scratch;
  // With one cache for all, a worker could plant kernels for the others.
  if (!scratch.empty() && (!confinement_.empty() || state_ != nullptr)) {
    environment.emplace("CUDA_CACHE_PATH", StrCat(scratch, "/", StateDir::kCacheName));
  }
  // Sessions that run side by side have a cache each. CUDA takes no more than 4 GiB.
  if (state_ != nullptr) {
    environment.emplace("CUDA_CACHE_MAXSIZE",
                        StrCat(std::min<uint64_t>(options_.jit_cache_size / 4, UINT32_MAX)));
  }

  WorkerProcess::Launch launch = {
      .arguments = {InstalledPath("libexec/gpuwire-worker"), std::move(role),
                    "--shm_folder=" + shm_folder, "--backend=" + options_.backend,
                    "--backend_overlay=" + options_.backend_overlay,
                    StrCat("--context_memory=", options_.context_memory)},
      .environment = {},
      .folders = {shm_folder, scratch},
      .scratch = scratch};
  if (options_.json_log) launch.arguments.emplace_back("--json_log");
  launch.arguments.insert(launch.arguments.end(), confinement_.begin(), confinement_.end());
  for (const auto& [variable, value] : environment) {
    launch.environment.push_back(StrCat(variable, "=", value));
  }
  absl::StatusOr<std::unique_ptr<WorkerProcess>> worker = WorkerProcess::Start(std::move(launch));
  if (!worker.ok()) rmdir(scratch.c_str());
  return worker;
}

}  // namespace gpuwire::gateway
