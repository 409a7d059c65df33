// The chunks of one session's copies. They have connections of their own, so calls pass them.

#ifndef GPUWIRE_CLIENT_CPP_CHUNK_LINK_H_
#define GPUWIRE_CLIENT_CPP_CHUNK_LINK_H_

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "client-cpp/call_link.h"
#include "client-cpp/chunk_pipe.h"
#include "client-cpp/crew.h"
#include "client-cpp/exchange.h"
#include "proto/wire/rows.h"

namespace gpuwire::client {

// Thread-safe. If it breaks, it abandons the session.
class ChunkLink {
 public:
  // Connects. `calls` and `crew` must outlive it.
  ChunkLink(wire::Endpoint server, CallLink& calls, Crew& crew);
  ChunkLink(const ChunkLink&) = delete;
  ChunkLink& operator=(const ChunkLink&) = delete;
  ~ChunkLink();

  // Before a copy is issued: opens as many connections as it can use.
  void Widen(uint64_t size);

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
  static constexpr int kMostPipes = 6;

  struct Download {
    wire::Rows rows;
    char* host;
    uint64_t received = 0;                // Every byte below this is there.
    std::map<uint64_t, bool> later = {};  // Whether each chunk beyond has been stored, by offset.
    int writers = 0;
  };

  void Open();
  int PipesFor(uint64_t size) const;
  uint64_t ChunkBytesFor(uint64_t size) const;
  void Receive(ChunkPipe& pipe);
  bool Store(std::vector<std::string_view>& parts, ChunkPipe& pipe);

  const wire::Endpoint server_;
  CallLink& calls_;
  Crew& crew_;
  const uint64_t chunk_bytes_;
  const uint64_t smallest_chunk_;

  std::mutex opening_;
  std::unique_ptr<ChunkPipe> pipes_[kMostPipes];
  std::atomic<int> open_pipes_ = 0;
  std::vector<std::thread> receivers_;

  std::mutex mutex_;  // Guards the rest.
  std::condition_variable changed_;
  std::map<uint64_t, Download> downloads_;
  bool broken_ = false;
  bool closing_ = false;
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_CHUNK_LINK_H_
