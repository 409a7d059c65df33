// A worker process and the shared memory that leads to it.

#ifndef GPUWIRE_SERVER_GATEWAY_WORKER_PROCESS_H_
#define GPUWIRE_SERVER_GATEWAY_WORKER_PROCESS_H_

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/synchronization/notification.h"
#include "proto/wire/lanes.h"
#include "proto/wire/owned_file.h"
#include "server/gateway/budget.h"
#include "server/worker_contract.h"

namespace gpuwire::gateway {

// Thread-safe. When the process ends, for whatever reason, its lanes close. Nothing that it
// sends is trusted.
class WorkerProcess {
 public:
  struct Launch {
    std::vector<std::string> arguments;
    std::vector<std::string> environment;
    std::vector<std::string> folders;  // Removed once it has gone.
    std::string scratch = {};          // One of those.
  };

  static absl::StatusOr<std::unique_ptr<WorkerProcess>> Start(Launch launch);

  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  // Stops it, and waits until it has gone.
  ~WorkerProcess();

  // How many of this process's workers have ended unasked, and without saying why.
  static uint64_t deaths();

  pid_t pid() const { return pid_; }
  wire::Lanes& lanes() { return *lanes_; }

  // Gives it to a session, once. What it asks for comes out of `budget`. All that, and `admitted`,
  // is given back by the time that it has gone.
  void Assign(const Assignment& assignment, int exports_file, int meter_file,
              std::shared_ptr<Budget> budget, std::unique_ptr<Account> admitted);
  // Its scratch folder, which may be empty.
  const std::string& scratch() const { return launch_.scratch; }
  // `loan` ends once the process has gone, and before its folders do.
  void Keep(std::shared_ptr<void> loan);
  uint64_t Held(Resource resource);

  // Waits for its context. False if it has stopped; true if it is only slow.
  bool AwaitReady(absl::Duration patience);
  // The last words of one that runs only for them.
  absl::StatusOr<std::string> AwaitReport();

  // Kills it, without waiting. The first reason for its end is the one that Wait gives.
  void Stop(const absl::Status& reason);

  // Whether it has gone or is about to.
  bool stopped();

  // Waits until it has gone, with all that it held, and gives the reason.
  absl::Status Wait();

 private:
  WorkerProcess(pid_t pid, wire::OwnedFile lifeline, wire::OwnedFile ledger,
                std::unique_ptr<wire::Lanes> lanes, Launch launch);

  void Watch();
  // False once that socket is of no more use.
  bool ReadLastWords();
  bool AnswerLedger();
  // Gives its process id, or 0.
  pid_t StartCompiler(wire::OwnedFile& socket);
  bool EndCompiler(uint64_t pid);

  const pid_t pid_;
  const wire::OwnedFile lifeline_;
  const wire::OwnedFile ledger_;
  const std::unique_ptr<wire::Lanes> lanes_;
  const Launch launch_;
  std::set<uint64_t> compilers_;  // Only the watcher uses it.
  std::mutex mutex_;              // Guards these four.
  std::optional<absl::Status> reason_;
  std::unique_ptr<Account> admitted_;
  std::unique_ptr<Account> own_;
  std::shared_ptr<void> loan_;
  absl::Notification ready_or_gone_;
  std::string last_words_;  // These two are set before gone_.
  std::optional<WorkerExit> exit_code_;
  absl::Notification gone_;
  std::thread watcher_;
};

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_WORKER_PROCESS_H_
