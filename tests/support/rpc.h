// gRPC calls with plain bytes, made without any of gpuwire's own client code.

#ifndef GPUWIRE_TESTS_SUPPORT_RPC_H_
#define GPUWIRE_TESTS_SUPPORT_RPC_H_

#include <memory>
#include <optional>
#include <string>

#include "grpcpp/support/status.h"

namespace gpuwire::test {

// One call of any kind, on a connection of its own. Every method blocks, for kPatience at most.
// Not thread-safe. Destroying it cancels the call.
class Rpc {
 public:
  // `method` is "/SERVICE/NAME". A `token` goes into the session metadata, and a `bearer` names a
  // tenant.
  Rpc(const std::string& address, const std::string& method, const std::string& token = "",
      const std::string& bearer = "");
  ~Rpc();

  // False, or nothing, once the call has ended.
  bool Write(const std::string& message);
  std::optional<std::string> Read();

  // Ends the client's half, drops what is unread, and gives the server's verdict.
  grpc::Status Finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct Answer {
  grpc::StatusCode code;
  std::string error;
  std::string response;
};

Answer Ask(const std::string& address, const std::string& method, const std::string& request,
           const std::string& token = "", const std::string& bearer = "");

}  // namespace gpuwire::test

#endif  // GPUWIRE_TESTS_SUPPORT_RPC_H_
