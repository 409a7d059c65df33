#include "client-cpp/chunk_pipe.h"

#include <mutex>

#include "proto/wire/grpc_bytes.h"
#include "proto/wire/protocol.h"

namespace gpuwire::client {
namespace {

class GrpcPipe final : public ChunkPipe {
 public:
  GrpcPipe(const wire::Endpoint& server, const std::string& token)
      : channel_(wire::OpenChannel(server)) {
    context_.AddMetadata(wire::kTokenKey, token);
    stream_ = wire::OpenStream(*channel_, context_, wire::kTransferMethod);
  }

  bool Write(std::string_view header, std::string_view data) override {
    return wire::WriteInPlace(header, data, [&](const grpc::ByteBuffer& buffer) {
      const std::scoped_lock lock(write_mutex_);
      return stream_->Write(buffer);
    });
  }

  bool Read(std::vector<std::string_view>& parts) override {
    grpc::ByteBuffer buffer;
    slices_.clear();
    parts.clear();
    if (!stream_->Read(&buffer) || !buffer.Dump(&slices_).ok()) return false;
    for (const grpc::Slice& slice : slices_) {
      parts.emplace_back(reinterpret_cast<const char*>(slice.begin()), slice.size());
    }
    return true;
  }

  void Cancel() override { context_.TryCancel(); }

  std::string Finish() override { return stream_->Finish().error_message(); }

 private:
  const std::shared_ptr<grpc::Channel> channel_;
  grpc::ClientContext context_;
  std::unique_ptr<wire::ClientStream> stream_;
  std::mutex write_mutex_;
  std::vector<grpc::Slice> slices_;
};

class LanePipe final : public ChunkPipe {
 public:
  explicit LanePipe(wire::Lanes& lanes) : lanes_(lanes) {}

  bool Write(std::string_view header, std::string_view data) override {
    const std::string_view parts[] = {header, data};
    return lanes_.uploads.Write(parts);
  }

  bool Read(std::vector<std::string_view>& parts) override {
    const bool read = lanes_.downloads.Read(message_);
    parts = {message_};
    return read;
  }

  void Cancel() override {
    lanes_.uploads.Close();
    lanes_.downloads.Close();
  }

  std::string Finish() override { return "its rings are corrupt"; }

 private:
  wire::Lanes& lanes_;
  std::string message_;
};

}  // namespace

std::unique_ptr<ChunkPipe> ChunkPipe::OverGrpc(const wire::Endpoint& server,
                                               const std::string& token) {
  return std::make_unique<GrpcPipe>(server, token);
}

std::unique_ptr<ChunkPipe> ChunkPipe::OverLanes(wire::Lanes& lanes) {
  return std::make_unique<LanePipe>(lanes);
}

}  // namespace gpuwire::client
