// The device's streams: ordered queues of work, under CUDA's rules for the default stream.
//
// A stream has a thread while it has work and for a moment after, so one that is held up delays
// only the streams that depend on it. Everything here is thread-safe. Functions that allocate may
// throw, and have then queued nothing.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_SCHEDULER_H_
#define GPUWIRE_SERVER_BACKEND_CPU_SCHEDULER_H_

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <vector>

#include "common/cuda_api.h"

namespace gpuwire::cpu {

struct Stream;

// Keeps a stream alive. Its handle, its pending work and its markers each hold one.
using StreamRef = std::shared_ptr<Stream>;

// A point in a stream, reached once its first `position` entries have run.
struct Marker {
  StreamRef stream;
  uint64_t position = 0;
};

struct StreamOptions {
  unsigned flags = cudaStreamDefault;
  int priority = 0;  // Reported back, but without effect on scheduling, as are the rest.
  cudaAccessPolicyWindow window = {};
  int sync_policy = -1;
  int domain_map = 0x100;
  int domain = 0;
};

// What queued work throws to fault the device.
struct Fault : std::exception {
  Fault(cudaError_t status, const char* reason) : status(status), reason(reason) {}

  cudaError_t status;
  const char* reason;  // A string literal.
};

// Enqueue blocks while a stream holds this many entries.
inline constexpr int kMaxPendingEntries = 4096;

cudaStream_t CreateStream(StreamOptions options);

// Retires the handle; pending work still runs. False unless CreateStream gave it and it is live.
bool DestroyStream(cudaStream_t handle);

void DestroyAllStreams();

// The stream for a handle, the built-in ones included. Null if there is none.
StreamRef FindStream(cudaStream_t handle);

StreamOptions OptionsOf(const Stream& stream);
void SetOptions(Stream& stream, StreamOptions options);
// Unique in the process.
uint64_t IdOf(const Stream& stream);

// Queues `work`, to run after the stream's earlier entries and once all of `after` are reached.
// Returns the point just behind it.
Marker Enqueue(const StreamRef& stream, std::function<void()> work, std::vector<Marker> after = {});

// What a synchronise must wait for now.
std::vector<Marker> PendingIn(const StreamRef& stream);
std::vector<Marker> PendingInDevice();

// Whether the markers are reached: cudaSuccess or cudaErrorNotReady. If work has ever thrown, its
// results are missing, so both give its Fault, or else cudaErrorLaunchFailure, from then on.
cudaError_t Query(const std::vector<Marker>& markers);
cudaError_t Wait(const std::vector<Marker>& markers);

}  // namespace gpuwire::cpu

#endif  // GPUWIRE_SERVER_BACKEND_CPU_SCHEDULER_H_
