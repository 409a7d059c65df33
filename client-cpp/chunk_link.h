// The Transfer stream of one session, on a connection of its own so that calls pass bulk bytes.

#ifndef GPUWIRE_CLIENT_CPP_CHUNK_LINK_H_
#define GPUWIRE_CLIENT_CPP_CHUNK_LINK_H_

#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "client-cpp/call_link.h"
#include "proto/wire/codec.h"
#include "proto/wire/grpc_bytes.h"
#include "proto/wire/rows.h"

namespace gpuwire::client {

// Thread-safe. If it breaks, it abandons the session.
class ChunkLink {
 public:
  // Connects. `calls` must outlive it.
  ChunkLink(const std::string& server, CallLink& calls);
  ChunkLink(const ChunkLink&) = delete;
  ChunkLink& operator=(const ChunkLink&) = delete;
  ~ChunkLink();

  // Sends the rows at `host` as credits allow. It stops early if the call ends. False if the link
  // has broken.
  bool Upload(uint64_t call, Exchange& exchange, const wire::Rows& rows, const char* host);

  // Bracket a download into `host`, the first before the call leaves. With `complete`, EndDownload
  // waits for every byte, and is false if the link broke first. After it, `host` is left alone.
  void ExpectDownload(uint64_t call, const wire::Rows& rows, char* host);
  bool EndDownload(uint64_t call, bool complete);

  // As session.proto's TransferRequest has them. A link that has broken drops them.
  void SendPatch(uint64_t stop, uint64_t offset, std::string_view data);
  void Resume(uint64_t stop);

 private:
  struct Download {
    wire::Rows rows;
    char* host;
    uint64_t received = 0;
    bool being_written = false;
  };

  void Receive();
  bool Store(const wire::Chunk& chunk);
  bool Write(const grpc::ByteBuffer& message);

  CallLink& calls_;
  const std::shared_ptr<grpc::Channel> channel_;
  grpc::ClientContext context_;
  std::unique_ptr<wire::ClientStream> stream_;
  std::mutex write_mutex_;

  std::mutex mutex_;  // Guards the rest.
  std::condition_variable changed_;
  std::map<uint64_t, Download> downloads_;
  bool broken_ = false;
  bool closing_ = false;

  std::thread receiver_;
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_CHUNK_LINK_H_
