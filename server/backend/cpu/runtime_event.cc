// The runtime's event functions.

#include <chrono>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "server/backend/cpu/runtime.h"

namespace gpuwire::cpu {
namespace {

using Clock = std::chrono::steady_clock;

// One use of cudaEventRecord. Both members are empty for an event that was never recorded.
struct Recording {
  std::vector<Marker> point;
  std::shared_ptr<Clock::time_point> time;  // Valid once `point` is reached.
};

// Thread-safe. Streams never refer to an event, so it may be destroyed at any time.
class Event {
 public:
  explicit Event(unsigned flags) : timed_((flags & cudaEventDisableTiming) == 0) {}

  void Record(const StreamRef& stream) {
    auto time = std::make_shared<Clock::time_point>();
    Recording recording{{Enqueue(stream, [time] { *time = Clock::now(); })}, time};
    const std::scoped_lock lock(mutex_);
    latest_ = std::move(recording);
  }

  [[nodiscard]] Recording Latest() const {
    const std::scoped_lock lock(mutex_);
    return latest_;
  }

  [[nodiscard]] bool timed() const { return timed_; }

 private:
  const bool timed_;
  mutable std::mutex mutex_;
  Recording latest_;
};

template <typename Body>
cudaError_t WithEvent(cudaEvent_t handle, const Body& body) {
  return Guarded([&] {
    if (handle == nullptr) return Fail(cudaErrorInvalidResourceHandle, "the event is null");
    return body(*reinterpret_cast<Event*>(handle));
  });
}

// Recording and waiting each have one flag, "external", which has the same value in both.
template <typename Body>
cudaError_t WithEventInStream(cudaEvent_t event_handle, cudaStream_t stream_handle, unsigned flags,
                              const Body& body) {
  return WithEvent(event_handle, [&](Event& event) {
    return WithStream(stream_handle, [&](const StreamRef& stream) {
      if (flags > cudaEventRecordExternal) return InvalidValue("unknown flags");
      if (flags != 0) return Fail(cudaErrorIllegalState, "the external flag needs a capture");
      body(event, stream);
      return cudaSuccess;
    });
  });
}

cudaError_t ElapsedTime(const Event& start, const Event& end, float& milliseconds) {
  if (!start.timed() || !end.timed()) {
    return Fail(cudaErrorInvalidResourceHandle, "an event was created without timing");
  }
  const Recording from = start.Latest();
  const Recording to = end.Latest();
  if (!from.time || !to.time) {
    return Fail(cudaErrorInvalidResourceHandle, "an event was never recorded");
  }
  GPUWIRE_CPU_TRY(Query(from.point));
  GPUWIRE_CPU_TRY(Query(to.point));
  milliseconds = std::chrono::duration<float, std::milli>(*to.time - *from.time).count();
  return cudaSuccess;
}

}  // namespace

extern "C" {

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return Guarded([&] {
    constexpr unsigned kKnown =
        cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess;
    if (event == nullptr) return InvalidValue("the pointer for the new event is null");
    if ((flags & ~kKnown) != 0) return InvalidValue("unknown event flags");
    if ((flags & cudaEventInterprocess) != 0 && (flags & cudaEventDisableTiming) == 0) {
      return InvalidValue("cudaEventInterprocess needs cudaEventDisableTiming");
    }
    *event = reinterpret_cast<cudaEvent_t>(new Event(flags));
    return cudaSuccess;
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t handle) {
  return WithEvent(handle, [](Event& event) {
    delete &event;
    return cudaSuccess;
  });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t handle, cudaStream_t where, unsigned flags) {
  return WithEventInStream(handle, where, flags,
                           [](Event& event, const StreamRef& stream) { event.Record(stream); });
}

cudaError_t cudaEventRecord(cudaEvent_t handle, cudaStream_t where) {
  return cudaEventRecordWithFlags(handle, where, cudaEventRecordDefault);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t where, cudaEvent_t handle, unsigned flags) {
  return WithEventInStream(handle, where, flags, [](Event& event, const StreamRef& stream) {
    Enqueue(stream, [] {}, event.Latest().point);
  });
}

cudaError_t cudaEventQuery(cudaEvent_t handle) {
  return WithEvent(handle, [](Event& event) { return Query(event.Latest().point); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t handle) {
  return WithEvent(handle, [](Event& event) { return Wait(event.Latest().point); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return Guarded([&] {
    if (milliseconds == nullptr) return InvalidValue("the pointer for the time is null");
    return WithEvent(start, [&](Event& from) {
      return WithEvent(end, [&](Event& to) { return ElapsedTime(from, to, *milliseconds); });
    });
  });
}

}  // extern "C"

}  // namespace gpuwire::cpu
