// The two rings through which one stream's messages reach a worker and come back, unparsed.

#ifndef GPUWIRE_SERVER_GATEWAY_ROUTE_H_
#define GPUWIRE_SERVER_GATEWAY_ROUTE_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "grpcpp/support/byte_buffer.h"
#include "proto/wire/grpc_tuning.h"
#include "server/gateway/sessions.h"

namespace gpuwire::gateway {

// One thread may send while another receives.
class Route {
 public:
  enum class Kind : uint8_t { kCalls, kChunks };

  Route(std::shared_ptr<Session> session, Kind kind) : session_(std::move(session)), kind_(kind) {}

  WorkerProcess& worker() const { return *session_->worker; }
  Kind kind() const { return kind_; }
  // Of a message in either direction.
  const wire::Expectation& expectation() const { return expectation_; }

  // False if the worker has gone or the wait was given up. A message that is too large stops it.
  bool Send(const std::vector<grpc::Slice>& message, wire::Ring::GiveUp give_up);

  // A chunk keeps its slot for as long as the slice or a copy of it lives.
  std::optional<grpc::Slice> Receive(wire::Ring::GiveUp give_up);

 private:
  void Expect(int more_replies);

  const std::shared_ptr<Session> session_;
  const Kind kind_;
  wire::Expectation expectation_;
  std::atomic<int> replies_owed_ = 0;  // An estimate that is never too high.
};

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_ROUTE_H_
