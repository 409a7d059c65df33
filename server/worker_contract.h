// How gpuwired starts a worker, and how a worker says why it ended.

#ifndef GPUWIRE_SERVER_WORKER_CONTRACT_H_
#define GPUWIRE_SERVER_WORKER_CONTRACT_H_

#include <filesystem>
#include <system_error>

namespace gpuwire {

// The file behind wire::Lanes.
inline constexpr int kLanesDescriptor = 3;
// A socket to the gateway. The worker exits when it closes, and writes its last words to it.
inline constexpr int kLifelineDescriptor = 4;
// The table of IPC handles. Workers that are given the same file can open each other's.
inline constexpr int kExportsDescriptor = 5;

// A worker's exit code tells what its last words are.
enum class WorkerExit : unsigned char {
  kProbed = 0,          // With --probe: the devices' names, a line each.
  kCannotStart = 10,    // Why the backend is unusable.
  kProtocolError = 11,  // What the client did wrong.
};

// A path in the tree whose bin/ or libexec/ holds the running program.
inline std::filesystem::path InstalledPath(const char* relative) {
  std::error_code ignored;  // The file will then not be found, which its user reports.
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path() /
         relative;
}

}  // namespace gpuwire

#endif  // GPUWIRE_SERVER_WORKER_CONTRACT_H_
