// One connected session: its links, and what the client knows of the worker's state.

#ifndef GPUWIRE_CLIENT_CPP_CONNECTION_H_
#define GPUWIRE_CLIENT_CPP_CONNECTION_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "client-cpp/crew.h"
#include "client-cpp/handles.h"
#include "client-cpp/host_regions.h"
#include "client-cpp/news.h"
#include "client-cpp/reserved_pages.h"
#include "client-cpp/settings.h"
#include "client-cpp/shapes.h"
#include "client-cpp/stops.h"
#include "proto/wire/allocation_map.h"

namespace gpuwire::v1 {
class RunResponse;
}  // namespace gpuwire::v1

namespace gpuwire::client {

class CallLink;
class ChunkLink;
class SameHost;

// Thread-safe, given that the mirror is used under its mutex. Destroying it ends the session.
class Connection {
 public:
  struct Mirror {
    std::mutex mutex;  // Never held while waiting.
    absl::flat_hash_map<uint64_t, Handle> handles;
    wire::AllocationMap<Allocation> allocations;
    wire::AllocationMap<Allocation> reservations;  // Of cuMemAddressReserve.
    Shapes shapes;
    HostRegions regions;  // Needs no mutex.
  };

  // A failure is a whole sentence for the log.
  static absl::StatusOr<std::unique_ptr<Connection>> Open(const Settings& settings,
                                                          const std::shared_ptr<SessionNews>& news);

  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  CallLink& calls() { return *calls_; }
  // Connects at first use.
  ChunkLink& chunks();

  // Null if calls go over gRPC.
  SameHost* same_host() const;
  Crew& crew() { return crew_; }
  Stops& stops() { return stops_; }
  // Unique in the process.
  uint64_t id() const { return id_; }
  bool lost() const { return lost_; }
  // Neither lost nor poisoned.
  bool healthy() const;
  // Ends the session as if it were lost, but without a word.
  void End();

  // Whether a stream of the session is being captured into a graph.
  bool capturing() const { return capture_changes % 2 != 0; }
  // False while a status cannot be foretold from a shape.
  bool trusts_shapes() const;
  const std::string& backend() const;
  Statistics statistics();

  void EndThread(uint64_t thread);

  Mirror mirror;
  std::atomic<uint64_t> failures_seen = 0;    // The highest of any thread.
  std::atomic<uint64_t> capture_changes = 0;  // The highest of any reply.
  // What the worker has been told to keep of each log.
  std::atomic<unsigned> blas_log_level = 0;
  std::atomic<unsigned> dnn_log_level = 0;

 private:
  Connection(Settings settings, const std::shared_ptr<SessionNews>& news);

  bool Receive(const v1::RunResponse& response);
  void MarkLost();

  const uint64_t id_ = NewId();
  const Settings settings_;
  std::atomic<bool> lost_ = false;
  std::unique_ptr<CallLink> calls_;
  Crew crew_;
  std::once_flag chunks_opened_;
  std::unique_ptr<ChunkLink> chunks_;
  Stops stops_{*this};
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_CONNECTION_H_
