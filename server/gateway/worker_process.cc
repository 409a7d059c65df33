#include "server/gateway/worker_process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "server/worker_contract.h"

namespace gpuwire::gateway {
namespace {

using absl::StrCat;
using wire::OwnedFile;

std::atomic<uint64_t> death_count = 0;

std::vector<char*> Pointers(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Two empty ones on failure.
std::pair<OwnedFile, OwnedFile> SocketPair(int type) {
  int ends[2] = {-1, -1};
  socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends);
  return {OwnedFile(ends[0]), OwnedFile(ends[1])};
}

// Gives the child each of `descriptors` under its key. Returns an errno.
int SpawnWith(WorkerProcess::Launch& launch, std::map<int, int> descriptors, pid_t& pid) {
  const std::vector<char*> argv = Pointers(launch.arguments);
  const std::vector<char*> envp = Pointers(launch.environment);
  int error = 0;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (auto& [number, descriptor] : descriptors) {
    // A copy above those numbers, so that putting one in place cannot close another.
    descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, descriptors.rbegin()->first + 1);
    if (descriptor < 0) error = errno;
    posix_spawn_file_actions_adddup2(&actions, descriptor, number);
  }
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  if (error == 0)
    error = posix_spawn(&pid, argv[0], &actions, &attributes, argv.data(), envp.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  for (const auto& [number, descriptor] : descriptors) close(descriptor);
  return error;
}

// One packet, with a descriptor unless that is negative.
template <typename T>
bool SendPacket(int socket, const T& packet, int file) {
  iovec bytes = {const_cast<T*>(&packet), sizeof packet};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof file)] = {};
  const msghdr message = {nullptr, 0, &bytes, 1, control, file < 0 ? 0 : sizeof control, 0};
  if (cmsghdr* header = CMSG_FIRSTHDR(&message)) {
    header->cmsg_len = CMSG_LEN(sizeof file);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(header), &file, sizeof file);
  }
  return sendmsg(socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT) > 0;
}

// Gives its wait status.
int KillAndReap(pid_t pid) {
  kill(pid, SIGKILL);
  int wait_status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &wait_status, 0));
  return wait_status;
}

absl::Status ExplainExit(int wait_status, const std::string& last_words) {
  if (WIFSIGNALED(wait_status)) {
    return absl::UnavailableError(StrCat("the session's worker died of signal ",
                                         WTERMSIG(wait_status), " (",
                                         strsignal(WTERMSIG(wait_status)), ")"));
  }
  std::string words = last_words.substr(0, 1024);
  std::ranges::replace_if(words, [](char c) { return !absl::ascii_isprint(c); }, '?');
  switch (static_cast<WorkerExit>(WEXITSTATUS(wait_status))) {
    case WorkerExit::kProtocolError:
      return absl::InvalidArgumentError(StrCat("protocol error: ", words));
    case WorkerExit::kCannotStart:
      return absl::UnavailableError(words);
    case WorkerExit::kNoRoom:
      return absl::ResourceExhaustedError(
          "the GPU has no memory for another session's context; retry when some is free");
    default:
      return absl::UnavailableError(
          StrCat("the session's worker exited with code ", WEXITSTATUS(wait_status)));
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<WorkerProcess>> WorkerProcess::Start(Launch launch) {
  const absl::StatusOr<int> created = wire::Lanes::CreateFile();
  if (!created.ok()) return created.status();
  const OwnedFile file(*created);
  absl::StatusOr<std::unique_ptr<wire::Lanes>> lanes = wire::Lanes::Map(file.get());
  if (!lanes.ok()) return lanes.status();
  auto [lifeline, its_lifeline] = SocketPair(SOCK_STREAM);
  auto [ledger, its_ledger] = SocketPair(SOCK_SEQPACKET);
  if (!lifeline || !ledger) return absl::ErrnoToStatus(errno, "cannot create a socket pair");
  pid_t pid = 0;
  const int error = SpawnWith(launch,
                              {{kLanesDescriptor, file.get()},
                               {kLifelineDescriptor, its_lifeline.get()},
                               {kLedgerDescriptor, its_ledger.get()}},
                              pid);
  if (error != 0) return absl::ErrnoToStatus(error, "cannot start " + launch.arguments[0]);
  return std::unique_ptr<WorkerProcess>(new WorkerProcess(
      pid, std::move(lifeline), std::move(ledger), *std::move(lanes), std::move(launch)));
}

WorkerProcess::WorkerProcess(pid_t pid, OwnedFile lifeline, OwnedFile ledger,
                             std::unique_ptr<wire::Lanes> lanes, Launch launch)
    : pid_(pid),
      lifeline_(std::move(lifeline)),
      ledger_(std::move(ledger)),
      lanes_(std::move(lanes)),
      launch_(std::move(launch)),
      watcher_(&WorkerProcess::Watch, this) {}

uint64_t WorkerProcess::deaths() { return death_count; }

WorkerProcess::~WorkerProcess() {
  Stop(absl::OkStatus());
  watcher_.join();
}

void WorkerProcess::Assign(const Assignment& assignment, int exports_file, int meter_file,
                           std::shared_ptr<Budget> budget, std::unique_ptr<Account> admitted) {
  {
    const std::scoped_lock lock(mutex_);
    if (reason_) return;
    admitted_ = std::move(admitted);
    own_ = std::make_unique<Account>(std::move(budget));
  }
  // If it has just ended, its own reason is the better one.
  const bool sent = SendPacket(ledger_.get(), assignment, exports_file) &&
                    SendPacket(ledger_.get(), char{}, meter_file);
  if (!sent && errno != EPIPE && errno != ECONNRESET) {
    Stop(absl::UnavailableError(StrCat("cannot hand the worker its session: ", strerror(errno))));
  }
}

void WorkerProcess::Keep(std::shared_ptr<void> loan) {
  const std::scoped_lock lock(mutex_);
  if (!reason_) loan_ = std::move(loan);
}

uint64_t WorkerProcess::Held(Resource resource) {
  const std::scoped_lock lock(mutex_);
  return own_ == nullptr ? 0 : own_->held(resource) + admitted_->held(resource);
}

bool WorkerProcess::AwaitReady(absl::Duration patience) {
  ready_or_gone_.WaitForNotificationWithTimeout(patience);
  return !stopped();
}

absl::StatusOr<std::string> WorkerProcess::AwaitReport() {
  if (!gone_.WaitForNotificationWithTimeout(absl::Minutes(2))) {
    return absl::UnavailableError("it did not answer within two minutes");
  }
  if (exit_code_ != WorkerExit::kProbed) return Wait();
  return last_words_;
}

void WorkerProcess::Stop(const absl::Status& reason) {
  const std::scoped_lock lock(mutex_);
  if (!reason_) reason_ = reason;
  // It wakes Watch. A worker that saw its end closed would remove its tenant's cache.
  shutdown(lifeline_.get(), SHUT_RD);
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

bool WorkerProcess::ReadLastWords() {
  char buffer[1024];
  const ssize_t size = read(lifeline_.get(), buffer, sizeof buffer);
  if (size > 0) last_words_.append(buffer, size);
  return size > 0 ? last_words_.size() < 64 * sizeof buffer : size < 0 && errno == EINTR;
}

bool WorkerProcess::AnswerLedger() {
  using enum LedgerEntry::Verb;
  LedgerEntry entry = {};
  const ssize_t size = recv(ledger_.get(), &entry, sizeof entry, MSG_DONTWAIT | MSG_TRUNC);
  if (size <= 0) return size < 0 && (errno == EINTR || errno == EAGAIN);
  if (size == sizeof entry && entry.verb == kReady && !ready_or_gone_.HasBeenNotified()) {
    ready_or_gone_.Notify();
    return true;
  }
  std::unique_lock lock(mutex_);
  bool valid = size == sizeof entry && own_ != nullptr && entry.verb >= kCharge &&
               entry.verb <= kEndCompiler && entry.resource <= Resource::kHandles;
  Balance balance = valid && entry.verb <= kRefund ? own_->Enter(entry) : Balance();
  lock.unlock();
  OwnedFile socket;
  if (valid && entry.verb == kStartCompiler) balance.granted = StartCompiler(socket);
  if (valid && entry.verb == kEndCompiler) valid = EndCompiler(entry.amount);
  if (valid && SendPacket(ledger_.get(), balance, socket.get())) return true;
  if (!valid || errno == EAGAIN) Stop(absl::UnavailableError("the session's worker sent nonsense"));
  return false;
}

pid_t WorkerProcess::StartCompiler(OwnedFile& socket) {
  if (compilers_.size() >= kMaxCompilers) return 0;
  auto [workers_end, its_end] = SocketPair(SOCK_STREAM);
  Launch launch = {{launch_.arguments[0], kCompilerFlag}, launch_.environment, {}};
  pid_t pid = 0;
  if (!its_end || SpawnWith(launch, {{kCompilerDescriptor, its_end.get()}}, pid) != 0) return 0;
  compilers_.insert(pid);
  socket = std::move(workers_end);
  return pid;
}

bool WorkerProcess::EndCompiler(uint64_t pid) {
  if (compilers_.erase(pid) == 0) return false;
  KillAndReap(static_cast<pid_t>(pid));
  return true;
}

// Only this thread signals and reaps the processes, so their ids cannot have passed to another.
void WorkerProcess::Watch() {
  pollfd sockets[] = {{lifeline_.get(), POLLIN, 0}, {ledger_.get(), POLLIN, 0}};
  while (true) {
    if (poll(sockets, 2, -1) < 0) continue;
    if (sockets[0].revents != 0 && !ReadLastWords()) break;
    if (sockets[1].revents != 0 && !AnswerLedger()) sockets[1].fd = -1;
  }
  const int wait_status = KillAndReap(pid_);
  while (!compilers_.empty()) EndCompiler(*compilers_.begin());
  if (WIFEXITED(wait_status)) exit_code_ = static_cast<WorkerExit>(WEXITSTATUS(wait_status));
  if (!stopped() && exit_code_ != WorkerExit::kProbed && last_words_.empty() &&
      exit_code_ != WorkerExit::kNoRoom) {
    ++death_count;
  }
  Stop(ExplainExit(wait_status, last_words_));
  lanes_->Close();
  loan_ = nullptr;  // Since the Stop, no other thread touches it.
  std::error_code ignored;
  for (const std::string& folder : launch_.folders) std::filesystem::remove_all(folder, ignored);
  {
    const std::scoped_lock lock(mutex_);
    own_ = nullptr;
    admitted_ = nullptr;
  }
  if (!ready_or_gone_.HasBeenNotified()) ready_or_gone_.Notify();
  gone_.Notify();
}

}  // namespace gpuwire::gateway
