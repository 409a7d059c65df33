#include "server/worker/transfers.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "gpuwire/v1/session.pb.h"
#include "proto/wire/codec.h"
#include "proto/wire/protocol.h"
#include "server/worker/lifeline.h"

namespace gpuwire::worker {
namespace {

using wire::kChunkBytes;

constexpr uint64_t kWindowBytes = wire::kChunkWindow * kChunkBytes;

}  // namespace

void Transfers::Listen(absl::FunctionRef<void(std::string_view)> other) {
  std::string message;
  while (lanes_.uploads.Read(message)) {
    const std::optional<wire::Chunk> chunk = wire::DecodeChunk(message);
    if (!chunk) ProtocolError("a TransferRequest is malformed");
    chunk->call == 0 ? other(message) : Accept(message, *chunk);
  }
  ProtocolError("the ring of chunks is corrupt");
}

void Transfers::Accept(std::string& message, const wire::Chunk& chunk) {
  if (message.size() > chunk.data.size() + 64) ProtocolError("a TransferRequest has extra fields");
  const std::scoped_lock lock(mutex_);
  const bool early = chunk.call > last_opened_;
  if (early ? chunk.data.empty() : !copies_.contains(chunk.call)) return;
  Copy& copy = copies_[chunk.call];
  if (chunk.data.empty()) {
    copy.position = std::max(copy.position, chunk.offset);
  } else if (chunk.offset >= copy.position && !copy.chunks.contains(chunk.offset)) {
    if (chunk.offset % kChunkBytes != 0) ProtocolError("a chunk starts off a chunk boundary");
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
    message.clear();
    if (!spare_buffers_.empty()) {
      message = std::move(spare_buffers_.back());
      spare_buffers_.pop_back();
    }
  }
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
  for (uint64_t offset = 0; offset < size; offset += kChunkBytes) {
    if (limit < size && limit <= offset + (kWindowBytes * 3 / 4)) {
      limit = offset + kWindowBytes;
      Grant(call, offset, limit);
    }
    std::unique_lock lock(mutex_);
    Copy& copy = copies_[call];
    arrived_.wait(lock, [&] { return copy.chunks.contains(offset); });
    std::string message = std::move(copy.chunks.extract(offset).mapped());
    copy.position = offset + kChunkBytes;
    lock.unlock();

    const std::string_view data = wire::DecodeChunk(message).value_or(wire::Chunk{}).data;
    if (data.size() != std::min(kChunkBytes, size - offset)) {
      ProtocolError("a chunk has the wrong size");
    }
    if (!consume(offset, data)) return;
    lock.lock();
    if (spare_buffers_.size() < wire::kChunkWindow) spare_buffers_.push_back(std::move(message));
  }
}

void Transfers::Download(uint64_t call, uint64_t size, Producer produce) {
  for (uint64_t offset = 0; offset < size; offset += kChunkBytes) {
    {
      std::unique_lock lock(mutex_);
      const Copy& copy = copies_[call];
      arrived_.wait(lock, [&] { return offset - std::min(offset, copy.position) < kWindowBytes; });
    }
    const auto send = [&](std::string_view bytes) {
      const std::string header = wire::EncodeChunkHeader(call, offset, bytes.size());
      const std::string_view parts[] = {header, bytes};
      if (!lanes_.downloads.Write(parts)) ProtocolError("the ring of chunks is corrupt");
    };
    if (!produce(offset, std::min(kChunkBytes, size - offset), send)) return;
  }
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
