#include "server/gateway/worker_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <iterator>
#include <map>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "proto/wire/secret.h"
#include "server/worker_contract.h"

namespace gpuwire::gateway {
namespace {

using absl::StrCat;

// All sessions are one tenant's, so they share one table.
int ExportsFile() {
  static const int kFile = memfd_create("gpuwire-exports", MFD_CLOEXEC);
  return kFile;
}

// Gives the child each of `descriptors` under its key. Returns an errno.
int SpawnWith(std::vector<std::string> arguments, std::map<int, int> descriptors, pid_t& pid) {
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);

  int error = 0;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (auto& [number, descriptor] : descriptors) {
    // A copy above those numbers, so that putting one in place cannot close another.
    descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, descriptors.rbegin()->first + 1);
    if (descriptor < 0) error = errno;
    posix_spawn_file_actions_adddup2(&actions, descriptor, number);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  if (error == 0) error = posix_spawn(&pid, argv[0], &actions, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  for (const auto& [number, descriptor] : descriptors) close(descriptor);
  return error;
}

absl::Status ExplainExit(int wait_status, const std::string& last_words) {
  if (WIFSIGNALED(wait_status)) {
    return absl::UnavailableError(StrCat("the session's worker died of signal ",
                                         WTERMSIG(wait_status), " (",
                                         strsignal(WTERMSIG(wait_status)), ")"));
  }
  const std::string words = absl::Utf8SafeCEscape(last_words);
  switch (static_cast<WorkerExit>(WEXITSTATUS(wait_status))) {
    case WorkerExit::kProtocolError:
      return absl::InvalidArgumentError(StrCat("protocol error: ", words));
    case WorkerExit::kCannotStart:
      return absl::UnavailableError(last_words);
    default:
      return absl::UnavailableError(
          StrCat("the session's worker exited with code ", WEXITSTATUS(wait_status)));
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<WorkerProcess>> WorkerProcess::Start(const Options& options,
                                                                    uint64_t session, bool warm) {
  const absl::StatusOr<std::string> name = wire::NewSecret(8);
  if (!name.ok()) return name.status();
  const std::string folder =
      options.shm_dir.empty() ? ""
                              : StrCat(options.shm_dir, "/gpuwire-", absl::BytesToHexString(*name));
  return Spawn(options, {StrCat("--session=", session), warm ? "--warm" : "--nowarm"}, folder);
}

absl::StatusOr<std::vector<std::string>> WorkerProcess::Probe(const Options& options) {
  const absl::StatusOr<std::unique_ptr<WorkerProcess>> worker = Spawn(options, {"--probe"}, "");
  if (!worker.ok()) return worker.status();
  if (!(*worker)->gone_.WaitForNotificationWithTimeout(absl::Minutes(2))) {
    return absl::UnavailableError("it did not answer within two minutes");
  }
  if ((*worker)->exit_code_ != WorkerExit::kProbed) return (*worker)->Wait();
  return absl::StrSplit((*worker)->last_words_, '\n');
}

absl::StatusOr<std::unique_ptr<WorkerProcess>> WorkerProcess::Spawn(
    const Options& options, std::vector<std::string> role_flags, std::string shm_folder) {
  const absl::StatusOr<int> file = wire::Lanes::CreateFile();
  if (!file.ok()) return file.status();
  const absl::Cleanup close_file = [&] { close(*file); };
  absl::StatusOr<std::unique_ptr<wire::Lanes>> lanes = wire::Lanes::Map(*file);
  if (!lanes.ok()) return lanes.status();
  int lifeline[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, lifeline) != 0) {
    return absl::ErrnoToStatus(errno, "cannot create a socket pair");
  }

  std::vector<std::string> arguments = {
      InstalledPath("libexec/gpuwire-worker"), "--shm_folder=" + shm_folder,
      "--backend=" + options.backend, "--backend_overlay=" + options.backend_overlay};
  std::ranges::move(role_flags, std::back_inserter(arguments));
  if (options.session_memory_limit) {
    arguments.push_back(StrCat("--memory_limit=", *options.session_memory_limit));
  }
  pid_t pid = 0;
  const int error = SpawnWith(arguments,
                              {{kLanesDescriptor, *file},
                               {kLifelineDescriptor, lifeline[1]},
                               {kExportsDescriptor, ExportsFile()}},
                              pid);
  close(lifeline[1]);
  if (error != 0) {
    close(lifeline[0]);
    return absl::ErrnoToStatus(error, "cannot start " + arguments[0]);
  }
  return std::unique_ptr<WorkerProcess>(
      new WorkerProcess(pid, lifeline[0], *std::move(lanes), std::move(shm_folder)));
}

WorkerProcess::WorkerProcess(pid_t pid, int lifeline, std::unique_ptr<wire::Lanes> lanes,
                             std::string shm_folder)
    : pid_(pid),
      lifeline_(lifeline),
      lanes_(std::move(lanes)),
      shm_folder_(std::move(shm_folder)),
      watcher_(&WorkerProcess::Watch, this) {}

WorkerProcess::~WorkerProcess() {
  Stop(absl::OkStatus());
  watcher_.join();
  close(lifeline_);
}

void WorkerProcess::Stop(const absl::Status& reason) {
  const std::scoped_lock lock(mutex_);
  if (!reason_) reason_ = reason;
  shutdown(lifeline_, SHUT_RDWR);
}

bool WorkerProcess::stopped() {
  const std::scoped_lock lock(mutex_);
  return reason_.has_value();
}

absl::Status WorkerProcess::Wait() {
  gone_.WaitForNotification();
  const std::scoped_lock lock(mutex_);
  return reason_.value_or(absl::OkStatus());
}

// Only this thread signals and reaps the process, so its id cannot have passed to another.
void WorkerProcess::Watch() {
  char buffer[1024];
  while (last_words_.size() < 4 * sizeof(buffer)) {
    const ssize_t size = read(lifeline_, buffer, sizeof(buffer));
    if (size > 0) last_words_.append(buffer, size);
    if (size == 0 || (size < 0 && errno != EINTR)) break;
  }
  kill(pid_, SIGKILL);
  int wait_status = 0;
  while (waitpid(pid_, &wait_status, 0) < 0 && errno == EINTR) {
  }
  if (WIFEXITED(wait_status)) exit_code_ = static_cast<WorkerExit>(WEXITSTATUS(wait_status));
  Stop(ExplainExit(wait_status, last_words_));
  lanes_->Close();
  std::error_code ignored;
  std::filesystem::remove_all(shm_folder_, ignored);
  gone_.Notify();
}

}  // namespace gpuwire::gateway
