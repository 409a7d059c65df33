#include "server/worker/capture.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "proto/wire/c_function.h"
#include "server/worker/driver_graph.h"
#include "server/worker/pools.h"

namespace gpuwire::worker {
namespace {

struct Capture {
  std::weak_ptr<Object> stream;
  std::thread::id owner;  // Set instead for a per-thread stream.
};

struct Captures {
  void Update() {
    if (open.empty() == AnyCapture()) ++changes;
    if (open.empty()) used = nullptr;
  }

  std::atomic<uint64_t> changes = 0;
  std::mutex mutex;  // Guards the rest.
  std::vector<Capture> open;
  std::shared_ptr<GraphNeeds> used;  // By any call since the first of them began.
};

Captures& State() {
  static auto& state = *new Captures;
  return state;
}

// A per-thread stream ends with its thread.
struct ThreadEnd {
  ThreadEnd() = default;
  ThreadEnd(const ThreadEnd&) = delete;
  ThreadEnd& operator=(const ThreadEnd&) = delete;
  ~ThreadEnd() {
    const std::scoped_lock lock(State().mutex);
    std::erase_if(State().open,
                  [](const Capture& one) { return one.owner == std::this_thread::get_id(); });
    State().Update();
  }
};

// False only if the stream surely takes no part in a capture, nor would wait for one.
bool IsInvolved(const Backend& backend, cudaStream_t stream) {
  auto status = CU_STREAM_CAPTURE_STATUS_NONE;
  return Graphs(backend).cuStreamIsCapturing(stream, &status) != CUDA_SUCCESS ||
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

bool HasEnded(const SessionState& session, const Capture& capture) {
  if (capture.owner != std::thread::id()) {
    return capture.owner == std::this_thread::get_id() &&
           !IsInvolved(session.backend, cudaStreamPerThread);
  }
  const std::shared_ptr<Object> object = capture.stream.lock();
  if (object == nullptr) return true;
  auto* const stream = static_cast<CUstream>(object->native);
  // The program has destroyed it, but a library's handle keeps it alive.
  if (CUgraph graph = nullptr;
      session.objects.Find(object->id) != object &&
      Graphs(session.backend).cuStreamEndCapture(stream, &graph) == CUDA_SUCCESS) {
    Graphs(session.backend).cuGraphDestroy(graph);
  }
  return !IsInvolved(session.backend, stream);
}

CUstream StreamOf(const Invocation& invocation) { return Native<CUstream>(invocation, "h_stream"); }

}  // namespace

uint64_t CaptureChanges() { return State().changes; }

bool SetsCaptureState(const wire::OperationSpec& operation) {
  const auto named = [](std::string_view name) {
    return &*std::ranges::find(wire::Operations(), name, &wire::OperationSpec::name);
  };
  static const auto* const kBegin = named("StreamBeginCapture");
  static const auto* const kExchange = named("ExchangeCaptureMode");
  return &operation == kBegin || &operation == kExchange;
}

void NoteCallInCapture(Invocation& invocation) {
  Captures& state = State();
  const std::scoped_lock lock(state.mutex);
  if (state.used != nullptr) state.used->KeepObjectsOf(invocation);
  // An event of a capture is refused where others of its shape are not, afterwards too.
  for (int i = 0; i < static_cast<int>(invocation.operation().request_fields); ++i) {
    const std::shared_ptr<Object>& object = invocation.object(i);
    if (object != nullptr && IsKind(object->kind, "event")) {
      invocation.effects().dropped_handles.push_back(object->id);
    }
  }
  std::erase_if(state.open,
                [&](const Capture& one) { return HasEnded(invocation.session(), one); });
  state.Update();
}

bool IsCaptured(const Backend& backend, cudaStream_t stream) {
  auto status = CU_STREAM_CAPTURE_STATUS_NONE;
  return AnyCapture() && Graphs(backend).cuStreamIsCapturing(stream, &status) == CUDA_SUCCESS &&
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

void RelaxedCapture::Exchange() {
  if (const auto exchange = Graphs(backend_).cuThreadExchangeStreamCaptureMode) exchange(&mode_);
}

// It counts as open beforehand, so that no other thread takes a step that would break it.
Outcome HandleStreamBeginCapture(Invocation& invocation) {
  Captures& state = State();
  const std::scoped_lock lock(state.mutex);
  if (!AnyCapture()) ++state.changes;
  Outcome outcome = RunFunction(invocation);
  if (!outcome.ok()) return outcome;
  if (state.used == nullptr) state.used = GraphNeeds::Make();
  if (const std::shared_ptr<Object>& stream = ObjectOf(invocation, "h_stream")) {
    state.open.push_back({stream, {}});
  } else {
    thread_local const ThreadEnd kEnd;
    state.open.push_back({{}, std::this_thread::get_id()});
  }
  return outcome;
}

Outcome HandleStreamEndCapture(Invocation& invocation) {
  const GraphApi& api = Graphs(invocation.session().backend);
  const std::shared_ptr<GraphNeeds> needs = GraphNeeds::Make();
  if (const std::scoped_lock lock(State().mutex); State().used != nullptr) {
    needs->Include(*State().used);
  }
  CUgraph graph = nullptr;
  Outcome outcome = invocation.FromBackend(api.cuStreamEndCapture(StreamOf(invocation), &graph));
  if (!outcome.ok()) return outcome;
  const RelaxedCapture relaxed(invocation.session().backend);
  pools::Settle(invocation.session());  // What the capture has freed must not count twice.
  outcome = needs->TakeOnCaptured(invocation, graph);
  if (outcome.ok()) return Adopt(invocation, graph, needs);
  api.cuGraphDestroy(graph);
  return outcome;
}

Outcome HandleStreamGetCaptureInfo(Invocation& invocation) {
  const auto get = Graphs(invocation.session().backend).cuStreamGetCaptureInfo;
  if (get == nullptr) return Lacking(invocation);
  auto capture = CU_STREAM_CAPTURE_STATUS_NONE;
  cuuint64_t id = 0;
  const CUgraphNode* dependencies = nullptr;
  const CUgraphEdgeData* data = nullptr;
  size_t count = 0;
  const CUresult status =
      get(StreamOf(invocation), &capture, &id, nullptr, &dependencies, &data, &count);
  invocation.Answer("capture_status", capture);
  invocation.Answer("id", id);
  invocation.Answer("num_dependencies", count);
  return invocation.FromBackend(status);
}

Outcome HandleExchangeCaptureMode(Invocation& invocation) {
  const auto exchange = Graphs(invocation.session().backend).cuThreadExchangeStreamCaptureMode;
  if (exchange == nullptr) return Lacking(invocation);
  auto mode = Integer<CUstreamCaptureMode>(invocation, "mode");
  const CUresult status = exchange(&mode);
  invocation.Answer("previous", wire::ToSlot(mode));
  return invocation.FromBackend(status);
}

Outcome HandleCaptureHostFunction(Invocation& invocation) {
  const Backend& backend = invocation.session().backend;
  if (!IsCaptured(backend, StreamOf(invocation))) {
    return {CUDA_ERROR_ILLEGAL_STATE, "the stream is not being captured"};
  }
  CUDA_HOST_NODE_PARAMS host = {};
  if (Outcome outcome = ReadHostNode(invocation, host); !outcome.ok()) return outcome;
  return invocation.FromBackend(
      Graphs(backend).cuLaunchHostFunc(StreamOf(invocation), host.fn, host.userData));
}

Outcome HandleSynchronizeBesideCapture(Invocation& invocation) {
  SessionState& session = invocation.session();
  const Backend& backend = session.backend;
  const RelaxedCapture relaxed(backend);
  if (invocation.number("all") == 0) {
    return invocation.FromBackend(backend.cudaStreamSynchronize(StreamOf(invocation)));
  }
  if (!AnyCapture()) return invocation.FromBackend(backend.cudaDeviceSynchronize());
  cudaError_t status = cudaSuccess;
  const auto wait = [&](cudaStream_t stream) {
    if (status == cudaSuccess && !IsInvolved(backend, stream)) {
      status = backend.cudaStreamSynchronize(stream);
    }
  };
  wait(nullptr);
  for (const auto& object : session.objects.CreatedOn(invocation.envelope().device)) {
    if (object->kind == wire::kStreamKind) wait(static_cast<cudaStream_t>(object->native));
  }
  // These may be in a stream that a capture has taken since.
  for (; status == cudaSuccess && session.downloads.pending(); session.downloads.SendComplete()) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  return invocation.FromBackend(status);
}

}  // namespace gpuwire::worker
