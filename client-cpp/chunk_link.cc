#include "client-cpp/chunk_link.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

#include "proto/wire/codec.h"
#include "proto/wire/poll.h"
#include "proto/wire/protocol.h"

namespace gpuwire::client {
namespace {

// Otherwise gRPC's buffers are given back to the kernel and faulted in again for each chunk. Once
// glibc has freed a block, it keeps twice as much, and unlike mallopt this overrides no setting.
void KeepFreedPages() {
  void* volatile block = std::malloc(wire::kChunkWindow * wire::kChunkBytes);
  std::free(block);
}

}  // namespace

ChunkLink::ChunkLink(wire::Endpoint server, CallLink& calls, Crew& crew)
    : server_(std::move(server)),
      calls_(calls),
      crew_(crew),
      chunk_bytes_(calls.welcome().limits().chunk_bytes()),
      smallest_chunk_(calls.welcome().limits().chunk_step() == 0 ? chunk_bytes_
                                                                 : wire::kInlineBytes) {
  Open();
}

ChunkLink::~ChunkLink() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  for (int i = 0; i < open_pipes_; ++i) pipes_[i]->Cancel();
  for (std::thread& receiver : receivers_) receiver.join();
}

void ChunkLink::Open() {
  SameHost* same_host = calls_.same_host();
  std::unique_ptr<ChunkPipe>& pipe = pipes_[open_pipes_];
  pipe = same_host != nullptr ? ChunkPipe::OverLanes(same_host->lanes())
                              : ChunkPipe::OverGrpc(server_, calls_.welcome(), open_pipes_ + 1);
  receivers_.emplace_back(&ChunkLink::Receive, this, std::ref(*pipe));
  ++open_pipes_;
}

int ChunkLink::PipesFor(uint64_t size) const {
  const int most = calls_.same_host() != nullptr ? 1 : std::clamp(wire::Cores() / 2, 2, kMostPipes);
  return static_cast<int>(std::min<uint64_t>(most, (size + smallest_chunk_ - 1) / smallest_chunk_));
}

// A small upload is cut finer, so that every connection has a part of it.
uint64_t ChunkLink::ChunkBytesFor(uint64_t size) const {
  const uint64_t step = calls_.welcome().limits().chunk_step();
  if (step == 0) return chunk_bytes_;
  const uint64_t share = size / std::max(1, PipesFor(size));
  return std::clamp((share + step - 1) / step * step, std::min(step, chunk_bytes_), chunk_bytes_);
}

void ChunkLink::Widen(uint64_t size) {
  const std::scoped_lock lock(opening_);
  if (open_pipes_ == 1 && PipesFor(size) > 1) KeepFreedPages();
  while (open_pipes_ < PipesFor(size)) Open();
}

bool ChunkLink::Upload(uint64_t call, Exchange& exchange, const wire::Rows& rows,
                       const char* host) {
  const uint64_t total = rows.packed_size();
  const uint64_t chunk_bytes = ChunkBytesFor(total);
  std::atomic<uint64_t> next = 0;
  std::atomic<bool> intact = true;
  crew_.Run(PipesFor(total), [&](int number) {
    ChunkPipe& pipe = *pipes_[number];
    for (uint64_t offset = next.fetch_add(chunk_bytes);
         intact && offset < total && exchange.AwaitCredit(offset);
         offset = next.fetch_add(chunk_bytes)) {
      const uint64_t size = std::min(chunk_bytes, total - offset);
      std::string header = wire::EncodeChunkHeader(call, offset, size);
      std::string_view data(host + offset, size);
      if (rows.extent() != total) {
        header.resize(header.size() + size);
        rows.Pack(host, offset, size, header.data() + header.size() - size);
        data = {};
      }
      if (!pipe.Write(std::move(header), data)) intact = false;
    }
    pipe.Release();
  });
  return intact;
}

void ChunkLink::ExpectDownload(uint64_t call, const wire::Rows& rows, char* host) {
  const std::scoped_lock lock(mutex_);
  downloads_.emplace(call, Download{.rows = rows, .host = host});
}

bool ChunkLink::EndDownload(uint64_t call, bool complete) {
  std::unique_lock lock(mutex_);
  const Download& download = downloads_.at(call);
  const auto whole = [&] { return download.received >= download.rows.packed_size(); };
  changed_.wait(lock, [&] { return download.writers == 0 && (!complete || whole() || broken_); });
  const bool result = whole();
  downloads_.erase(call);
  return result;
}

void ChunkLink::SendPatch(uint64_t stop, uint64_t offset, std::string_view data) {
  v1::TransferRequest request;
  request.mutable_patch()->set_stop(stop);
  request.mutable_patch()->set_offset(offset);
  request.mutable_patch()->set_data(data);
  pipes_[0]->Write(request.SerializeAsString());
}

void ChunkLink::Resume(uint64_t stop) {
  v1::TransferRequest request;
  request.set_resume(stop);
  pipes_[0]->Write(request.SerializeAsString());
}

void ChunkLink::Receive(ChunkPipe& pipe) {
  std::vector<std::string_view> parts;
  while (pipe.Read(parts) && Store(parts, pipe)) {
  }
  pipe.Cancel();
  const std::string reason = pipe.Finish();
  std::unique_lock lock(mutex_);
  broken_ = true;
  changed_.notify_all();
  if (closing_) return;
  lock.unlock();
  calls_.Abandon("the connection for bulk copies broke: " + reason);
}

bool ChunkLink::Store(std::vector<std::string_view>& parts, ChunkPipe& pipe) {
  const std::optional<wire::ChunkHeader> chunk = wire::TakeChunkHeader(parts);
  if (!chunk) return false;
  std::unique_lock lock(mutex_);
  const auto found = downloads_.find(chunk->call);
  if (found == downloads_.end()) return true;  // It has failed.
  Download& download = found->second;
  const uint64_t total = download.rows.packed_size();
  if (chunk->offset < download.received || chunk->offset >= total ||
      chunk->offset % chunk_bytes_ != 0 ||
      chunk->size != std::min(chunk_bytes_, total - chunk->offset) ||
      !download.later.emplace(chunk->offset, false).second) {
    return false;
  }
  ++download.writers;
  lock.unlock();
  uint64_t offset = chunk->offset;
  for (const std::string_view part : parts) {
    download.rows.Unpack(part.data(), offset, part.size(), download.host);
    offset += part.size();
  }
  lock.lock();
  --download.writers;
  download.later[chunk->offset] = true;
  const uint64_t before = download.received;
  for (auto next = download.later.begin();
       next != download.later.end() && next->first == download.received && next->second;
       next = download.later.erase(next)) {
    download.received += chunk_bytes_;
  }
  const uint64_t received = download.received;
  if (download.writers == 0) changed_.notify_all();
  lock.unlock();
  const uint64_t stride = chunk_bytes_ * wire::kChunkWindow / 8;
  if (received >= total || received / stride == before / stride) return true;
  return pipe.Write(wire::EncodeChunkHeader(chunk->call, received, 0));
}

}  // namespace gpuwire::client
