#include "server/worker/staging.h"

#include <algorithm>
#include <string>
#include <utility>

#include "proto/wire/c_function.h"
#include "proto/wire/protocol.h"

namespace gpuwire::worker {
namespace {

constexpr size_t kBufferedBytes = 64 << 10;  // CUDA puts this much into the stream itself.
constexpr size_t kSlabBytes = wire::kChunkBytes;
constexpr size_t kSlabs = 32;

}  // namespace

cudaError_t Staging::Upload(std::string_view data, cudaStream_t stream, Enqueue enqueue) {
  std::list<Slab> taken;
  if (data.size() > kBufferedBytes && data.size() <= kSlabBytes) taken = Take();
  if (taken.empty()) return UploadPageable(data, stream, enqueue);

  // An event belongs to one device, so each use has a new one.
  Slab& slab = taken.front();
  cudaError_t status = backend_.cudaEventCreateWithFlags(&slab.done, cudaEventDisableTiming);
  if (status != cudaSuccess) return status;
  std::ranges::copy(data, slab.memory);
  status = enqueue(slab.memory);
  const cudaError_t recorded = backend_.cudaEventRecord(slab.done, stream);
  if (recorded != cudaSuccess) backend_.cudaStreamSynchronize(stream);

  const std::scoped_lock lock(mutex_);
  slabs_.splice(slabs_.end(), taken);
  return status != cudaSuccess ? status : recorded;
}

cudaError_t Staging::UploadPageable(std::string_view data, cudaStream_t stream,
                                    Enqueue enqueue) const {
  const cudaError_t status =
      data.size() > kBufferedBytes ? backend_.cudaStreamSynchronize(stream) : cudaSuccess;
  if (status != cudaSuccess) return status;
  // The backend would read registered memory only later, when it may hold other bytes.
  const char* const bytes = data.data();
  const bool is_shared = wire::ToSlot(bytes) - wire::ToSlot(shared_.data()) < shared_.size();
  return enqueue(is_shared ? std::string(data).data() : bytes);
}

cudaError_t Staging::Download(size_t size, cudaStream_t stream,
                              absl::FunctionRef<cudaError_t(char*)> enqueue,
                              absl::FunctionRef<void(std::string_view)> consume) {
  // Half of the slabs stay for uploads, however many threads wait here.
  std::list<Slab> taken;
  if (++downloads_ <= kSlabs / 2 && size <= kSlabBytes) taken = Take();
  std::string pageable(taken.empty() ? size : 0, 0);
  char* const room = taken.empty() ? pageable.data() : taken.front().memory;
  cudaError_t status = taken.empty() ? backend_.cudaStreamSynchronize(stream) : cudaSuccess;
  if (status == cudaSuccess) status = enqueue(room);
  const cudaError_t finished = backend_.cudaStreamSynchronize(stream);
  if (status == cudaSuccess) status = finished;
  if (status == cudaSuccess) consume({room, size});
  --downloads_;
  const std::scoped_lock lock(mutex_);
  slabs_.splice(slabs_.begin(), taken);
  return status;
}

bool Staging::UseShared() {
  const std::scoped_lock lock(mutex_);
  if (!registered_) registered_ = backend_.Register(shared_.data(), shared_.size());
  return *registered_;
}

void Staging::Reset() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(registered_, std::nullopt).value_or(false))
    backend_.cudaHostUnregister(shared_.data());
  for (const Slab& slab : std::exchange(slabs_, {})) {
    if (slab.done == nullptr) continue;
    backend_.cudaEventSynchronize(slab.done);
    backend_.cudaEventDestroy(slab.done);
  }
  if (memory_ != nullptr) backend_.cudaFreeHost(std::exchange(memory_, nullptr));
  allocated_ = false;
}

std::list<Staging::Slab> Staging::Take() {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(allocated_, true) &&
      backend_.cudaHostAlloc(&memory_, kSlabs * kSlabBytes, cudaHostAllocPortable) == cudaSuccess) {
    for (size_t i = 0; i < kSlabs; ++i)
      slabs_.push_back({static_cast<char*>(memory_) + (i * kSlabBytes)});
  }
  const auto free = std::ranges::find_if(slabs_, [&](const Slab& slab) {
    return slab.done == nullptr || backend_.cudaEventQuery(slab.done) == cudaSuccess;
  });
  std::list<Slab> taken;
  if (free == slabs_.end()) return taken;
  if (free->done != nullptr) backend_.cudaEventDestroy(std::exchange(free->done, nullptr));
  taken.splice(taken.end(), slabs_, free);
  return taken;
}

}  // namespace gpuwire::worker
