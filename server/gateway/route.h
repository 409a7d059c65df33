// The two rings through which one stream's messages reach a worker and come back, unparsed.

#ifndef GPUWIRE_SERVER_GATEWAY_ROUTE_H_
#define GPUWIRE_SERVER_GATEWAY_ROUTE_H_

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "grpcpp/support/byte_buffer.h"
#include "proto/wire/grpc_tuning.h"
#include "server/gateway/sessions.h"

namespace gpuwire::gateway {

// One thread may send while another receives.
class Route {
 public:
  static std::unique_ptr<Route> ForCalls(std::shared_ptr<Session> session);
  static std::unique_ptr<Route> ForChunks(std::shared_ptr<Session> session);

  virtual ~Route() = default;

  WorkerProcess& worker() const { return *session_->worker; }
  // Whether the session ends with the stream, even if that ends in good order.
  virtual bool IsVital() const = 0;
  // Of a message in either direction.
  const wire::Expectation& expectation() const { return expectation_; }

  // False if the worker has gone or the wait was given up. A message that is too large stops it.
  bool Send(const std::vector<grpc::Slice>& message, wire::Ring::GiveUp give_up);

  // A chunk keeps its slot for as long as the slice or a copy of it lives.
  virtual std::optional<grpc::Slice> Receive(wire::Ring::GiveUp give_up) = 0;

 protected:
  Route(std::shared_ptr<Session> session, size_t largest_message)
      : session_(std::move(session)), largest_message_(largest_message) {}

  virtual bool Forward(std::span<const std::string_view> parts, size_t size,
                       wire::Ring::GiveUp give_up) = 0;

  const std::shared_ptr<Session> session_;
  wire::Expectation expectation_;

 private:
  const size_t largest_message_;
};

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_ROUTE_H_
