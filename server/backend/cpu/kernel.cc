#include "server/backend/cpu/kernel.h"

#include <cblas.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "server/backend/cpu/failure.h"
#include "server/backend/cpu/host.h"
#include "server/backend/cpu/scheduler.h"

namespace gpuwire::cpu {
namespace {

// OpenBLAS has buffers for a fixed number of callers, at least this many in common builds.
constexpr int kMaxKernels = 32;

// Lockable by as many threads at once as may compute.
class Cores {
 public:
  // OpenBLAS's own threads spin between calls, so they are never given work.
  Cores() { openblas_set_num_threads(1); }

  void lock() {
    std::unique_lock guard(mutex_);
    freed_.wait(guard, [this] { return free_ > 0; });
    --free_;
  }

  void unlock() {
    const std::scoped_lock guard(mutex_);
    ++free_;
    freed_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable freed_;
  int free_ = std::min(HostCores(), kMaxKernels);
};

}  // namespace

bool LaunchKernel(cudaStream_t stream, std::function<void()> kernel) {
  static auto* const cores = new Cores;
  const StreamRef queue = FindStream(stream);
  if (!queue) return Fail(false, "the handle's stream has been destroyed");
  Enqueue(queue, [kernel = std::move(kernel)] {
    const std::scoped_lock core(*cores);
    kernel();
  });
  return true;
}

}  // namespace gpuwire::cpu
