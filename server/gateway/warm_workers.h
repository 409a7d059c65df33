// Workers that wait for a session with a context ready.

#ifndef GPUWIRE_SERVER_GATEWAY_WARM_WORKERS_H_
#define GPUWIRE_SERVER_GATEWAY_WARM_WORKERS_H_

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/gateway/launcher.h"

namespace gpuwire::gateway {

// Thread-safe. A worker's GPUs are fixed when it starts, so it keeps some for each choice that a
// session gets by default.
class WarmWorkers {
 public:
  struct Worker {
    uint64_t number;  // Its session's.
    std::unique_ptr<WorkerProcess> process;
  };

  WarmWorkers(const Launcher& launcher, const Options& options);

  // A warm one if there is one, and else a new one.
  absl::StatusOr<Worker> Take(const Gpus& gpus);

  // Starts those that are missing. For one thread, at intervals.
  void Refill();

  // Ends those with a context on this GPU, and starts none there for a while. False if none has.
  bool MakeRoomOn(uint32_t gpu);

  uint64_t started() const { return last_number_; }

 private:
  struct Pool {
    std::deque<Worker> workers;  // The oldest first.
    absl::Time next_start = absl::InfinitePast();
  };

  absl::StatusOr<Worker> Start(const Gpus& gpus);

  const Launcher& launcher_;
  const size_t wanted_;
  std::atomic<uint64_t> last_number_ = 0;
  std::mutex mutex_;
  std::map<Gpus, Pool> pools_;  // Its keys never change.
};

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_WARM_WORKERS_H_
