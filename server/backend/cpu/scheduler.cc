#include "server/backend/cpu/scheduler.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "server/backend/cpu/failure.h"

namespace gpuwire::cpu {

// All but `id` is guarded by the device's mutex.
struct Stream {
  struct Entry {
    std::function<void()> work;
    std::vector<Marker> after;
  };

  static inline std::atomic<uint64_t> last_id = 0;

  const uint64_t id = ++last_id;
  StreamOptions options;
  std::deque<Entry> queue;
  uint64_t issued = 0;
  uint64_t finished = 0;
  uint64_t awaited = UINT64_MAX;  // The nearest position that a sleeper on `progress` needs.
  bool has_thread = false;
  std::condition_variable work_arrived;
  std::condition_variable progress;
};

namespace {

using Lock = std::unique_lock<std::mutex>;

// How long an idle stream's thread sleeps in wait for more work before it ends.
constexpr std::chrono::milliseconds kThreadLinger{250};

struct Device {
  std::mutex mutex;
  const StreamRef legacy = std::make_shared<Stream>();
  std::unordered_map<cudaStream_t, StreamRef> handles;
  std::unordered_set<StreamRef> active;  // Includes every stream with unfinished work.
  std::optional<Fault> fault;            // The first.
};

// Never destroyed: streams may still be running when the process exits.
Device& TheDevice() {
  static auto* const device = new Device;
  return *device;
}

bool Reached(const Marker& marker) { return marker.stream->finished >= marker.position; }

void Await(const Marker& marker, Lock& lock) {
  while (!Reached(marker)) {
    marker.stream->awaited = std::min(marker.stream->awaited, marker.position);
    marker.stream->progress.wait(lock);
  }
}

void AddIfPending(const StreamRef& stream, std::vector<Marker>& markers) {
  if (stream->finished < stream->issued) markers.push_back({stream, stream->issued});
}

bool IsBlocking(const Stream& stream) {
  return (stream.options.flags & cudaStreamNonBlocking) == 0;
}

// The legacy stream, and every stream that it waits for.
void AddBlockingStreams(std::vector<Marker>& markers) {
  for (const StreamRef& stream : TheDevice().active) {
    if (IsBlocking(*stream)) AddIfPending(stream, markers);
  }
}

// Also destroys the work, so that what it holds is not freed under the lock.
std::optional<Fault> RunWithoutThrowing(std::function<void()>& work) {
  try {
    std::exchange(work, nullptr)();
    return std::nullopt;
  } catch (const Fault& fault) {
    return fault;
  } catch (const std::exception&) {
    return Fault(cudaErrorLaunchFailure, "queued work ran out of host memory");
  }
}

void Drain(const StreamRef& stream) {
  Device& device = TheDevice();
  Lock lock(device.mutex);
  const auto has_work = [&] { return !stream->queue.empty(); };
  while (stream->work_arrived.wait_for(lock, kThreadLinger, has_work)) {
    Stream::Entry entry = std::move(stream->queue.front());
    stream->queue.pop_front();
    for (const Marker& marker : entry.after) Await(marker, lock);
    lock.unlock();
    const std::optional<Fault> fault = RunWithoutThrowing(entry.work);
    lock.lock();
    if (!device.fault) device.fault = fault;
    if (++stream->finished >= stream->awaited) {
      stream->awaited = UINT64_MAX;
      stream->progress.notify_all();
    }
  }
  stream->has_thread = false;
  device.active.erase(stream);
}

cudaError_t Health() {
  const std::optional<Fault>& fault = TheDevice().fault;
  return fault ? Fail(fault->status, fault->reason) : cudaSuccess;
}

}  // namespace

cudaStream_t CreateStream(StreamOptions options) {
  auto stream = std::make_shared<Stream>();
  stream->options = options;
  auto* const handle = reinterpret_cast<cudaStream_t>(stream.get());
  const Lock lock(TheDevice().mutex);
  TheDevice().handles.emplace(handle, std::move(stream));
  return handle;
}

bool DestroyStream(cudaStream_t handle) {
  const Lock lock(TheDevice().mutex);
  return TheDevice().handles.erase(handle) != 0;
}

void DestroyAllStreams() {
  const Lock lock(TheDevice().mutex);
  TheDevice().handles.clear();
  TheDevice().legacy->options = {};
}

StreamRef FindStream(cudaStream_t handle) {
  Device& device = TheDevice();
  if (handle == nullptr || handle == cudaStreamLegacy) return device.legacy;
  if (handle == cudaStreamPerThread) {
    thread_local const StreamRef own = std::make_shared<Stream>();
    return own;
  }
  const Lock lock(device.mutex);
  const auto found = device.handles.find(handle);
  return found == device.handles.end() ? nullptr : found->second;
}

StreamOptions OptionsOf(const Stream& stream) {
  const Lock lock(TheDevice().mutex);
  return stream.options;
}

void SetOptions(Stream& stream, StreamOptions options) {
  const Lock lock(TheDevice().mutex);
  stream.options = options;
}

uint64_t IdOf(const Stream& stream) { return stream.id; }

Marker Enqueue(const StreamRef& stream, std::function<void()> work, std::vector<Marker> after) {
  Device& device = TheDevice();
  Lock lock(device.mutex);
  while (stream->issued - stream->finished >= kMaxPendingEntries) {
    Await({stream, stream->finished + 1}, lock);
  }
  if (stream == device.legacy) {
    AddBlockingStreams(after);
  } else if (IsBlocking(*stream)) {
    AddIfPending(device.legacy, after);
  }
  if (!stream->has_thread) {
    device.active.insert(stream);
    std::thread(Drain, stream).detach();
    stream->has_thread = true;
  }
  stream->queue.push_back({std::move(work), std::move(after)});
  const uint64_t position = ++stream->issued;
  lock.unlock();
  stream->work_arrived.notify_one();
  return {stream, position};
}

std::vector<Marker> PendingIn(const StreamRef& stream) {
  std::vector<Marker> markers;
  const Lock lock(TheDevice().mutex);
  if (stream == TheDevice().legacy) {
    AddBlockingStreams(markers);
  } else {
    AddIfPending(stream, markers);
  }
  return markers;
}

std::vector<Marker> PendingInDevice() {
  std::vector<Marker> markers;
  const Lock lock(TheDevice().mutex);
  for (const StreamRef& stream : TheDevice().active) AddIfPending(stream, markers);
  return markers;
}

cudaError_t Query(const std::vector<Marker>& markers) {
  const Lock lock(TheDevice().mutex);
  GPUWIRE_CPU_TRY(Health());
  if (std::ranges::all_of(markers, Reached)) return cudaSuccess;
  return Fail(cudaErrorNotReady, "queued work has not finished");
}

cudaError_t Wait(const std::vector<Marker>& markers) {
  Lock lock(TheDevice().mutex);
  for (const Marker& marker : markers) Await(marker, lock);
  return Health();
}

}  // namespace gpuwire::cpu
