// One gRPC stream, while it carries a Relay.

#ifndef GPUWIRE_SERVER_GATEWAY_CARRIER_H_
#define GPUWIRE_SERVER_GATEWAY_CARRIER_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>

#include "absl/status/status.h"
#include "grpc/grpc.h"
#include "server/gateway/method_table.h"

namespace gpuwire::gateway {

// It may outlive the stream's handler, and does nothing after Retire. Thread-safe.
class Carrier {
 public:
  using Clock = std::chrono::steady_clock;

  Carrier(grpc::ServerContext& context, ServerStream& stream)
      : context_(&context), stream_(stream) {}

  // For the handler's thread. False at the end.
  bool Read(grpc::ByteBuffer& buffer) {
    const bool read = stream_.Read(&buffer);
    heard_at_ = Clock::now();
    return read;
  }
  Clock::time_point heard_at() const { return heard_at_; }

  // Under `writing`. It may block for as long as the peer does not read, even after Cancel.
  bool Write(const grpc::ByteBuffer& buffer) { return !over_ && stream_.Write(buffer); }

  // Sends a status, which a handler cannot do while it is reading, and ends the read.
  void Cancel(const absl::Status& status) {
    const std::scoped_lock lock(mutex_);
    if (over_.exchange(true)) return;
    grpc_call_cancel_with_status(context_->c_call(),
                                 static_cast<grpc_status_code>(status.raw_code()),
                                 std::string(status.message()).c_str(), nullptr);
  }

  // No write starts from now on.
  void Retire() {
    const std::scoped_lock lock(mutex_);
    over_ = true;
  }
  bool over() const { return over_; }
  // For the handler's thread.
  bool broken() const { return over_ || context_->IsCancelled(); }

  // The handler takes it once more after Retire, before it returns.
  std::timed_mutex writing;
  uint64_t next = 0;  // The number of the first message that it has not sent. Under `writing`.

 private:
  grpc::ServerContext* const context_;
  ServerStream& stream_;
  std::atomic<Clock::time_point> heard_at_ = Clock::now();
  std::mutex mutex_;
  std::atomic<bool> over_ = false;
};

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_CARRIER_H_
