#include "proto/wire/grpc_bytes.h"

#include <utility>
#include <vector>

#include "absl/synchronization/notification.h"
#include "grpcpp/impl/client_unary_call.h"

namespace gpuwire::wire {

using grpc::internal::RpcMethod;

grpc::ByteBuffer ToBuffer(std::string bytes) {
  auto* owned = new std::string(std::move(bytes));
  const grpc::Slice slice(
      owned->data(), owned->size(), [](void* p) { delete static_cast<std::string*>(p); }, owned);
  return {&slice, 1};
}

void CopyBuffer(const grpc::ByteBuffer& buffer, std::string& bytes) {
  bytes.clear();
  std::vector<grpc::Slice> slices;
  if (!buffer.Dump(&slices).ok()) return;  // It holds no message.
  bytes.reserve(buffer.Length());
  for (const grpc::Slice& slice : slices) {
    bytes.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
  }
}

std::string ToString(const grpc::ByteBuffer& buffer) {
  std::string bytes;
  CopyBuffer(buffer, bytes);
  return bytes;
}

bool WriteInPlace(std::string_view header, std::string_view data,
                  absl::FunctionRef<bool(const grpc::ByteBuffer&)> write) {
  absl::Notification released;
  bool written = false;
  {
    const grpc::Slice slices[] = {
        {header.data(), header.size()},
        {const_cast<char*>(data.data()), data.size(),
         [](void* note) { static_cast<absl::Notification*>(note)->Notify(); }, &released}};
    const size_t first = header.empty() ? 1 : 0;
    written = write(grpc::ByteBuffer(slices + first, (data.empty() ? 1 : 2) - first));
  }
  released.WaitForNotification();
  return written;
}

// These two do what gRPC's generated stubs do. Its generic stub has no blocking calls.

std::unique_ptr<ClientStream> OpenStream(grpc::Channel& channel, grpc::ClientContext& context,
                                         const char* method) {
  using Factory = grpc::internal::ClientReaderWriterFactory<grpc::ByteBuffer, grpc::ByteBuffer>;
  return std::unique_ptr<ClientStream>(
      Factory::Create(&channel, RpcMethod(method, RpcMethod::BIDI_STREAMING), &context));
}

grpc::Status CallUnary(grpc::Channel& channel, grpc::ClientContext& context, const char* method,
                       std::string request, std::string& response) {
  grpc::ByteBuffer buffer;
  grpc::Status status =
      grpc::internal::BlockingUnaryCall(&channel, RpcMethod(method, RpcMethod::NORMAL_RPC),
                                        &context, ToBuffer(std::move(request)), &buffer);
  CopyBuffer(buffer, response);
  return status;
}

}  // namespace gpuwire::wire
