#include "tests/support/rpc.h"

#include <chrono>

#include "grpcpp/create_channel.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/security/credentials.h"
#include "tests/support/system.h"

namespace gpuwire::test {

struct Rpc::State {
  // Waits for the one operation in progress.
  bool Await() {
    void* tag = nullptr;
    bool ok = false;
    const auto deadline = std::chrono::system_clock::now() + kPatience;
    if (queue.AsyncNext(&tag, &ok, deadline) == grpc::CompletionQueue::TIMEOUT) {
      context.TryCancel();
      queue.Next(&tag, &ok);
    }
    return ok;
  }

  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call;
  std::optional<grpc::Status> status;
};

Rpc::Rpc(const std::string& address, const std::string& method, const std::string& token,
         const std::string& bearer)
    : state_(std::make_unique<State>()) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  grpc::GenericStub stub(
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
  if (!token.empty()) state_->context.AddMetadata("gpuwire-session", token);
  if (!bearer.empty()) state_->context.AddMetadata("authorization", "Bearer " + bearer);
  state_->call = stub.PrepareCall(&state_->context, method, &state_->queue);
  state_->call->StartCall(this);
  state_->Await();
}

Rpc::~Rpc() {
  state_->context.TryCancel();
  Finish();
}

bool Rpc::Write(const std::string& message) {
  const grpc::Slice slice(message);
  state_->call->Write(grpc::ByteBuffer(&slice, 1), this);
  return state_->Await();
}

std::optional<std::string> Rpc::Read() {
  grpc::ByteBuffer buffer;
  state_->call->Read(&buffer, this);
  if (!state_->Await()) return std::nullopt;
  grpc::Slice slice;
  if (!buffer.DumpToSingleSlice(&slice).ok()) return "";
  return std::string(reinterpret_cast<const char*>(slice.begin()), slice.size());
}

grpc::Status Rpc::Finish() {
  if (state_->status) return *state_->status;
  state_->call->WritesDone(this);
  state_->Await();
  while (Read()) {
  }
  state_->call->Finish(&state_->status.emplace(), this);
  state_->Await();
  return *state_->status;
}

Answer Ask(const std::string& address, const std::string& method, const std::string& request,
           const std::string& token, const std::string& bearer) {
  Rpc rpc(address, method, token, bearer);
  rpc.Write(request);
  const std::string response = rpc.Read().value_or("");
  const grpc::Status status = rpc.Finish();
  return {status.error_code(), status.error_message(), response};
}

}  // namespace gpuwire::test
