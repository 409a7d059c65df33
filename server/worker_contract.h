// How gpuwired starts a worker, what the two tell each other, and how a worker says why it ended.

#ifndef GPUWIRE_SERVER_WORKER_CONTRACT_H_
#define GPUWIRE_SERVER_WORKER_CONTRACT_H_

#include <array>
#include <cstdint>
#include <filesystem>
#include <system_error>

namespace gpuwire {

// The file behind wire::Lanes.
inline constexpr int kLanesDescriptor = 3;
// A socket to the gateway. The worker exits when it closes, and writes its last words to it.
inline constexpr int kLifelineDescriptor = 4;
// A socket of packets. The worker sends kReady, gets its Assignment when a session takes it, and
// from then on gets a Balance for each LedgerEntry.
inline constexpr int kLedgerDescriptor = 5;

// A worker that is started with this flag alone is a compiler, and has a socket to the session's
// worker in place of those three.
inline constexpr char kCompilerFlag[] = "--compiler";
inline constexpr int kCompilerDescriptor = 3;
inline constexpr int kMaxCompilers = 8;  // Of one session, at once.

// Names a folder of the worker's own. Other processes can read its flags, but not its environment.
inline constexpr char kScratchVariable[] = "GPUWIRE_SCRATCH";

// A worker's exit code tells what its last words are.
enum class WorkerExit : unsigned char {
  kProbed = 0,          // With --probe or --survey: what it has found, a line each.
  kCannotStart = 10,    // Why the backend is unusable.
  kProtocolError = 11,  // What the client did wrong.
  kNoRoom = 12,         // None. The GPU has no memory for its context.
};

enum class Resource : uint32_t { kDeviceMemory, kPinnedMemory, kHandles, kQueuedBytes, kSessions };

// As in the tenants file.
inline constexpr std::array kResourceNames = {"device_memory", "pinned_memory", "handles",
                                              "queued_bytes", "sessions"};
inline const char* NameOf(Resource resource) { return kResourceNames[static_cast<int>(resource)]; }

template <typename T>
struct PerResource {
  T& operator[](Resource resource) { return values[static_cast<int>(resource)]; }
  const T& operator[](Resource resource) const { return values[static_cast<int>(resource)]; }

  std::array<T, kResourceNames.size()> values = {};
};

using Amounts = PerResource<uint64_t>;
inline constexpr uint64_t kNoLimit = UINT64_MAX;
inline constexpr Amounts kNoLimits = {{kNoLimit, kNoLimit, kNoLimit, kNoLimit, kNoLimit}};

// It comes with a descriptor: the tenant's table of IPC handles.
struct Assignment {
  Amounts session_limits = kNoLimits;
  // Whether the gateway wants entries, for the tenant's limit.
  PerResource<bool> metered;
  // Whether the tenant pays for libraries' handles, and for CUDA's rounding of allocations.
  bool counts_overhead = false;
};

struct LedgerEntry {
  // kRecord is for what has been taken already, and passes the limit if it must.
  // A confined worker can start no process, so it asks for its compilers. The answer to
  // kStartCompiler has the socket, and in `granted` the `amount` for kEndCompiler, or 0.
  enum class Verb : uint32_t { kReady, kCharge, kRecord, kRefund, kStartCompiler, kEndCompiler };

  Verb verb;
  Resource resource;
  uint64_t amount;
};

struct Balance {
  uint64_t granted;  // 0 if it is not.
  uint64_t unused;
  uint64_t limit;
};

// A path in the tree whose bin/ or libexec/ holds the running program.
inline std::filesystem::path InstalledPath(const char* relative) {
  std::error_code ignored;  // The file will then not be found, which its user reports.
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path() /
         relative;
}

}  // namespace gpuwire

#endif  // GPUWIRE_SERVER_WORKER_CONTRACT_H_
