// Carries a gRPC stream's messages to a worker and back, without looking into them.

#ifndef GPUWIRE_SERVER_GATEWAY_RELAY_H_
#define GPUWIRE_SERVER_GATEWAY_RELAY_H_

#include <cstddef>

#include "grpcpp/server_context.h"
#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/sync_stream.h"
#include "server/gateway/worker_process.h"

namespace gpuwire::gateway {

using ServerStream = grpc::ServerReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

struct Route {
  wire::Ring& to_worker;
  wire::Ring& from_worker;
  size_t max_message_bytes;
  bool uses_slots;    // Its large messages go through the lanes' ChunkSlots.
  bool ends_session;  // The worker stops when the client has finished this stream.
};

// Returns when the client has finished or the worker has gone. In the second case the stream has
// been ended with the reason. A broken stream may have lost a message, so it stops the worker.
void Relay(grpc::ServerContext& context, ServerStream& stream, WorkerProcess& worker, Route route);

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_RELAY_H_
