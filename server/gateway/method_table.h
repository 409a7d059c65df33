// gRPC methods whose messages are plain bytes.

#ifndef GPUWIRE_SERVER_GATEWAY_METHOD_TABLE_H_
#define GPUWIRE_SERVER_GATEWAY_METHOD_TABLE_H_

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "grpcpp/impl/service_type.h"
#include "grpcpp/server_builder.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/sync_stream.h"

namespace gpuwire::gateway {

using ServerStream = grpc::ServerReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

// Empty if the client has not sent it.
std::string MetadataOf(const grpc::ServerContext& context, const char* key);

// It must outlive the server. Each RPC runs on a thread of its own.
class MethodTable {
 public:
  // From a request's bytes to the response's.
  using Unary = std::function<absl::StatusOr<std::string>(grpc::ServerContext&, std::string)>;
  using Stream = std::function<absl::Status(grpc::ServerContext&, ServerStream&)>;

  // `method` is a literal such as "/package.Service/Method".
  void AddUnary(const char* method, Unary handler);
  void AddStream(const char* method, Stream handler);

  void RegisterWith(grpc::ServerBuilder& builder);

 private:
  struct Service : grpc::Service {
    using grpc::Service::AddMethod;
  };

  Service& ServiceOf(std::string_view method);

  // Reflection lists one name for each grpc::Service.
  std::map<std::string_view, Service> services_;
};

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_METHOD_TABLE_H_
