// gRPC calls whose messages are plain bytes, so that they can be forwarded or framed without being
// parsed.

#ifndef GPUWIRE_PROTO_WIRE_GRPC_BYTES_H_
#define GPUWIRE_PROTO_WIRE_GRPC_BYTES_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "grpcpp/channel.h"
#include "grpcpp/client_context.h"
#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/sync_stream.h"

namespace gpuwire::wire {

using ClientStream = grpc::ClientReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

inline std::string_view View(const grpc::Slice& slice) {
  return {reinterpret_cast<const char*>(slice.begin()), slice.size()};
}
grpc::Slice ToSlice(std::string bytes);
grpc::ByteBuffer ToBuffer(std::string bytes);
void Join(const std::vector<grpc::Slice>& slices, std::string& bytes);
void CopyBuffer(const grpc::ByteBuffer& buffer, std::string& bytes);
std::string ToString(const grpc::ByteBuffer& buffer);

// Has `write` send both as one message, with `data` not copied, and waits until gRPC has let go of
// it.
bool WriteInPlace(const grpc::Slice& header, std::string_view data,
                  absl::FunctionRef<bool(const grpc::ByteBuffer&)> write);

// Both block, and `method` must outlive the call.
std::unique_ptr<ClientStream> OpenStream(grpc::Channel& channel, grpc::ClientContext& context,
                                         const char* method);
grpc::Status CallUnary(grpc::Channel& channel, grpc::ClientContext& context, const char* method,
                       std::string request, std::string& response);

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_GRPC_BYTES_H_
