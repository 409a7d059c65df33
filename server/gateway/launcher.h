// Starts workers, with what they may see and nothing else.

#ifndef GPUWIRE_SERVER_GATEWAY_LAUNCHER_H_
#define GPUWIRE_SERVER_GATEWAY_LAUNCHER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/gateway/options.h"
#include "server/gateway/state_dir.h"
#include "server/gateway/worker_process.h"

namespace gpuwire::gateway {

// The server's numbers of some GPUs.
using Gpus = std::vector<uint32_t>;

// Thread-safe. It must outlive its workers.
class Launcher {
 public:
  // Tries the backend out, and fails with the reason if it is unusable.
  static absl::StatusOr<std::unique_ptr<Launcher>> Create(const Options& options);

  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  ~Launcher();

  // The names of the GPUs.
  const std::vector<std::string>& devices() const { return devices_; }

  // The worker sees `gpus` in this order, and creates its context on the first.
  absl::StatusOr<std::unique_ptr<WorkerProcess>> Start(uint64_t session, const Gpus& gpus) const;

  // With --state_dir, the worker has one of the tenant's caches of compiled kernels until it ends.
  void LendCache(const std::string& tenant, WorkerProcess& worker) const;

 private:
  explicit Launcher(Options options) : options_(std::move(options)) {}

  absl::Status PrepareConfinement();
  absl::StatusOr<std::unique_ptr<WorkerProcess>> Spawn(std::string role, const Gpus& gpus) const;
  // Runs a worker only for its last words.
  absl::StatusOr<std::vector<std::string>> Ask(std::string role) const;

  const Options options_;
  std::vector<std::string> devices_;
  std::unique_ptr<StateDir> state_;       // Null without the flag.
  std::string scratch_;                   // Holds a folder for each worker. May be empty.
  std::vector<std::string> confinement_;  // A worker's flags.
};

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_LAUNCHER_H_
