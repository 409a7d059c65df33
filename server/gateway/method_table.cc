// This does what gRPC's generated services do. Its generic service has no blocking calls, and
// reflection does not list it.

#include "server/gateway/method_table.h"

#include <utility>

#include "grpcpp/support/method_handler.h"
#include "proto/wire/grpc_bytes.h"

namespace gpuwire::gateway {
namespace {

using grpc::ByteBuffer;
using grpc::ServerContext;
using grpc::internal::RpcMethod;
using grpc::internal::RpcServiceMethod;

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.raw_code()), std::string(status.message())};
}

}  // namespace

std::string MetadataOf(const ServerContext& context, const char* key) {
  const auto found = context.client_metadata().find(key);
  if (found == context.client_metadata().end()) return "";
  return {found->second.begin(), found->second.end()};
}

void MethodTable::AddUnary(const char* method, Unary handler) {
  auto run = [handler = std::move(handler)](Service*, ServerContext* context,
                                            const ByteBuffer* request, ByteBuffer* response) {
    absl::StatusOr<std::string> result = handler(*context, wire::ToString(*request));
    if (result.ok()) *response = wire::ToBuffer(std::move(*result));
    return ToGrpc(result.status());
  };
  using Handler = grpc::internal::RpcMethodHandler<Service, ByteBuffer, ByteBuffer>;
  ServiceOf(method).AddMethod(
      new RpcServiceMethod(method, RpcMethod::NORMAL_RPC, new Handler(std::move(run), nullptr)));
}

void MethodTable::AddStream(const char* method, Stream handler) {
  auto run = [handler = std::move(handler)](Service*, ServerContext* context,
                                            ServerStream* stream) {
    return ToGrpc(handler(*context, *stream));
  };
  using Handler = grpc::internal::BidiStreamingHandler<Service, ByteBuffer, ByteBuffer>;
  ServiceOf(method).AddMethod(new RpcServiceMethod(method, RpcMethod::BIDI_STREAMING,
                                                   new Handler(std::move(run), nullptr)));
}

void MethodTable::RegisterWith(grpc::ServerBuilder& builder) {
  for (auto& [name, service] : services_) builder.RegisterService(&service);
}

MethodTable::Service& MethodTable::ServiceOf(std::string_view method) {
  return services_[method.substr(0, method.rfind('/'))];
}

}  // namespace gpuwire::gateway
