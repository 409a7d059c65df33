// Landlock. Its numbers are the kernel's, and stand here since the C library may be older than it.

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <filesystem>

#include "proto/wire/owned_file.h"
#include "server/worker/confinement.h"

namespace gpuwire::worker {
namespace {

constexpr int kCreateRuleset = 444;
constexpr int kAddRule = 445;
constexpr int kRestrictSelf = 446;

constexpr uint64_t kWriteFile = 1 << 1;
constexpr uint64_t kReadFile = 1 << 2;
constexpr uint64_t kList = 1 << 3;
constexpr uint64_t kRemoveFolder = 1 << 4;
constexpr uint64_t kRemoveFile = 1 << 5;
constexpr uint64_t kMakeFolder = 1 << 7;
constexpr uint64_t kMakeFile = 1 << 8;
constexpr uint64_t kMakeSocket = 1 << 9;
constexpr uint64_t kMove = 1 << 13;
constexpr uint64_t kTruncate = 1 << 14;
constexpr uint64_t kControlDevice = 1 << 15;

constexpr uint64_t kRead = kReadFile | kList;
constexpr uint64_t kOpen = kReadFile | kWriteFile | kTruncate;
constexpr uint64_t kBlindly =
    kOpen | kMakeFolder | kMakeFile | kMakeSocket | kRemoveFolder | kRemoveFile;
constexpr uint64_t kWrite = kBlindly | kList | kMove;

constexpr const char* kFacts[] = {"/etc/ld.so.cache", "/etc/localtime",       "/proc/cpuinfo",
                                  "/proc/devices",    "/proc/driver/nvidia*", "/proc/filesystems",
                                  "/proc/meminfo",    "/proc/modules",        "/proc/stat",
                                  "/proc/sys/vm",     "/proc/version",        "/sys/bus",
                                  "/sys/class",       "/sys/devices",         "/sys/fs/cgroup",
                                  "/sys/kernel/mm",   "/sys/module/nvidia*"};
constexpr const char* kDevices[] = {"/dev/nvidia*", "/dev/dxg",    "/dev/null",
                                    "/dev/zero",    "/dev/random", "/dev/urandom"};

int Version() { return static_cast<int>(syscall(kCreateRuleset, nullptr, 0, 1)); }

class Ruleset {
 public:
  // Seccomp leaves no sockets or signals for the later versions to restrict.
  explicit Ruleset(int version) {
    constexpr int kRightsByVersion[] = {0, 13, 14, 15, 15, 16};
    known_ = (uint64_t{1} << kRightsByVersion[std::min(version, 5)]) - 1;
    file_ = wire::OwnedFile(static_cast<int>(syscall(kCreateRuleset, &known_, sizeof known_, 0)));
    if (!file_) status_ = absl::ErrnoToStatus(errno, "Landlock");
  }

  void Allow(const std::string& path, uint64_t rights) {
    const wire::OwnedFile target(open(path.c_str(), O_PATH | O_CLOEXEC));
    struct stat info = {};
    if (fstat(target.get(), &info) != 0) return;
    if (!S_ISDIR(info.st_mode)) rights &= kOpen | kControlDevice;
    const struct [[gnu::packed]] {
      uint64_t rights;
      int32_t beneath;
    } rule = {rights & known_, target.get()};
    if (syscall(kAddRule, file_.get(), 1, &rule, 0) != 0) {
      status_.Update(absl::ErrnoToStatus(errno, "Landlock has no rule for " + path));
    }
    // A rule is tied to an inode, and /proc makes new ones for what is not in use.
    if (path.starts_with("/proc/")) fcntl(target.get(), F_DUPFD_CLOEXEC, 0);
  }

  void AllowAll(const char* pattern, uint64_t rights) {
    glob_t found = {};
    if (glob(pattern, 0, nullptr, &found) != 0) return;
    for (size_t i = 0; i < found.gl_pathc; ++i) Allow(found.gl_pathv[i], rights);
    globfree(&found);
  }

  absl::Status Enforce() {
    if (!status_.ok() || syscall(kRestrictSelf, file_.get(), 0) == 0) return status_;
    return absl::ErrnoToStatus(errno, "Landlock");
  }

 private:
  uint64_t known_ = 0;
  wire::OwnedFile file_;
  absl::Status status_;
};

}  // namespace

std::string LacksLandlock() {
  const int version = Version();
  if (version >= 3) return "";
  if (version > 0)
    return "this kernel's Landlock is older than Linux 6.2: workers can truncate files";
  return "this kernel lacks Landlock: workers can reach all files of the server's user, and each "
         "other's memory";
}

absl::Status RestrictFiles(const Paths& paths) {
  const int version = Version();
  if (version <= 0) return absl::OkStatus();
  Ruleset rules(version);
  for (const char* pattern : kFacts) rules.AllowAll(pattern, kRead);
  for (const char* pattern : kDevices) rules.AllowAll(pattern, kOpen | kList | kControlDevice);
  for (const std::string& path : paths.readable) rules.Allow(path, kRead);
  for (const std::string& path : paths.writable) rules.Allow(path, kWrite);
  rules.Allow("/proc/self", kOpen | kList);  // The driver names its threads there.
  rules.Allow("/dev/shm", kBlindly);         // CUDA's own IPC.
  rules.Allow(paths.shm_dir, kBlindly);
  rules.Allow(paths.scratch, kWrite);
  rules.Allow(std::filesystem::path(paths.scratch).parent_path(),
              kRemoveFolder | (paths.shares_scratch ? kOpen : 0));
  return rules.Enforce();
}

}  // namespace gpuwire::worker
