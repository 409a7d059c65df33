#include "proto/wire/grpc_bytes.h"

#include <utility>
#include <vector>

#include "absl/synchronization/notification.h"
#include "grpcpp/impl/client_unary_call.h"

namespace gpuwire::wire {

using grpc::internal::RpcMethod;

grpc::Slice ToSlice(std::string bytes) {
  if (bytes.size() <= 4096) return grpc::Slice(bytes);  // One allocation instead of two.
  auto* owned = new std::string(std::move(bytes));
  return {owned->data(), owned->size(), [](void* p) { delete static_cast<std::string*>(p); },
          owned};
}

grpc::ByteBuffer ToBuffer(std::string bytes) {
  const grpc::Slice slice = ToSlice(std::move(bytes));
  return {&slice, 1};
}

void Join(const std::vector<grpc::Slice>& slices, std::string& bytes) {
  size_t size = 0;
  for (const grpc::Slice& slice : slices) size += slice.size();
  bytes.clear();
  bytes.reserve(size);
  for (const grpc::Slice& slice : slices) bytes.append(View(slice));
}

void CopyBuffer(const grpc::ByteBuffer& buffer, std::string& bytes) {
  std::vector<grpc::Slice> slices;
  if (!buffer.Dump(&slices).ok()) slices.clear();  // It holds no message.
  Join(slices, bytes);
}

std::string ToString(const grpc::ByteBuffer& buffer) {
  std::string bytes;
  CopyBuffer(buffer, bytes);
  return bytes;
}

bool WriteInPlace(const grpc::Slice& header, std::string_view data,
                  absl::FunctionRef<bool(const grpc::ByteBuffer&)> write) {
  if (data.empty()) return write({&header, 1});
  absl::Notification released;
  bool written = false;
  {
    const grpc::Slice slices[] = {
        header,
        {const_cast<char*>(data.data()), data.size(),
         [](void* note) { static_cast<absl::Notification*>(note)->Notify(); }, &released}};
    written = write({slices, 2});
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
