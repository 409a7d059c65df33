#include "server/gateway/route.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "proto/wire/grpc_bytes.h"
#include "proto/wire/poll.h"
#include "proto/wire/spec.h"

namespace gpuwire::gateway {
namespace {

using wire::ChunkSlots;
using wire::Ring;
using Parts = std::span<const std::string_view>;

std::optional<grpc::Slice> ReadSlice(Ring& ring, Ring::GiveUp give_up, Ring::Expected expected) {
  grpc::Slice slice;
  const auto allocate = [&](size_t size) {
    slice = grpc::Slice(size);
    return const_cast<char*>(wire::View(slice).data());
  };
  if (!ring.Read(allocate, give_up, expected)) return std::nullopt;
  return slice;
}

// Its threads poll while a reply is due.
class CallRoute final : public Route {
 public:
  explicit CallRoute(std::shared_ptr<Session> session)
      : Route(std::move(session), wire::kMaxMessageBytes) {}

  bool IsVital() const override { return true; }

  std::optional<grpc::Slice> Receive(Ring::GiveUp give_up) override {
    std::optional<grpc::Slice> slice =
        ReadSlice(worker().lanes().replies, give_up, [&] { return expectation_.holds(); });
    if (slice) Expect(-1);
    return slice;
  }

 private:
  bool Forward(Parts parts, size_t /*size*/, Ring::GiveUp give_up) override {
    // RunRequest.awaited, as it stands at the end of a request.
    constexpr std::string_view kAwaited = "\x80\x01\x01";
    const bool awaited = !parts.empty() && parts.back().ends_with(kAwaited);
    const bool was_expecting = expectation_.holds();
    if (awaited || replies_owed_ == 0) Expect(awaited ? 1 : 0);
    const bool written =
        awaited ? WriteStamped(parts, give_up) : worker().lanes().calls.Write(parts, give_up);
    if (awaited && !was_expecting) worker().lanes().replies.Rouse();
    return written;
  }

  // Adds RunRequest.arrived_ns.
  bool WriteStamped(Parts parts, Ring::GiveUp give_up) {
    const int64_t now = std::chrono::steady_clock::now().time_since_epoch().count();
    char field[1 + sizeof now] = {(6 << 3) | wire::kFixed64};
    std::memcpy(&field[1], &now, sizeof now);
    absl::InlinedVector<std::string_view, 5> all(parts.begin(), parts.end());
    all.emplace_back(field, sizeof field);
    return worker().lanes().calls.Write(all, give_up);
  }

  void Expect(int more_replies) {
    const int owed = std::max(0, replies_owed_ + more_replies);
    replies_owed_ = owed;
    const std::chrono::microseconds time = owed == 0 ? wire::kShortPoll : wire::kReplyPoll;
    expectation_.For(time);
    // The threads that wait for new RPCs read every connection too, and hand on what they find.
    wire::CommonExpectation().For(time);
  }

  std::atomic<int> replies_owed_ = 0;  // An estimate that is never too high.
};

// Large messages go through the slots, and the rings carry notes in their place.
class ChunkRoute final : public Route {
 public:
  explicit ChunkRoute(std::shared_ptr<Session> session)
      : Route(std::move(session), wire::kChunkBytes + 64) {}

  bool IsVital() const override { return false; }

  std::optional<grpc::Slice> Receive(Ring::GiveUp give_up) override {
    std::optional<grpc::Slice> slice = ReadSlice(worker().lanes().downloads, give_up, {});
    const auto note = slice ? ChunkSlots::ReadNote(wire::View(*slice)) : std::nullopt;
    if (note) return SliceOfSlot(*note);
    return slice;
  }

 private:
  bool Forward(Parts parts, size_t size, Ring::GiveUp give_up) override {
    wire::Lanes& lanes = worker().lanes();
    const std::optional<uint32_t> slot =
        size > wire::kChunkStep ? lanes.slots().Take() : std::nullopt;
    if (!slot) return lanes.uploads.Write(parts, give_up);
    // A whole chunk's data comes out aligned.
    const ChunkSlots::Note note = {.slot = *slot,
                                   .offset = static_cast<uint32_t>(ChunkSlots::kSlotBytes - size),
                                   .size = static_cast<uint32_t>(size)};
    char* next = lanes.slots().At(*slot) + note.offset;
    for (const std::string_view part : parts) next = std::ranges::copy(part, next).out;
    if (lanes.uploads.Write(note.bytes(), give_up)) return true;
    lanes.slots().GiveBack(*slot);
    return false;
  }

  grpc::Slice SliceOfSlot(const ChunkSlots::Note& note) const {
    struct Hold {
      std::shared_ptr<Session> session;
      uint32_t slot;
    };
    const std::string_view bytes = worker().lanes().slots().MessageOf(note);
    const auto release = [](void* data) {
      const std::unique_ptr<Hold> hold(static_cast<Hold*>(data));
      hold->session->worker->lanes().slots().GiveBack(hold->slot);
    };
    return {const_cast<char*>(bytes.data()), bytes.size(), release, new Hold{session_, note.slot}};
  }
};

}  // namespace

std::unique_ptr<Route> Route::ForCalls(std::shared_ptr<Session> session) {
  return std::make_unique<CallRoute>(std::move(session));
}

std::unique_ptr<Route> Route::ForChunks(std::shared_ptr<Session> session) {
  return std::make_unique<ChunkRoute>(std::move(session));
}

bool Route::Send(const std::vector<grpc::Slice>& message, Ring::GiveUp give_up) {
  absl::InlinedVector<std::string_view, 4> parts;
  size_t size = 0;
  for (const grpc::Slice& slice : message) size += parts.emplace_back(wire::View(slice)).size();
  if (size <= largest_message_) return Forward(parts, size, give_up);
  worker().Stop(absl::InvalidArgumentError(absl::StrCat(
      "protocol error: a message has ", size, " bytes, and the limit is ", largest_message_)));
  return false;
}

}  // namespace gpuwire::gateway
