// Runs an operation that has a bulk field: a copy between the client's memory and the device.

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "proto/wire/c_function.h"
#include "proto/wire/poll.h"
#include "proto/wire/protocol.h"
#include "proto/wire/rows.h"
#include "server/worker/capture.h"
#include "server/worker/meter.h"
#include "server/worker/region.h"

namespace gpuwire::worker {
namespace {

using absl::StrCat;

class Copy {
 public:
  Copy(Invocation& invocation, const Region& device, wire::Box box)
      : invocation_(invocation),
        backend_(invocation.session().backend),
        bulk_(*invocation.operation().bulk),
        field_(invocation.operation().fields[bulk_.field]),
        device_(device),
        box_(box),
        asynchronous_(invocation.value(bulk_.asynchronous).number != 0),
        stream_(asynchronous_ ? static_cast<cudaStream_t>(invocation.native(bulk_.stream))
                              : nullptr) {}

  Outcome Run() {
    const uint64_t size = box_.width * box_.height * box_.depth;
    const Envelope& envelope = invocation_.envelope();
    Transfers& transfers = invocation_.session().transfers;
    const std::string_view inline_bytes = invocation_.value(bulk_.field).bytes;
    const bool shared_is_pinned = envelope.chunked && invocation_.session().staging.UseShared();
    const auto upload = [&](uint64_t offset, std::string_view data, bool in_slot) {
      return Upload(offset, data, in_slot && shared_is_pinned);
    };
    const auto download = [&](uint64_t offset, uint64_t length, char* slot, Transfers::Sink sink) {
      return Download(offset, length, shared_is_pinned ? slot : nullptr, sink);
    };
    if (envelope.chunked && envelope.window != 0) {
      RunThroughWindow(invocation_.session().same_host->lanes().window(envelope.window), size,
                       shared_is_pinned);
    } else if (envelope.chunked && field_.role == wire::Role::kUpload) {
      transfers.Upload(envelope.sequence, size, envelope.eager_bytes, upload);
    } else if (envelope.chunked) {
      transfers.Download(envelope.sequence, size, download);
    } else if (field_.role == wire::Role::kUpload) {
      if (inline_bytes.size() != size) {
        return Refuse(
            StrCat(field_.name, " has ", inline_bytes.size(), " bytes instead of ", size));
      }
      upload(0, inline_bytes, false);
    } else if (size > wire::kMaxInlineCopy) {
      return Refuse(
          StrCat("a response holds ", wire::kMaxInlineCopy, " bytes at most, not ", size));
    } else if (size != 0) {
      download(0, size, nullptr, [&](std::string_view bytes) {
        wire::AppendBytes(invocation_.response(), field_.number, bytes);
      });
    }
    const bool translate = status_ != cudaSuccess && bulk_.failed_status != 0;
    return invocation_.FromBackend(translate ? bulk_.failed_status : status_);
  }

  Outcome RunThroughMirror(const wire::Rows& host_rows) {
    return CopyThroughMirror(invocation_, host_rows, stream_, [&](char* host) {
      const Region mirror = {host, wire::EvaluateSize(bulk_.host_pitch, invocation_),
                             wire::EvaluateSize(bulk_.host_rows, invocation_)};
      if (!box_.empty()) Move({backend_, cudaMemcpyDefault, true, stream_}, device_, mirror, box_);
      return status_;
    });
  }

 private:
  Outcome Refuse(std::string detail) const {
    return {invocation_.operation().BadRangeStatus(), std::move(detail)};
  }

  // Moves bytes of pinned memory, and waits for that.
  bool MoveNow(uint64_t offset, uint64_t size, const char* pinned) {
    MovePacked(offset, size, const_cast<char*>(pinned), /*queued=*/true);
    const cudaError_t finished = backend_.cudaStreamSynchronize(stream_);
    if (status_ == cudaSuccess) status_ = finished;
    return status_ == cudaSuccess;
  }

  bool Upload(uint64_t offset, std::string_view data, bool pinned) {
    // Waiting for a busy stream would hold up the calls behind an upload that has returned.
    if (pinned &&
        (!asynchronous_ || (!found_busy_ && backend_.cudaStreamQuery(stream_) == cudaSuccess))) {
      return MoveNow(offset, data.size(), data.data());
    }
    found_busy_ = true;
    const auto enqueue = [&](const char* bytes) {
      MovePacked(offset, data.size(), const_cast<char*>(bytes), asynchronous_);
      return status_;
    };
    Staging& staging = invocation_.session().staging;
    status_ = asynchronous_ ? staging.Upload(data, stream_, enqueue)
                            : staging.UploadPageable(data, stream_, enqueue);
    return status_ == cudaSuccess;
  }

  bool Download(uint64_t offset, uint64_t size, char* pinned, Transfers::Sink sink) {
    if (pinned != nullptr) {
      if (MoveNow(offset, size, pinned)) sink({pinned, size});
      return status_ == cudaSuccess;
    }
    const auto enqueue = [&](char* room) {
      MovePacked(offset, size, room, /*queued=*/true);
      return status_;
    };
    status_ = invocation_.session().staging.Download(size, stream_, enqueue, sink);
    return status_ == cudaSuccess;
  }

  // Each step takes the neighbouring slots that are ready, so the steps grow if the client is
  // ahead.
  void RunThroughWindow(wire::Window window, uint64_t size, bool pinned) {
    using wire::Window;
    const bool produces = field_.role != wire::Role::kUpload;
    // An asynchronous upload may have to be set aside, a chunk at a time.
    const uint64_t most =
        !produces && asynchronous_ ? wire::kChunkBytes / Window::kPieceBytes : Window::kSlots / 4;
    const uint64_t pieces = Window::PiecesOf(size);
    for (uint64_t first = 0, end = 0; first < pieces && status_ == cudaSuccess; first = end) {
      wire::PollUntil([&] { return window.IsReady(first, produces); });
      for (++end; end < pieces && end % most != 0 && window.IsReady(end, produces);) ++end;
      const uint64_t offset = first * Window::kPieceBytes;
      const uint64_t length = std::min(size, end * Window::kPieceBytes) - offset;
      produces ? MoveNow(offset, length, window.SlotOf(first))
               : Upload(offset, {window.SlotOf(first), length}, pinned);
      for (uint64_t piece = first; piece < end && status_ == cudaSuccess; ++piece) {
        window.MarkDone(piece, produces);
      }
    }
  }

  void MovePacked(uint64_t offset, uint64_t size, char* packed, bool queued) {
    const cudaMemcpyKind kind =
        field_.role == wire::Role::kUpload ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
    box_.ForEachPiece(offset, size, [&](const wire::Box::Piece& piece) {
      Move({backend_, kind, queued, stream_}, device_.At(piece),
           {packed + piece.packed, piece.box.width, piece.box.height}, piece.box);
    });
  }

  void Move(const Mover& mover, const Region& device, const Region& host, const wire::Box& box) {
    if (status_ != cudaSuccess) return;
    status_ = field_.role == wire::Role::kUpload ? mover.Move(device, host, box)
                                                 : mover.Move(host, device, box);
  }

  Invocation& invocation_;
  const Backend& backend_;
  const wire::BulkSpec& bulk_;
  const wire::FieldSpec& field_;
  const Region device_;
  const wire::Box box_;
  const bool asynchronous_;
  cudaStream_t stream_;
  bool found_busy_ = false;
  cudaError_t status_ = cudaSuccess;
};

}  // namespace

Outcome RunCopy(Invocation& invocation) {
  const wire::BulkSpec& bulk = *invocation.operation().bulk;
  const std::optional<wire::Rows> host_rows = wire::Rows::OnHost(bulk, invocation);
  if (!host_rows || !wire::Rows::OnDevice(bulk, invocation)) {
    return {
        invocation.operation().BadRangeStatus(),
        "a size is negative or beyond any memory, or a pitch or leading dimension is too small"};
  }
  wire::Box box = wire::Box::Of(bulk, invocation);
  Region device = {wire::FromSlot<char*>(invocation.value(bulk.device).number),
                   wire::EvaluateSize(bulk.device_pitch, invocation), box.height};
  if (bulk.region && !box.empty()) {
    const char* side = invocation.operation().fields[bulk.device].name;
    if (Outcome outcome = ReadRegion(invocation, side, box, device); !outcome.ok()) return outcome;
  }
  const Backend& backend = invocation.session().backend;
  const Envelope& envelope = invocation.envelope();
  if (auto* const stream = static_cast<cudaStream_t>(invocation.native(bulk.stream));
      invocation.value(bulk.asynchronous).number != 0 && !box.empty() &&
      (envelope.mirror == 0 || envelope.stop != 0) && IsCaptured(backend, stream)) {
    // This breaks the capture, so that no graph comes of it that lacks the copy.
    const cudaError_t status = backend.cudaStreamQuery(stream);
    return {bulk.failed_status != 0 ? bulk.failed_status : status,
            "a capture can take a copy of host memory only if that is pinned"};
  }
  const RelaxedCapture relaxed(backend);
  const bool mirrored = envelope.mirror != 0;
  // Without gaps on the device, each chunk is a single call.
  if (!mirrored && device.array == nullptr && device.pitch == box.width &&
      device.rows == box.height)
    box = {host_rows->packed_size()};
  Copy copy(invocation, device, box);
  Outcome outcome = mirrored ? copy.RunThroughMirror(*host_rows) : copy.Run();
  const bool upload = invocation.operation().fields[bulk.field].role == wire::Role::kUpload;
  if (outcome.ok()) meter::CountBytes(upload, host_rows->packed_size());
  return outcome;
}

}  // namespace gpuwire::worker
