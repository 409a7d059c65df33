#include "server/gateway/relay.h"

#include <algorithm>
#include <atomic>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "grpc/grpc.h"
#include "proto/wire/grpc_bytes.h"

namespace gpuwire::gateway {
namespace {

using wire::ChunkSlots;

// Nothing if the message is small, or no slot is free.
std::optional<ChunkSlots::Note> PutInSlot(ChunkSlots slots,
                                          const std::vector<std::string_view>& parts, size_t size) {
  const std::optional<uint32_t> slot = size > wire::kInlineBytes ? slots.Take() : std::nullopt;
  if (!slot) return std::nullopt;
  // A whole chunk's data comes out aligned.
  const ChunkSlots::Note note = {.slot = *slot,
                                 .offset = static_cast<uint32_t>(ChunkSlots::kSlotBytes - size),
                                 .size = static_cast<uint32_t>(size)};
  char* next = slots.At(*slot) + note.offset;
  for (const std::string_view part : parts) next = std::ranges::copy(part, next).out;
  return note;
}

bool SendFromSlot(ServerStream& stream, ChunkSlots slots, const ChunkSlots::Note& note) {
  const bool written =
      wire::WriteInPlace({}, slots.MessageOf(note),
                         [&](const grpc::ByteBuffer& buffer) { return stream.Write(buffer); });
  slots.GiveBack(note.slot);
  return written;
}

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
    const std::optional<ChunkSlots::Note> note =
        route.uses_slots ? PutInSlot(worker.lanes().slots(), parts, buffer.Length()) : std::nullopt;
    if (note) parts = {note->bytes()};
    if (!route.to_worker.Write(parts, [&] { return context.IsCancelled(); })) return;
  }
}

void RelayFromWorker(grpc::ServerContext& context, ServerStream& stream, WorkerProcess& worker,
                     const Route& route, const std::atomic<bool>& client_done) {
  grpc::Slice slice;
  const auto allocate = [&](size_t size) {
    slice = grpc::Slice(size);
    return const_cast<char*>(reinterpret_cast<const char*>(slice.begin()));
  };
  while (route.from_worker.Read(allocate, [&] { return client_done.load(); })) {
    const std::optional<ChunkSlots::Note> note =
        route.uses_slots
            ? ChunkSlots::ReadNote({reinterpret_cast<const char*>(slice.begin()), slice.size()})
            : std::nullopt;
    if (!(note ? SendFromSlot(stream, worker.lanes().slots(), *note)
               : stream.Write(grpc::ByteBuffer(&slice, 1)))) {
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
  const std::jthread back([&] { RelayFromWorker(context, stream, worker, route, client_done); });
  RelayToWorker(context, stream, worker, route);
  client_done = true;
  if (route.ends_session || context.IsCancelled()) worker.Stop(absl::OkStatus());
}

}  // namespace gpuwire::gateway
