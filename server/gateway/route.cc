#include "server/gateway/route.h"

#include <algorithm>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "proto/wire/grpc_bytes.h"
#include "proto/wire/poll.h"

namespace gpuwire::gateway {
namespace {

using wire::ChunkSlots;
using Parts = absl::InlinedVector<std::string_view, 4>;

// RunRequest.awaited, as it stands at the end of a request.
constexpr std::string_view kAwaited = "\x80\x01\x01";

// Nothing if the message is small, or no slot is free.
std::optional<ChunkSlots::Note> PutInSlot(ChunkSlots slots, const Parts& parts, size_t size) {
  const std::optional<uint32_t> slot = size > wire::kChunkStep ? slots.Take() : std::nullopt;
  if (!slot) return std::nullopt;
  // A whole chunk's data comes out aligned.
  const ChunkSlots::Note note = {.slot = *slot,
                                 .offset = static_cast<uint32_t>(ChunkSlots::kSlotBytes - size),
                                 .size = static_cast<uint32_t>(size)};
  char* next = slots.At(*slot) + note.offset;
  for (const std::string_view part : parts) next = std::ranges::copy(part, next).out;
  return note;
}

grpc::Slice SliceOfSlot(std::shared_ptr<Session> session, const ChunkSlots::Note& note) {
  struct Hold {
    std::shared_ptr<Session> session;
    uint32_t slot;
  };
  const std::string_view bytes = session->worker->lanes().slots().MessageOf(note);
  const auto release = [](void* data) {
    const std::unique_ptr<Hold> hold(static_cast<Hold*>(data));
    hold->session->worker->lanes().slots().GiveBack(hold->slot);
  };
  return {const_cast<char*>(bytes.data()), bytes.size(), release,
          new Hold{std::move(session), note.slot}};
}

}  // namespace

bool Route::Send(const std::vector<grpc::Slice>& message, wire::Ring::GiveUp give_up) {
  Parts parts;
  size_t size = 0;
  for (const grpc::Slice& slice : message) size += parts.emplace_back(wire::View(slice)).size();
  const size_t most = kind_ == Kind::kCalls ? wire::kMaxMessageBytes : wire::kChunkBytes + 64;
  if (size > most) {
    worker().Stop(absl::InvalidArgumentError(
        absl::StrCat("protocol error: a message has ", size, " bytes, and the limit is ", most)));
    return false;
  }
  wire::Lanes& lanes = worker().lanes();
  if (kind_ == Kind::kChunks) {
    const std::optional<ChunkSlots::Note> note = PutInSlot(lanes.slots(), parts, size);
    return note ? lanes.uploads.Write(note->bytes(), give_up) : lanes.uploads.Write(parts, give_up);
  }
  const bool awaited = !parts.empty() && parts.back().ends_with(kAwaited);
  const bool was_expecting = expectation_.holds();
  if (awaited || replies_owed_ == 0) Expect(awaited ? 1 : 0);
  const bool written = lanes.calls.Write(parts, give_up);
  if (awaited && !was_expecting) lanes.replies.Rouse();
  return written;
}

std::optional<grpc::Slice> Route::Receive(wire::Ring::GiveUp give_up) {
  wire::Lanes& lanes = worker().lanes();
  wire::Ring& ring = kind_ == Kind::kCalls ? lanes.replies : lanes.downloads;
  grpc::Slice slice;
  const auto allocate = [&](size_t size) {
    slice = grpc::Slice(size);
    return const_cast<char*>(wire::View(slice).data());
  };
  // The ring asks this before each sleep, so a sleeper that is roused polls again.
  const auto poll_or_give_up = [&] {
    if (kind_ == Kind::kCalls) {
      wire::PollBriefly([&] { return ring.HasMessage() || !expectation_.holds(); },
                        wire::kReplyPoll);
    }
    return give_up();
  };
  if (kind_ == Kind::kCalls) poll_or_give_up();
  if (!ring.Read(allocate, poll_or_give_up)) return std::nullopt;
  if (kind_ == Kind::kCalls) {
    Expect(-1);
  } else if (const auto note = ChunkSlots::ReadNote(wire::View(slice))) {
    return SliceOfSlot(session_, *note);
  }
  return slice;
}

void Route::Expect(int more_replies) {
  const int owed = std::max(0, replies_owed_ + more_replies);
  replies_owed_ = owed;
  const std::chrono::microseconds time = owed == 0 ? wire::kShortPoll : wire::kReplyPoll;
  expectation_.For(time);
  // The threads that wait for new RPCs read every connection too, and hand on what they find.
  wire::CommonExpectation().For(time);
}

}  // namespace gpuwire::gateway
