// Serves typed RPCs by speaking the call stream to a worker, as a client would.

#ifndef GPUWIRE_SERVER_GATEWAY_TYPED_CALLS_H_
#define GPUWIRE_SERVER_GATEWAY_TYPED_CALLS_H_

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/gateway/worker_process.h"

namespace gpuwire::gateway {

// Thread-safe. The worker must outlive it.
class TypedCalls {
 public:
  explicit TypedCalls(WorkerProcess& worker);
  TypedCalls(const TypedCalls&) = delete;
  TypedCalls& operator=(const TypedCalls&) = delete;
  // Stops the worker.
  ~TypedCalls();

  // Gives the operation's response message, status included. Fails if the session is lost, or once
  // `cancelled` says so; the call then runs all the same.
  absl::StatusOr<std::string> Call(uint32_t operation, std::string request,
                                   absl::FunctionRef<bool()> cancelled);

  // Whether it has had no call for `timeout`.
  bool Expired(absl::Duration timeout);

 private:
  struct Pending {
    int device;  // The one that it was sent with.
    std::optional<std::string> response;
  };

  void Listen();

  WorkerProcess& worker_;
  std::mutex send_mutex_;  // Taken first. Keeps the calls in sequence.
  uint64_t sequence_ = 0;
  std::mutex mutex_;  // Guards the rest.
  std::condition_variable replied_;
  std::map<uint64_t, Pending> pending_;
  int device_ = 0;
  bool ended_ = false;
  absl::Time last_use_;
  std::thread listener_;
};

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_TYPED_CALLS_H_
