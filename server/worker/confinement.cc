#include "server/worker/confinement.h"

#include <dlfcn.h>
#include <link.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "server/worker_contract.h"

namespace gpuwire::worker {
namespace {

namespace fs = std::filesystem;

// Whoever started the gateway may have left it some.
void CloseInherited(int last_kept) {
  std::vector<int> open;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc/self/fd", ignored)) {
    open.push_back(static_cast<int>(std::strtol(entry.path().filename().c_str(), nullptr, 10)));
  }
  for (const int descriptor : open) {
    if (descriptor > last_kept) close(descriptor);
  }
}

// Root keeps only its way past the modes of files: its libraries may be another user's.
bool DropCapabilities() {
  __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3, .pid = 0};
  __user_cap_data_struct sets[2] = {};
  if (syscall(SYS_capget, &header, sets) != 0) return false;
  const uint32_t kept = sets[0].effective & CAP_TO_MASK(CAP_DAC_OVERRIDE);
  const __user_cap_data_struct fewer[2] = {{kept, kept, 0}, {}};
  return syscall(SYS_capset, &header, fewer) == 0;
}

void AddFolder(const fs::path& folder, std::set<std::string>& folders) {
  std::error_code failed;
  const fs::path real = fs::canonical(folder, failed);
  if (folder.is_absolute() && !failed) folders.insert(real);
}

// Both where the loader looked, and where a link there leads.
int AddFoldersOf(dl_phdr_info* object, size_t /*size*/, void* data) {
  auto& folders = *static_cast<std::set<std::string>*>(data);
  std::error_code failed;
  const fs::path real = fs::canonical(object->dlpi_name, failed);
  if (failed) return 0;
  AddFolder(real.parent_path(), folders);
  AddFolder(fs::path(object->dlpi_name).parent_path(), folders);
  return 0;
}

void AddSearchPath(std::set<std::string>& folders) {
  void* program = dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo size = {};
  if (dlinfo(program, RTLD_DI_SERINFOSIZE, &size) != 0) return;
  std::vector<Dl_serinfo> room((size.dls_size / sizeof size) + 1, size);
  if (dlinfo(program, RTLD_DI_SERINFO, room.data()) != 0) return;
  const Dl_serpath* paths = room[0].dls_serpath;
  for (unsigned i = 0; i < size.dls_cnt; ++i) AddFolder(paths[i].dls_name, folders);
}

absl::Status GiveUpPrivileges(int last_kept_descriptor) {
  CloseInherited(last_kept_descriptor);
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && DropCapabilities()) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, "a worker cannot give up its privileges");
}

}  // namespace

absl::Status Confine(const Paths& paths) {
  absl::Status status = GiveUpPrivileges(kLedgerDescriptor);
  if (status.ok()) status = RestrictFiles(paths);
  return status.ok() ? RestrictSystemCalls() : status;
}

absl::Status ConfineCompiler() {
  if (!LacksSeccomp().empty()) {
    return absl::UnimplementedError("without seccomp filters, a source could read its files");
  }
  const absl::Status status = GiveUpPrivileges(kCompilerDescriptor);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  return status.ok() ? RestrictCompilerCalls() : status;
}

std::vector<std::string> Survey() {
  std::set<std::string> folders;
  dl_iterate_phdr(AddFoldersOf, &folders);
  AddSearchPath(folders);
  std::vector<std::string> lines(folders.begin(), folders.end());
  for (const std::string& lack : {LacksLandlock(), LacksSeccomp()}) {
    if (!lack.empty()) lines.push_back(lack);
  }
  return lines;
}

}  // namespace gpuwire::worker
