#include "server/worker/pinned_downloads.h"

#include <algorithm>
#include <thread>
#include <utility>
#include <vector>

#include "gpuwire/v1/session.pb.h"
#include "proto/wire/c_function.h"
#include "proto/wire/protocol.h"
#include "server/worker/capture.h"

namespace gpuwire::worker {
namespace {

// A program that never synchronises must not collect events for ever.
constexpr size_t kSendEvery = 256;

bool IsLarge(const MirrorRows& source) { return source.rows.packed_size() > wire::kInlineBytes; }

}  // namespace

cudaError_t PinnedDownloads::Add(uint64_t stop, int device, cudaStream_t stream,
                                 const MirrorRows& source) {
  cudaEvent_t event = nullptr;
  cudaError_t status =
      backend_.cudaEventCreateWithFlags(&event, cudaEventDisableTiming | cudaEventBlockingSync);
  if (status != cudaSuccess) return status;
  std::shared_ptr<CUevent_st> done(event, backend_.cudaEventDestroy);
  status = backend_.cudaEventRecord(event, stream);
  if (status != cudaSuccess) return status;

  ++pending_;
  const std::scoped_lock lock(mutex_);
  downloads_.push_back({stop, device, std::move(done), source});
  if (IsLarge(source) || downloads_.size() % kSendEvery == 0) {
    due_ = true;
    if (!std::exchange(has_thread_, true)) std::thread(&PinnedDownloads::SendEarly, this).detach();
    added_.notify_one();
  }
  return cudaSuccess;
}

void PinnedDownloads::SendComplete() {
  if (!pending()) return;
  const RelaxedCapture relaxed(backend_);
  const std::scoped_lock sending(sending_mutex_);
  std::vector<std::pair<Download, cudaError_t>> complete;
  std::unique_lock lock(mutex_);
  std::erase_if(downloads_, [&](const Download& download) {
    const cudaError_t status = backend_.cudaEventQuery(download.done.get());
    if (status != cudaErrorNotReady) complete.emplace_back(download, status);
    return status != cudaErrorNotReady;
  });
  lock.unlock();
  for (const auto& [download, status] : complete) Send(download, status);
  pending_ -= complete.size();
}

void PinnedDownloads::Drain() {
  SendComplete();
  const std::scoped_lock idle(early_mutex_);
}

void PinnedDownloads::Send(const Download& download, cudaError_t status) {
  const auto& [address, rows] = download.source;
  const DeviceMemory::Lease lease = memory_.Find(address, rows.extent());
  const bool readable = lease && IsOnHost(lease->kind);
  const uint64_t size = readable && status == cudaSuccess ? rows.packed_size() : 0;
  v1::RunResponse response;
  for (uint64_t offset = 0; offset < size; offset += wire::kInlineBytes) {
    if (offset != 0) responder_.Send(response);
    v1::Patch& patch = offset == 0 ? *response.add_patches() : *response.mutable_patches(0);
    patch.set_stop(download.stop);
    patch.set_offset(offset);
    std::string& data = *patch.mutable_data();
    data.resize(std::min(wire::kInlineBytes, size - offset));
    rows.Pack(wire::FromSlot<const char*>(address), offset, data.size(), data.data());
  }
  v1::Stop& stop = *response.add_stops();
  stop.set_stop(download.stop);
  stop.set_status(status);
  responder_.Send(response);
}

void PinnedDownloads::SendEarly() {
  const RelaxedCapture relaxed(backend_);
  while (true) {
    std::unique_lock lock(mutex_);
    added_.wait(lock, [&] { return due_; });
    const std::scoped_lock busy(early_mutex_);
    auto next = std::ranges::find_if(downloads_, IsLarge, &Download::source);
    due_ = next != downloads_.end();
    if (downloads_.empty()) continue;
    const Download download = due_ ? *next : downloads_.front();
    lock.unlock();
    backend_.cudaSetDevice(download.device);
    backend_.cudaEventSynchronize(download.done.get());
    SendComplete();
  }
}

}  // namespace gpuwire::worker
