// Stream capture: which captures are open, and how the worker keeps out of their way.

#ifndef GPUWIRE_SERVER_WORKER_CAPTURE_H_
#define GPUWIRE_SERVER_WORKER_CAPTURE_H_

#include <cstdint>

#include "proto/wire/spec.h"
#include "server/backend/backend.h"

// A worker serves one session, so these are plain functions. Thread-safe.
namespace gpuwire::worker {

class Invocation;

// As Reply.capture_changes.
uint64_t CaptureChanges();
inline bool AnyCapture() { return CaptureChanges() % 2 != 0; }

// Whether CUDA ties what the operation does to the operating-system thread.
bool SetsCaptureState(const wire::OperationSpec& operation);

// Follows each call that runs while a capture is open, on the same thread.
void NoteCallInCapture(Invocation& invocation);

// Whether work in the stream goes into a graph.
bool IsCaptured(const Backend& backend, cudaStream_t stream);

// While it lives, no capture forbids this thread to allocate, query or wait. For what the worker
// does on its own account.
class RelaxedCapture {
 public:
  explicit RelaxedCapture(const Backend& backend) : backend_(backend) { Exchange(); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { Exchange(); }

 private:
  void Exchange();

  const Backend& backend_;
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_CAPTURE_H_
