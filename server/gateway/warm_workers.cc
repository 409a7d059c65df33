#include "server/gateway/warm_workers.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "server/log.h"

namespace gpuwire::gateway {
namespace {

constexpr absl::Duration kPause = absl::Seconds(10);

bool HasStopped(const WarmWorkers::Worker& worker) { return worker.process->stopped(); }

}  // namespace

WarmWorkers::WarmWorkers(const Launcher& launcher, const Options& options)
    : launcher_(launcher), wanted_(options.warm_workers) {
  Gpus all;
  for (uint32_t gpu = 0; gpu < launcher.devices().size(); ++gpu) {
    all.push_back(gpu);
    if (options.default_gpus == 1) pools_[{gpu}];
  }
  if (pools_.empty()) pools_[all];
}

absl::StatusOr<WarmWorkers::Worker> WarmWorkers::Start(const Gpus& gpus) {
  const uint64_t number = ++last_number_;
  absl::StatusOr<std::unique_ptr<WorkerProcess>> process = launcher_.Start(number, gpus);
  if (process.ok()) return Worker{number, *std::move(process)};
  LogError(process.status().message());
  return absl::UnavailableError(process.status().message());
}

absl::StatusOr<WarmWorkers::Worker> WarmWorkers::Take(const Gpus& gpus) {
  if (const auto found = pools_.find(gpus); found != pools_.end()) {
    const std::scoped_lock lock(mutex_);
    Pool& pool = found->second;
    // Creating a context holds up the driver, which the new session needs first.
    pool.next_start = std::max(pool.next_start, absl::Now() + absl::Milliseconds(200));
    const auto live = std::ranges::find_if_not(pool.workers, HasStopped);
    if (live != pool.workers.end()) {
      Worker worker = std::move(*live);
      pool.workers.erase(live);
      return worker;
    }
  }
  return Start(gpus);
}

void WarmWorkers::Refill() {
  for (auto& [gpus, pool] : pools_) {
    std::unique_lock lock(mutex_);
    const auto dead = std::ranges::find_if(pool.workers, HasStopped);
    if (dead != pool.workers.end()) {
      LogWarning(absl::StrCat("a warm worker has died, and the next starts in 10 s: ",
                              dead->process->Wait().message()));
      std::erase_if(pool.workers, HasStopped);
      pool.next_start = absl::Now() + kPause;
    }
    if (pool.workers.size() >= wanted_ || absl::Now() < pool.next_start) continue;
    lock.unlock();
    absl::StatusOr<Worker> worker = Start(gpus);
    lock.lock();
    if (worker.ok()) {
      pool.workers.push_back(*std::move(worker));
    } else {
      pool.next_start = absl::Now() + kPause;
    }
  }
}

bool WarmWorkers::MakeRoomOn(uint32_t gpu) {
  std::deque<Worker> ending;  // After the lock.
  const std::scoped_lock lock(mutex_);
  for (auto& [gpus, pool] : pools_) {
    if (gpus.front() != gpu) continue;
    ending.swap(pool.workers);
    pool.next_start = absl::Now() + kPause;
  }
  return !ending.empty();
}

}  // namespace gpuwire::gateway
