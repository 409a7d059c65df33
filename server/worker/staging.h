// Pinned memory through which copies go. From pageable memory the backend may wait for the stream,
// and an upload that has returned to its caller would then hold up every thread.

#ifndef GPUWIRE_SERVER_WORKER_STAGING_H_
#define GPUWIRE_SERVER_WORKER_STAGING_H_

#include <atomic>
#include <list>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "server/backend/backend.h"

namespace gpuwire::worker {

// Thread-safe. It allocates at first use, and keeps its memory until a reset.
class Staging {
 public:
  using Enqueue = absl::FunctionRef<cudaError_t(const char*)>;

  explicit Staging(const Backend& backend) : backend_(backend) {}

  // Calls `enqueue` with a copy of `data` that lasts until `stream` has done what was enqueued. If
  // there is no room, it does what UploadPageable does.
  cudaError_t Upload(std::string_view data, cudaStream_t stream, Enqueue enqueue);

  // Calls `enqueue` with `data` itself, once the backend will take it without waiting for `stream`.
  // While a pageable copy waits, CUDA holds up those of all other threads.
  cudaError_t UploadPageable(std::string_view data, cudaStream_t stream, Enqueue enqueue) const;

  // Calls `enqueue` with room for `size` bytes, waits for `stream`, and hands them to `consume`.
  cudaError_t Download(size_t size, cudaStream_t stream,
                       absl::FunctionRef<cudaError_t(char*)> enqueue,
                       absl::FunctionRef<void(std::string_view)> consume);

  // The shared memory through which large copies go. UseShared registers it with the backend at
  // first use, and tells whether that worked.
  void SetShared(std::span<char> memory) { shared_ = memory; }
  bool UseShared();

  // Frees its memory, once the uploads that use it are complete. No upload may be running.
  void Reset();

 private:
  struct Slab {
    char* memory = nullptr;
    cudaEvent_t done = nullptr;  // Null if it is free.
  };

  // Gives one slab, or none.
  std::list<Slab> Take();

  const Backend& backend_;
  std::atomic<size_t> downloads_ = 0;
  std::mutex mutex_;
  bool allocated_ = false;
  void* memory_ = nullptr;
  std::span<char> shared_;
  std::optional<bool> registered_;
  std::list<Slab> slabs_;  // Those that are likeliest to be free first.
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_STAGING_H_
