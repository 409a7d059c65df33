#include "server/worker/transfers.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <optional>
#include <utility>

#include "gpuwire/v1/session.pb.h"
#include "proto/wire/codec.h"
#include "proto/wire/poll.h"
#include "proto/wire/protocol.h"
#include "server/worker/lifeline.h"

namespace gpuwire::worker {
namespace {

using wire::kChunkBytes;

constexpr uint64_t kWindowBytes = wire::kChunkWindow * kChunkBytes;

}  // namespace

void Transfers::Listen(absl::FunctionRef<void(std::string_view)> other) {
  while (true) {
    Message message = {.bytes = std::make_unique<std::string>()};
    if (!lanes_.uploads.Read(*message.bytes)) ProtocolError("the ring of chunks is corrupt");
    std::string_view whole = *message.bytes;
    if (const auto note = wire::ChunkSlots::ReadNote(whole); note && slots_) {
      whole = slots_->MessageOf(*note);
      message.slot = Hold(note->slot);
    }
    const std::optional<wire::Chunk> chunk = wire::DecodeChunk(whole);
    if (!chunk) ProtocolError("a TransferRequest is malformed");
    if (chunk->call == 0) {
      other(whole);
    } else if (whole.size() > chunk->data.size() + 64) {
      ProtocolError("a TransferRequest has extra fields");
    } else {
      message.data = chunk->data;
      Accept(std::move(message), *chunk);
    }
  }
}

std::shared_ptr<void> Transfers::Hold(uint32_t slot) const {
  return {slots_->At(slot), [slots = *slots_, slot](void* /*memory*/) { slots.GiveBack(slot); }};
}

void Transfers::Accept(Message message, const wire::Chunk& chunk) {
  const std::scoped_lock lock(mutex_);
  const bool early = chunk.call > last_opened_;
  if (early ? chunk.data.empty() : !copies_.contains(chunk.call)) return;
  Copy& copy = copies_[chunk.call];
  if (chunk.data.empty()) {
    copy.position = std::max(copy.position, chunk.offset);
  } else if (chunk.offset >= copy.position && !copy.chunks.contains(chunk.offset)) {
    if (chunk.offset % wire::kChunkStep != 0) ProtocolError("a chunk starts off a chunk boundary");
    const auto after = copy.chunks.upper_bound(chunk.offset);
    const auto reaches = [](const auto& held) { return held.first + held.second.data.size(); };
    if ((after != copy.chunks.end() && after->first - chunk.offset < chunk.data.size()) ||
        (after != copy.chunks.begin() && reaches(*std::prev(after)) > chunk.offset)) {
      ProtocolError("two chunks overlap");
    }
    if (early) {
      const uint64_t cost = std::max<uint64_t>(chunk.data.size(), 64);
      copy.early_bytes += cost;
      early_bytes_ += cost;
    }
    if (early_bytes_ > wire::kEagerBytes + kChunkBytes ||
        chunk.offset >= std::max(wire::kEagerBytes, copy.position + kWindowBytes)) {
      ProtocolError("a chunk was sent without credit");
    }
    copy.chunks[chunk.offset] = std::move(message);
  }
  ++arrivals_;
  arrived_.notify_all();
}

void Transfers::Open(uint64_t call) {
  const std::scoped_lock lock(mutex_);
  last_opened_ = call;
  early_bytes_ -= copies_[call].early_bytes;
}

void Transfers::Close(uint64_t call) {
  const std::scoped_lock lock(mutex_);
  copies_.erase(call);
}

void Transfers::Upload(uint64_t call, uint64_t size, uint64_t eager_bytes, Consumer consume) {
  uint64_t limit = eager_bytes;
  for (uint64_t offset = 0, length = 0; offset < size; offset += length) {
    if (limit < size && limit <= offset + (kWindowBytes * 3 / 4)) {
      limit = offset + kWindowBytes;
      Grant(call, offset, limit);
    }
    std::unique_lock lock(mutex_);
    Copy& copy = copies_[call];
    Await(lock, [&] { return copy.chunks.contains(offset); });
    const Message message = std::move(copy.chunks.extract(offset).mapped());
    length = message.data.size();
    copy.position = offset + length;
    lock.unlock();
    if (length > std::min(kChunkBytes, size - offset) ||
        (length < size - offset && length % wire::kChunkStep != 0)) {
      ProtocolError("a chunk has the wrong size");
    }
    if (!consume(offset, message.data, message.slot != nullptr)) return;
  }
}

void Transfers::Download(uint64_t call, uint64_t size, Producer produce) {
  for (uint64_t offset = 0; offset < size; offset += kChunkBytes) {
    {
      std::unique_lock lock(mutex_);
      const Copy& copy = copies_[call];
      Await(lock, [&] { return offset - std::min(offset, copy.position) < kWindowBytes; });
    }
    const std::optional<uint32_t> slot = slots_ ? slots_->Take() : std::nullopt;
    char* const room = slot ? slots_->At(*slot) + wire::ChunkSlots::kHeaderRoom : nullptr;
    bool noted = false;
    const auto send = [&](std::string_view bytes) {
      const std::string header = wire::EncodeChunkHeader(call, offset, bytes.size());
      noted = bytes.data() == room;
      if (noted) header.copy(room - header.size(), header.size());
      const wire::ChunkSlots::Note note = {
          .slot = slot.value_or(0),
          .offset = static_cast<uint32_t>(wire::ChunkSlots::kHeaderRoom - header.size()),
          .size = static_cast<uint32_t>(header.size() + bytes.size())};
      const std::string_view parts[] = {header, bytes};
      if (!(noted ? lanes_.downloads.Write(note.bytes()) : lanes_.downloads.Write(parts))) {
        ProtocolError("the ring of chunks is corrupt");
      }
    };
    const bool produced = produce(offset, std::min(kChunkBytes, size - offset), room, send);
    if (slot && !noted) slots_->GiveBack(*slot);
    if (!produced) return;
  }
}

void Transfers::Await(std::unique_lock<std::mutex>& lock, absl::FunctionRef<bool()> ready) {
  for (bool arrived = true; arrived && !ready();) {
    const uint64_t seen = arrivals_;
    lock.unlock();
    arrived = wire::PollBriefly([&] { return arrivals_ != seen; }, wire::kLongPoll);
    lock.lock();
  }
  arrived_.wait(lock, ready);
}

void Transfers::Grant(uint64_t call, uint64_t acknowledged, uint64_t limit) {
  v1::RunResponse response;
  v1::UploadCredit& credit = *response.add_credits();
  credit.set_call(call);
  credit.set_acknowledged(acknowledged);
  credit.set_limit(limit);
  responder_.Send(response);
}

}  // namespace gpuwire::worker
