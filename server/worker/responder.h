// Writes a session's RunResponses.

#ifndef GPUWIRE_SERVER_WORKER_RESPONDER_H_
#define GPUWIRE_SERVER_WORKER_RESPONDER_H_

#include <atomic>
#include <cstdint>
#include <mutex>

#include "proto/wire/ring.h"

namespace gpuwire::v1 {
class RunResponse;
}  // namespace gpuwire::v1

namespace gpuwire::worker {

// Thread-safe. It blocks while the client does not read.
class Responder {
 public:
  explicit Responder(wire::Ring& ring) : ring_(ring) {}

  // Adds the sequence number and the acknowledgement.
  void Send(v1::RunResponse& response);

  // The next call has left the call window. The client hears of it with the next response, or by
  // itself before the window is full. One thread at a time.
  void Acknowledge(uint64_t call, uint64_t request_bytes);

 private:
  wire::Ring& ring_;
  std::atomic<uint64_t> acknowledged_ = 0;
  uint64_t untold_cost_ = 0;
  std::mutex mutex_;
  uint64_t sequence_ = 0;  // Guarded by mutex_.
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_RESPONDER_H_
