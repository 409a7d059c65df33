// Runs an operation that has a bulk field: a copy between the client's memory and the device.

#include <optional>

#include "absl/strings/str_cat.h"
#include "proto/wire/c_function.h"
#include "proto/wire/protocol.h"
#include "proto/wire/rows.h"
#include "server/worker/invocation.h"

namespace gpuwire::worker {
namespace {

using absl::StrCat;

class Copy {
 public:
  Copy(Invocation& invocation, wire::Rows rows)
      : invocation_(invocation),
        backend_(invocation.session().backend),
        bulk_(*invocation.operation().bulk),
        field_(invocation.operation().fields[bulk_.field]),
        rows_(rows),
        device_(wire::FromSlot<char*>(invocation.value(bulk_.device).number)),
        asynchronous_(invocation.value(bulk_.asynchronous).number != 0 ||
                      invocation.envelope().mirror != 0),
        stream_(invocation.value(bulk_.asynchronous).number != 0
                    ? static_cast<cudaStream_t>(invocation.native(bulk_.stream))
                    : nullptr) {}

  Outcome Run() {
    const uint64_t size = rows_.packed_size();
    const Envelope& envelope = invocation_.envelope();
    Transfers& transfers = invocation_.session().transfers;
    const std::string_view inline_bytes = invocation_.value(bulk_.field).bytes;
    const auto upload = [&](uint64_t offset, std::string_view data) {
      return Upload(offset, data);
    };
    const auto download = [&](uint64_t offset, uint64_t length, char* data) {
      return Download(offset, length, data);
    };

    if (envelope.chunked && field_.role == wire::Role::kUpload) {
      transfers.Upload(envelope.sequence, size, envelope.eager_bytes, upload);
    } else if (envelope.chunked) {
      transfers.Download(envelope.sequence, size, download);
    } else if (field_.role == wire::Role::kUpload) {
      if (inline_bytes.size() != size) {
        return Refuse(
            StrCat(field_.name, " has ", inline_bytes.size(), " bytes instead of ", size));
      }
      upload(0, inline_bytes);
    } else if (size > wire::kMaxInlineCopy) {
      return Refuse(
          StrCat("a response holds ", wire::kMaxInlineCopy, " bytes at most, not ", size));
    } else if (size != 0) {
      download(0, size, wire::AppendSpace(invocation_.response(), field_.number, size));
    }
    const bool translate = status_ != cudaSuccess && bulk_.failed_status != 0;
    return invocation_.FromBackend(translate ? bulk_.failed_status : status_);
  }

  Outcome RunThroughMirror(const wire::Rows& host_rows) {
    return CopyThroughMirror(invocation_, host_rows, stream_, [&](char* host) {
      rows_.ForEachPiece(0, rows_.packed_size(), [&](wire::Rows::Piece piece) {
        field_.role == wire::Role::kUpload
            ? Move(device_, rows_.pitch(), host, host_rows.pitch(), piece, cudaMemcpyDefault)
            : Move(host, host_rows.pitch(), device_, rows_.pitch(), piece, cudaMemcpyDefault);
      });
      return status_;
    });
  }

 private:
  Outcome Refuse(std::string detail) const {
    return {invocation_.operation().BadRangeStatus(), std::move(detail)};
  }

  bool Upload(uint64_t offset, std::string_view data) {
    const auto enqueue = [&](const char* bytes) {
      rows_.ForEachPiece(offset, data.size(), [&](wire::Rows::Piece piece) {
        Move(device_ + piece.pitched, rows_.pitch(), bytes + piece.packed, piece.width, piece,
             cudaMemcpyHostToDevice);
      });
      return status_;
    };
    Staging& staging = invocation_.session().staging;
    status_ = asynchronous_ ? staging.Upload(data, stream_, enqueue)
                            : staging.UploadPageable(data, stream_, enqueue);
    return status_ == cudaSuccess;
  }

  // It waits for the stream first: see Staging::UploadPageable.
  bool Download(uint64_t offset, uint64_t size, char* data) {
    status_ = backend_.cudaStreamSynchronize(stream_);
    rows_.ForEachPiece(offset, size, [&](wire::Rows::Piece piece) {
      Move(data + piece.packed, piece.width, device_ + piece.pitched, rows_.pitch(), piece,
           cudaMemcpyDeviceToHost);
    });
    if (asynchronous_ && status_ == cudaSuccess) status_ = backend_.cudaStreamSynchronize(stream_);
    return status_ == cudaSuccess;
  }

  void Move(void* to, size_t to_pitch, const void* from, size_t from_pitch, wire::Rows::Piece piece,
            cudaMemcpyKind kind) {
    if (status_ != cudaSuccess) return;
    if (piece.height == 1) {
      status_ = asynchronous_ ? backend_.cudaMemcpyAsync(to, from, piece.width, kind, stream_)
                              : backend_.cudaMemcpy(to, from, piece.width, kind);
    } else if (asynchronous_) {
      status_ = backend_.cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, piece.width,
                                           piece.height, kind, stream_);
    } else {
      status_ =
          backend_.cudaMemcpy2D(to, to_pitch, from, from_pitch, piece.width, piece.height, kind);
    }
  }

  Invocation& invocation_;
  const Backend& backend_;
  const wire::BulkSpec& bulk_;
  const wire::FieldSpec& field_;
  const wire::Rows rows_;
  char* const device_;
  const bool asynchronous_;
  cudaStream_t stream_;
  cudaError_t status_ = cudaSuccess;
};

}  // namespace

Outcome RunCopy(Invocation& invocation) {
  const wire::BulkSpec& bulk = *invocation.operation().bulk;
  const std::optional<wire::Rows> rows = wire::Rows::OnDevice(bulk, invocation);
  const std::optional<wire::Rows> host_rows = wire::Rows::OnHost(bulk, invocation);
  if (!rows || !host_rows) {
    return {invocation.operation().BadRangeStatus(),
            "a size is negative or beyond any memory, or a leading dimension is too small"};
  }
  Copy copy(invocation, *rows);
  return invocation.envelope().mirror != 0 ? copy.RunThroughMirror(*host_rows) : copy.Run();
}

}  // namespace gpuwire::worker
