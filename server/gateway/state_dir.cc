#include "server/gateway/state_dir.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <functional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"

namespace gpuwire::gateway {
namespace {

namespace fs = std::filesystem;
using absl::StrCat;

// What each file and folder counts beside its bytes.
constexpr uint64_t kEntryBytes = 4096;

// It follows no link, and stops once it is past `limit`. What it cannot read is too large.
uint64_t SizeOf(const fs::path& folder, uint64_t limit) {
  std::error_code failed;
  if (!fs::is_directory(fs::symlink_status(folder, failed))) return 0;
  uint64_t size = 0;
  for (fs::recursive_directory_iterator entry(folder, failed), end;
       !failed && entry != end && size <= limit; entry.increment(failed)) {
    size += kEntryBytes;
    if (fs::is_regular_file(entry->symlink_status(failed))) size += entry->file_size(failed);
    if (failed) break;
  }
  return failed ? limit + 1 : size;
}

// Each is named after the time of its return.
std::vector<fs::path> NewestFirst(const fs::path& shelf) {
  std::vector<fs::path> caches;
  std::error_code failed;
  for (fs::directory_iterator entry(shelf, failed), end; entry != end; entry.increment(failed)) {
    caches.push_back(entry->path());
  }
  std::ranges::sort(caches, std::greater());
  return caches;
}

}  // namespace

absl::StatusOr<std::unique_ptr<StateDir>> StateDir::Open(const std::string& path,
                                                         uint64_t bytes_for_each_tenant) {
  std::error_code ignored;
  fs::create_directories(path, ignored);
  const fs::path whole = fs::absolute(path, ignored);
  wire::OwnedFile lock(open((whole / "gpuwired.lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  const auto unwritable = [&](const std::string& folder) {
    return absl::ErrnoToStatus(
        errno, StrCat("--state_dir: user ", geteuid(), " cannot write to ", folder));
  };
  if (!lock) return unwritable(path);
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return absl::UnavailableError(StrCat("--state_dir: another server is using ", path));
  }
  for (const char* name : {"scratch", "cache"}) {
    mkdir((whole / name).c_str(), 0700);
    if (access((whole / name).c_str(), W_OK) != 0) return unwritable(whole / name);
  }
  // A server that was killed has left these.
  for (const fs::path& left : NewestFirst(whole / "scratch")) {
    if (left.filename().string().starts_with("gpuwired-")) fs::remove_all(left, ignored);
  }
  return std::unique_ptr<StateDir>(new StateDir(whole, std::move(lock), bytes_for_each_tenant));
}

std::shared_ptr<void> StateDir::Lend(const std::string& tenant, const std::string& scratch) {
  const fs::path shelf = path_ / "cache" / ("tenant-" + tenant);  // Its name may be "..".
  const fs::path cache = fs::path(scratch) / kCacheName;
  const std::scoped_lock lock(mutex_);
  if (const std::vector<fs::path> kept = NewestFirst(shelf); !kept.empty()) {
    std::error_code ignored;  // The session then compiles afresh.
    fs::remove_all(cache, ignored);
    fs::rename(kept.front(), cache, ignored);
  }
  return {nullptr, [=, this](void* /*nothing*/) { TakeBack(cache, shelf); }};
}

void StateDir::TakeBack(const fs::path& cache, const fs::path& shelf) {
  if (const uint64_t size = SizeOf(cache, limit_); size == 0 || size > limit_) return;
  const std::scoped_lock lock(mutex_);
  std::error_code ignored;
  fs::create_directory(shelf, ignored);
  fs::rename(cache, shelf / StrCat(absl::Dec(absl::GetCurrentTimeNanos(), absl::kZeroPad20)),
             ignored);
  uint64_t total = 0;
  for (const fs::path& kept : NewestFirst(shelf)) {
    total += SizeOf(kept, limit_);
    if (total > limit_) fs::remove_all(kept, ignored);
  }
}

}  // namespace gpuwire::gateway
