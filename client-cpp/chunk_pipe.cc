#include "client-cpp/chunk_pipe.h"

#include <utility>

#include "client-cpp/resuming_stream.h"

namespace gpuwire::client {
namespace {

class GrpcPipe final : public ChunkPipe {
 public:
  GrpcPipe(const wire::Endpoint& server, const v1::Welcome& welcome, int stripe)
      : stream_(server, welcome, stripe) {
    stream_.Open();
  }

  bool Write(std::string header, std::string_view data) override {
    return stream_.Write(std::move(header), data);
  }

  void Release() override { stream_.Release(); }

  bool Read(std::vector<std::string_view>& parts) override {
    parts.clear();
    if (!stream_.Read(slices_)) return false;
    for (const grpc::Slice& slice : slices_) parts.push_back(wire::View(slice));
    return true;
  }

  void Cancel() override { stream_.Cancel(); }

  std::string Finish() override {
    while (stream_.Read(slices_)) {
    }
    return stream_.status().error_message();
  }

 private:
  ResumingStream stream_;
  std::vector<grpc::Slice> slices_;
};

class LanePipe final : public ChunkPipe {
 public:
  explicit LanePipe(wire::Lanes& lanes) : lanes_(lanes) {}

  bool Write(std::string header, std::string_view data) override {
    const std::string_view parts[] = {header, data};
    return lanes_.uploads.Write(parts);
  }

  void Release() override {}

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
                                               const v1::Welcome& welcome, int stripe) {
  return std::make_unique<GrpcPipe>(server, welcome, stripe);
}

std::unique_ptr<ChunkPipe> ChunkPipe::OverLanes(wire::Lanes& lanes) {
  return std::make_unique<LanePipe>(lanes);
}

}  // namespace gpuwire::client
