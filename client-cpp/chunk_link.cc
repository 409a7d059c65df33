#include "client-cpp/chunk_link.h"

#include <algorithm>
#include <optional>

#include "proto/wire/protocol.h"

namespace gpuwire::client {

ChunkLink::ChunkLink(const std::string& server, CallLink& calls)
    : calls_(calls), channel_(wire::OpenChannel(server)) {
  context_.AddMetadata(wire::kTokenKey, calls.welcome().token());
  stream_ = wire::OpenStream(*channel_, context_, wire::kTransferMethod);
  receiver_ = std::thread(&ChunkLink::Receive, this);
}

ChunkLink::~ChunkLink() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  context_.TryCancel();
  receiver_.join();
}

bool ChunkLink::Upload(uint64_t call, Exchange& exchange, const wire::Rows& rows,
                       const char* host) {
  const uint64_t chunk_bytes = calls_.welcome().limits().chunk_bytes();
  for (uint64_t offset = 0; offset < rows.packed_size() && exchange.AwaitCredit(offset);
       offset += chunk_bytes) {
    const uint64_t size = std::min(chunk_bytes, rows.packed_size() - offset);
    const std::string header = wire::EncodeChunkHeader(call, offset, size);
    const grpc::Slice slice(header.size() + size);
    char* bytes = const_cast<char*>(reinterpret_cast<const char*>(slice.begin()));
    rows.Pack(host, offset, size, std::ranges::copy(header, bytes).out);
    if (!Write(grpc::ByteBuffer(&slice, 1))) return false;
  }
  return true;
}

void ChunkLink::ExpectDownload(uint64_t call, const wire::Rows& rows, char* host) {
  const std::scoped_lock lock(mutex_);
  downloads_.emplace(call, Download{.rows = rows, .host = host});
}

bool ChunkLink::EndDownload(uint64_t call, bool complete) {
  std::unique_lock lock(mutex_);
  const Download& download = downloads_.at(call);
  const auto whole = [&] { return download.received == download.rows.packed_size(); };
  changed_.wait(lock, [&] { return !download.being_written && (!complete || whole() || broken_); });
  const bool result = whole();
  downloads_.erase(call);
  return result;
}

void ChunkLink::SendPatch(uint64_t stop, uint64_t offset, std::string_view data) {
  v1::TransferRequest request;
  request.mutable_patch()->set_stop(stop);
  request.mutable_patch()->set_offset(offset);
  request.mutable_patch()->set_data(data);
  Write(wire::ToBuffer(request.SerializeAsString()));
}

void ChunkLink::Resume(uint64_t stop) {
  v1::TransferRequest request;
  request.set_resume(stop);
  Write(wire::ToBuffer(request.SerializeAsString()));
}

void ChunkLink::Receive() {
  grpc::ByteBuffer buffer;
  std::string bytes;
  while (stream_->Read(&buffer)) {
    wire::CopyBuffer(buffer, bytes);
    const std::optional<wire::Chunk> chunk = wire::DecodeChunk(bytes);
    if (!chunk || !Store(*chunk)) break;
  }
  context_.TryCancel();
  const grpc::Status status = stream_->Finish();
  std::unique_lock lock(mutex_);
  broken_ = true;
  changed_.notify_all();
  if (closing_) return;
  lock.unlock();
  calls_.Abandon("the connection for bulk copies broke: " + status.error_message());
}

// With one stream, each download's chunks come in order.
bool ChunkLink::Store(const wire::Chunk& chunk) {
  std::unique_lock lock(mutex_);
  const auto found = downloads_.find(chunk.call);
  if (found == downloads_.end()) return true;  // It has failed.
  Download& download = found->second;
  const uint64_t size = download.rows.packed_size();
  if (chunk.offset != download.received || chunk.data.size() > size - chunk.offset) return false;
  download.being_written = true;
  lock.unlock();
  download.rows.Unpack(chunk.data.data(), chunk.offset, chunk.data.size(), download.host);
  lock.lock();
  download.being_written = false;
  const uint64_t received = download.received += chunk.data.size();
  changed_.notify_all();
  lock.unlock();

  const uint64_t stride = calls_.welcome().limits().chunk_bytes() * wire::kChunkWindow / 4;
  if (received == size || received % stride != 0) return true;
  return Write(wire::ToBuffer(wire::EncodeChunkHeader(chunk.call, received, 0)));
}

bool ChunkLink::Write(const grpc::ByteBuffer& message) {
  const std::scoped_lock lock(write_mutex_);
  return stream_->Write(message);
}

}  // namespace gpuwire::client
