// What a session's streams have yet to reach: callbacks, and copies of pinned memory.

#ifndef GPUWIRE_CLIENT_CPP_STOPS_H_
#define GPUWIRE_CLIENT_CPP_STOPS_H_

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>
#include <utility>

#include "client-cpp/host_regions.h"
#include "proto/wire/rows.h"

namespace gpuwire::client {

class Connection;

// Thread-safe. One thread of its own runs the callbacks and sends the uploads, in the order in
// which the streams reach them.
class Stops {
 public:
  // Gets a cudaError_t.
  using Callback = std::function<void(int status)>;

  struct Copy {
    std::shared_ptr<HostRegion> region;
    char* host;
    wire::Rows rows;
    bool downloads;
  };

  // What a graph's host node calls.
  using Function = std::pair<void (*)(void*), void*>;

  // A callback or a copy.
  struct Stop {
    Callback callback = nullptr;
    std::optional<Copy> copy = {};
  };

  explicit Stops(Connection& connection) : connection_(connection) {}
  Stops(const Stops&) = delete;
  Stops& operator=(const Stops&) = delete;
  // Waits for a callback that is running.
  ~Stops();

  bool empty() const { return count_ == 0; }
  bool has_callbacks() const { return callbacks_ != 0; }
  // Makes what finished callbacks and copies have written visible to this thread.
  void SeeFinishedWrites() const { static_cast<void>(count_.load()); }

  // Gives the number for Call.stop.
  uint64_t Add(Stop stop);
  // Its call has been refused.
  void Remove(uint64_t id);

  // Gives a number for it, the same each time. A graph may reach it at any time, so from now on a
  // callback counts as outstanding.
  uint64_t AddFunction(Function function);
  // Nulls if the number is unknown.
  Function FindFunction(uint64_t number);
  // Never waits.
  void ReachFunction(uint64_t id, uint64_t number);

  // Part of a download. False if it does not fit.
  bool Store(uint64_t id, uint64_t offset, std::string_view data);
  // These two never wait.
  void Reach(uint64_t id, int status);
  void FailAll(int status);

 private:
  struct Reached {
    uint64_t id;
    int status;
    Stop stop;
  };

  void Count(const Stop& stop, int change);
  void ReachLocked(uint64_t id, int status);
  void Serve();
  void Run(const Reached& reached);

  Connection& connection_;
  std::atomic<int> count_ = 0;
  std::atomic<int> callbacks_ = 0;
  std::mutex mutex_;  // Guards the rest.
  std::condition_variable changed_;
  std::map<uint64_t, Stop> pending_;
  std::deque<Reached> reached_;
  std::deque<Function> functions_;  // Their numbers count from 1.
  std::map<std::pair<uint64_t, uint64_t>, uint64_t> numbers_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_STOPS_H_
