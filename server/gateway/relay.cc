#include "server/gateway/relay.h"

#include <atomic>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "grpc/grpc.h"

namespace gpuwire::gateway {
namespace {

void RelayToWorker(grpc::ServerContext& context, ServerStream& stream, WorkerProcess& worker,
                   const Route& route) {
  grpc::ByteBuffer buffer;
  std::vector<grpc::Slice> slices;
  std::vector<std::string_view> parts;
  while (stream.Read(&buffer) && buffer.Dump(&slices).ok()) {
    if (buffer.Length() > route.max_message_bytes) {
      worker.Stop(absl::InvalidArgumentError(
          absl::StrCat("protocol error: a message has ", buffer.Length(),
                       " bytes, and the limit is ", route.max_message_bytes)));
      return;
    }
    parts.clear();
    for (const grpc::Slice& slice : slices) {
      parts.emplace_back(reinterpret_cast<const char*>(slice.begin()), slice.size());
    }
    if (!route.to_worker.Write(parts, [&] { return context.IsCancelled(); })) return;
  }
}

void RelayFromWorker(grpc::ServerContext& context, ServerStream& stream, WorkerProcess& worker,
                     wire::Ring& ring, const std::atomic<bool>& client_done) {
  grpc::Slice slice;
  const auto allocate = [&](size_t size) {
    slice = grpc::Slice(size);
    return const_cast<char*>(reinterpret_cast<const char*>(slice.begin()));
  };
  while (ring.Read(allocate, [&] { return client_done.load(); })) {
    if (!stream.Write(grpc::ByteBuffer(&slice, 1))) {
      worker.Stop(absl::OkStatus());
      return;
    }
  }
  if (client_done) return;
  worker.Stop(absl::UnavailableError("the session's worker corrupted its shared memory"));
  const absl::Status reason = worker.Wait();
  // The handler cannot return a status while it is reading. This sends one, and ends the read.
  grpc_call_cancel_with_status(
      context.c_call(),
      reason.ok() ? GRPC_STATUS_UNAVAILABLE : static_cast<grpc_status_code>(reason.raw_code()),
      reason.ok() ? "the session has ended" : std::string(reason.message()).c_str(), nullptr);
}

}  // namespace

void Relay(grpc::ServerContext& context, ServerStream& stream, WorkerProcess& worker, Route route) {
  std::atomic<bool> client_done = false;
  const std::jthread back(
      [&] { RelayFromWorker(context, stream, worker, route.from_worker, client_done); });
  RelayToWorker(context, stream, worker, route);
  client_done = true;
  if (route.ends_session || context.IsCancelled()) worker.Stop(absl::OkStatus());
}

}  // namespace gpuwire::gateway
