// The gRPC methods of gpuwire.v1: those of SessionService and AdminService, and a typed RPC for
// every operation.

#ifndef GPUWIRE_SERVER_GATEWAY_SERVICE_H_
#define GPUWIRE_SERVER_GATEWAY_SERVICE_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/gateway/method_table.h"
#include "server/gateway/sessions.h"
#include "server/gateway/streams.h"

namespace gpuwire::gateway {

// It, `sessions` and `tenants` must outlive the server.
class Service {
 public:
  Service(Sessions& sessions, const Tenants& tenants, std::vector<std::string> devices);

  void RegisterWith(grpc::ServerBuilder& builder) { methods_.RegisterWith(builder); }
  Streams& streams() { return streams_; }

 private:
  using Context = grpc::ServerContext;
  using Response = absl::StatusOr<std::string>;
  struct Request {
    Context& context;
    Caller caller;
    std::string bytes;
  };

  // Every method is added through these two, which let only tenants through.
  void AddUnary(const char* method, std::function<Response(Request&)> handler);
  void AddStream(const char* method, MethodTable::Stream handler);
  absl::StatusOr<Caller> Identify(const Context& context) const;

  Sessions::Found OpenStream(const Context& context, const v1::Hello& hello);
  Sessions::Found FindStream(const Context& context, const std::string& token);
  Sessions::Found FindTyped(const Request& request, uint64_t queued_bytes);

  Response OpenSession(const Request& request);
  Response CloseSession(const Request& request);
  Response CallOperation(uint32_t id, Request& request);
  Response GetServerInfo(const Request& request) const;
  Response ListSessions(const Request& request) const;
  Response EndSession(const Request& request);

  Sessions& sessions_;
  const Tenants& tenants_;
  const std::vector<std::string> devices_;
  Streams streams_;
  MethodTable methods_;
};

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_SERVICE_H_
