// The points at which a stream waits for the client: to run a callback, or to send what pinned
// memory holds by then.

#ifndef GPUWIRE_SERVER_WORKER_STOPS_H_
#define GPUWIRE_SERVER_WORKER_STOPS_H_

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string_view>

#include "server/backend/backend.h"
#include "server/worker/pinned_downloads.h"
#include "server/worker/shared_memory.h"

namespace gpuwire::worker {

// Thread-safe. Nothing here waits for the order of calls, which may be waiting for the stream.
class Stops {
 public:
  Stops(const Backend& backend, const DeviceMemory& memory, SharedMemory& shared,
        PinnedDownloads& downloads, Responder& responder)
      : backend_(backend),
        memory_(memory),
        shared_(shared),
        downloads_(downloads),
        responder_(responder) {}

  // With `upload`, the client fills those rows before it resumes the stream.
  cudaError_t Enqueue(uint64_t id, cudaStream_t stream, std::optional<MirrorRows> upload = {});

  // From a graph's host node: has the client run its function of this number, and waits for that.
  void RunFunction(uint64_t function);

  // Takes a TransferRequest that belongs to no call.
  void Accept(std::string_view message);

 private:
  struct Stop {
    Stops* stops;
    uint64_t id;
    std::optional<MirrorRows> upload;
    uint64_t function = 0;
    bool resumed = false;
  };

  void Hold(const Stop& stop, cudaError_t status);
  void Fill(uint64_t id, uint64_t offset, std::string_view data);

  const Backend& backend_;
  const DeviceMemory& memory_;
  SharedMemory& shared_;
  PinnedDownloads& downloads_;
  Responder& responder_;
  std::mutex mutex_;
  std::condition_variable resumed_;
  std::map<uint64_t, Stop> stops_;
  uint64_t next_own_id_ = uint64_t{1} << 62;  // Far from the client's.
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_STOPS_H_
