// Carries one of a session's streams to its worker and back, on one gRPC stream after another.

#ifndef GPUWIRE_SERVER_GATEWAY_RELAY_H_
#define GPUWIRE_SERVER_GATEWAY_RELAY_H_

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "absl/time/time.h"
#include "proto/wire/receipts.h"
#include "server/gateway/carrier.h"
#include "server/gateway/route.h"

namespace gpuwire::gateway {

// Thread-safe.
class Relay {
 public:
  struct Resumption {
    std::chrono::nanoseconds grace;
    std::chrono::nanoseconds heartbeat;
  };

  // Without `resumption` there are no receipts, and a stream that breaks stops the worker.
  Relay(std::unique_ptr<Route> route, std::optional<Resumption> resumption)
      : route_(std::move(route)), resumption_(resumption) {}

  // Takes the place of the stream before, from where the client's `first` receipt says.
  // When it returns, the worker has been stopped, another stream has taken over, or the client has
  // finished a Transfer stream that cannot be resumed.
  void Carry(grpc::ServerContext& context, ServerStream& stream, const v1::Receipt& first);

  // Tells the client, now and on each later stream, by when its session will end.
  void Drain(absl::Time deadline);

  // The status with which a stream that can be resumed ends, after Carry.
  absl::Status Ending() const;

 private:
  using Lock = std::unique_lock<std::mutex>;

  // Gives the number of the pump that the caller must run, or zero for none.
  std::optional<uint64_t> Attach(const std::shared_ptr<Carrier>& carrier, const v1::Receipt& first);
  void ReadFrom(Carrier& carrier);
  bool Confirm(uint64_t received);
  void AwaitSuccessor(const Carrier& carrier);
  void Pump(uint64_t number);
  void Flush(Carrier& carrier);
  void SendReceipts(Carrier& carrier);
  bool SendReceipt(Carrier& carrier, bool heartbeat);

  const std::unique_ptr<Route> route_;
  const std::optional<Resumption> resumption_;
  std::mutex forwarding_;  // Held while a message goes to the worker and is counted.

  std::mutex mutex_;  // Guards the rest.
  std::condition_variable changed_;
  std::condition_variable receipt_due_;
  std::shared_ptr<Carrier> carrier_;  // Changed under both mutexes.
  wire::Unconfirmed<grpc::Slice> sent_;
  uint64_t sent_cost_ = 0;
  uint64_t received_ = 0;
  uint64_t untold_cost_ = 0;
  uint64_t attempt_ = 0;
  uint64_t pump_ = 0;
  bool pump_is_writing_ = false;
  bool is_last_ = !resumption_;
  bool ended_ = false;
  std::optional<absl::Time> drain_deadline_;
};

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_RELAY_H_
