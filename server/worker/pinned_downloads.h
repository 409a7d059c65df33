// Asynchronous downloads into pinned memory, from when they are queued for its mirror until the
// client has their bytes. Their streams never wait for the network.

#ifndef GPUWIRE_SERVER_WORKER_PINNED_DOWNLOADS_H_
#define GPUWIRE_SERVER_WORKER_PINNED_DOWNLOADS_H_

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>

#include "proto/wire/rows.h"
#include "server/backend/backend.h"
#include "server/worker/device_memory.h"
#include "server/worker/responder.h"

namespace gpuwire::worker {

// The host side of a copy, in a mirror.
struct MirrorRows {
  uint64_t address;
  wire::Rows rows;
};

// Thread-safe. A thread of its own sends large downloads as soon as they are complete.
class PinnedDownloads {
 public:
  PinnedDownloads(const Backend& backend, const DeviceMemory& memory, Responder& responder)
      : backend_(backend), memory_(memory), responder_(responder) {}

  // The copy is the last thing in `stream`.
  cudaError_t Add(uint64_t stop, int device, cudaStream_t stream, const MirrorRows& source);

  // Whether any has not been sent in full.
  bool pending() const { return pending_ != 0; }

  // When it returns, every download that was complete when it was called has been sent.
  void SendComplete();

  // The same, and no event of those downloads is in use any more.
  void Drain();

 private:
  struct Download {
    uint64_t stop;
    int device;
    std::shared_ptr<CUevent_st> done;
    MirrorRows source;
  };

  void Send(const Download& download, cudaError_t status);
  [[noreturn]] void SendEarly();

  const Backend& backend_;
  const DeviceMemory& memory_;
  Responder& responder_;
  std::atomic<size_t> pending_ = 0;
  std::mutex early_mutex_;  // Held by the thread while it has an event.
  std::mutex sending_mutex_;
  std::mutex mutex_;  // Guards the rest.
  std::condition_variable added_;
  std::list<Download> downloads_;
  bool due_ = false;  // The thread has work.
  bool has_thread_ = false;
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_PINNED_DOWNLOADS_H_
