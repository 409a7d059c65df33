// The runtime's event functions.

#include <bit>
#include <chrono>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "server/backend/cpu/runtime.h"
#include "server/backend/cpu/shared_event.h"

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
  Event(bool timed, std::shared_ptr<SharedFile> file)
      : timed_(timed), shared_(file ? std::make_shared<SharedEvent>(std::move(file)) : nullptr) {}

  void Record(const StreamRef& stream) {
    if (shared_) {
      Enqueue(stream, [shared = shared_, number = shared_->Record()] { shared->Complete(number); });
      return;
    }
    auto time = std::make_shared<Clock::time_point>();
    Recording recording{{Enqueue(stream, [time] { *time = Clock::now(); })}, time};
    const std::scoped_lock lock(mutex_);
    latest_ = std::move(recording);
  }

  [[nodiscard]] Recording Latest() const {
    const std::scoped_lock lock(mutex_);
    return latest_;
  }

  // For an interprocess event, which has no Latest: work that waits for its latest recording.
  [[nodiscard]] std::function<void()> SharedWait() const {
    if (!shared_) return [] {};
    return [shared = shared_, number = shared_->latest()] { shared->Await(number); };
  }

  [[nodiscard]] const SharedEvent* shared() const { return shared_.get(); }
  [[nodiscard]] bool timed() const { return timed_; }

 private:
  const bool timed_;
  const std::shared_ptr<SharedEvent> shared_;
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
    const bool shared = (flags & cudaEventInterprocess) != 0;
    *event = reinterpret_cast<cudaEvent_t>(
        new Event((flags & cudaEventDisableTiming) == 0,
                  shared ? SharedFile::Create(SharedEvent::kBytes) : nullptr));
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
    Enqueue(stream, event.SharedWait(), event.Latest().point);
  });
}

cudaError_t cudaEventQuery(cudaEvent_t handle) {
  return WithEvent(handle, [](Event& event) {
    const SharedEvent* shared = event.shared();
    if (shared != nullptr && !shared->IsComplete(shared->latest())) {
      return Fail(cudaErrorNotReady, "queued work has not finished");
    }
    return Query(event.Latest().point);
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t handle) {
  return WithEvent(handle, [](Event& event) {
    event.SharedWait()();
    return Wait(event.Latest().point);
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return Guarded([&] {
    if (milliseconds == nullptr) return InvalidValue("the pointer for the time is null");
    return WithEvent(start, [&](Event& from) {
      return WithEvent(end, [&](Event& to) { return ElapsedTime(from, to, *milliseconds); });
    });
  });
}

cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t* name, cudaEvent_t handle) {
  return WithEvent(handle, [&](Event& event) {
    if (event.shared() == nullptr) {
      return Fail(cudaErrorInvalidResourceHandle, "the event lacks cudaEventInterprocess");
    }
    return Answer<cudaError_t>(name, std::bit_cast<cudaIpcEventHandle_t>(event.shared()->name()));
  });
}

cudaError_t cudaIpcOpenEventHandle(cudaEvent_t* event, cudaIpcEventHandle_t name) {
  return Guarded([&] {
    if (event == nullptr) return InvalidValue("the pointer for the new event is null");
    std::shared_ptr<SharedFile> file;
    GPUWIRE_CPU_TRY(SharedFile::Open(std::bit_cast<SharedFile::Name>(name), file));
    *event = reinterpret_cast<cudaEvent_t>(new Event(false, std::move(file)));
    return cudaSuccess;
  });
}

}  // extern "C"

}  // namespace gpuwire::cpu
