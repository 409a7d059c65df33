// A worker process and the shared memory that leads to it.

#ifndef GPUWIRE_SERVER_GATEWAY_WORKER_PROCESS_H_
#define GPUWIRE_SERVER_GATEWAY_WORKER_PROCESS_H_

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/synchronization/notification.h"
#include "proto/wire/lanes.h"
#include "server/gateway/options.h"
#include "server/worker_contract.h"

namespace gpuwire::gateway {

// Thread-safe. When the process ends, for whatever reason, its lanes close.
class WorkerProcess {
 public:
  // A warm one creates its context before any call.
  static absl::StatusOr<std::unique_ptr<WorkerProcess>> Start(const Options& options,
                                                              uint64_t session, bool warm);

  // Runs a worker only to learn the names of the backend's devices, or why it is unusable.
  static absl::StatusOr<std::vector<std::string>> Probe(const Options& options);

  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  // Stops it, and waits until it has gone.
  ~WorkerProcess();

  pid_t pid() const { return pid_; }
  wire::Lanes& lanes() { return *lanes_; }

  // Kills it, without waiting. The first reason for its end is the one that Wait gives.
  void Stop(const absl::Status& reason);

  // Whether it has gone or is about to.
  bool stopped();

  // Waits until it has gone, with all that it held, and gives the reason.
  absl::Status Wait();

 private:
  static absl::StatusOr<std::unique_ptr<WorkerProcess>> Spawn(const Options& options,
                                                              std::vector<std::string> role_flags,
                                                              std::string shm_folder);
  WorkerProcess(pid_t pid, int lifeline, std::unique_ptr<wire::Lanes> lanes,
                std::string shm_folder);

  void Watch();

  const pid_t pid_;
  const int lifeline_;
  const std::unique_ptr<wire::Lanes> lanes_;
  const std::string shm_folder_;  // Removed once it has gone.
  std::mutex mutex_;
  std::optional<absl::Status> reason_;  // Guarded by mutex_.
  std::string last_words_;              // These two are set before gone_.
  std::optional<WorkerExit> exit_code_;
  absl::Notification gone_;
  std::thread watcher_;
};

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_WORKER_PROCESS_H_
