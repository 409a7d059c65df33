#include "proto/wire/channel.h"

#include <string>
#include <utility>
#include <vector>

#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"
#include "grpcpp/support/client_interceptor.h"
#include "proto/wire/address.h"
#include "proto/wire/protocol.h"

namespace gpuwire::wire {
namespace {

namespace experimental = grpc::experimental;

// gRPC's call credentials would refuse a Unix socket or loopback without TLS.
class Bearer : public experimental::Interceptor,
               public experimental::ClientInterceptorFactoryInterface {
 public:
  explicit Bearer(std::string token) : token_(std::move(token)) {}

  Interceptor* CreateClientInterceptor(experimental::ClientRpcInfo* /*info*/) override {
    return new Bearer(token_);
  }

  void Intercept(experimental::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(
            experimental::InterceptionHookPoints::PRE_SEND_INITIAL_METADATA)) {
      batch->GetSendInitialMetadata()->emplace(kAuthorizationKey, kBearer + token_);
    }
    batch->Proceed();
  }

 private:
  const std::string token_;
};

}  // namespace

std::shared_ptr<grpc::Channel> OpenChannel(const Endpoint& endpoint) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10'000);
  arguments.SetInt("grpc.http2.ping_timeout_ms", 10'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // A fixed window, with room for several chunks from the start.
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 4 * kChunkBytes);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_FRAME_SIZE, 2 * kChunkBytes);
  arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
  if (!endpoint.server_name.empty()) arguments.SetSslTargetNameOverride(endpoint.server_name);

  if (!endpoint.tls && !endpoint.resolved.empty()) {
    arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY, endpoint.address);  // A proxy may route by it.
  }

  const Endpoint now = Refreshed(endpoint);
  std::vector<std::unique_ptr<experimental::ClientInterceptorFactoryInterface>> interceptors;
  if (!now.token.empty()) interceptors.push_back(std::make_unique<Bearer>(now.token));
  return experimental::CreateCustomChannelWithInterceptors(
      now.resolved.empty() ? GrpcAddress(now.address, /*listens=*/false) : now.resolved,
      now.tls ? grpc::SslCredentials({now.authorities.text, now.key.text, now.chain.text})
              : grpc::InsecureChannelCredentials(),
      arguments, std::move(interceptors));
}

}  // namespace gpuwire::wire
