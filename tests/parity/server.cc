// A mock server on a free loopback port. It runs nothing: it notes each request, and makes up a
// response. It prints its address, then answers each number on its input with a line that describes
// the calls since the last one. Responses depend only on that number and on the requests that
// follow it, so that two clients can be given the same ones.

#include "grpcpp/server.h"

#include <unistd.h>

#include <iostream>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"
#include "gpuwire/v1/session.pb.h"
#include "grpcpp/security/server_credentials.h"
#include "proto/wire/codec.h"
#include "proto/wire/grpc_bytes.h"
#include "proto/wire/grpc_tuning.h"
#include "proto/wire/protocol.h"
#include "server/gateway/method_table.h"
#include "tests/parity/messages.h"

namespace gpuwire::parity {
namespace {

constexpr uint64_t kCallsInAStep = 7;  // A prime, so that steps differ in every remainder.

// Every copy rides in its request or response.
void Welcome(v1::Welcome& welcome) {
  welcome.set_version(wire::kMaxVersion);
  v1::Limits& limits = *welcome.mutable_limits();
  limits.set_max_request_bytes(wire::kMaxRequestBytes);
  limits.set_call_window_bytes(wire::kCallWindowBytes);
  limits.set_inline_bytes(wire::kMaxInlineCopy);
  limits.set_chunk_bytes(wire::kChunkBytes);
}

struct Mock {
  void Answer(const v1::Call& call, const wire::OperationSpec& operation, v1::Reply& reply) {
    const std::scoped_lock lock(mutex);
    absl::StrAppend(&notes, DescribeRequest(operation, call.request()), " on device ",
                    call.device(),
                    call.mirror() != 0 ? absl::StrCat(" with mirror ", call.mirror()) : "",
                    call.stop() != 0 ? " with a stop" : "", "; ");
    if (std::optional<std::string> response = MakeResponse(operation, call.request(), serial++)) {
      reply.set_response(*std::move(response));
      if (operation.Find(wire::Role::kAllocates) >= 0) reply.set_allocated_bytes(kAllocationBytes);
    } else {
      reply.mutable_status()->set_code(operation.BadRangeStatus());
    }
    wire::Value values[wire::kMaxFields];
    const bool selects = operation.device_selector >= 0 &&
                         wire::DecodeFields(call.request(), operation.request(), values);
    reply.set_device(selects ? static_cast<int>(values[operation.device_selector].number)
                             : call.device());
  }

  absl::Status Run(gateway::ServerStream& stream) {
    grpc::ByteBuffer buffer;
    v1::RunRequest request;
    for (uint64_t sequence = 0;
         stream.Read(&buffer) && request.ParseFromString(wire::ToString(buffer)); ++sequence) {
      v1::RunResponse response;
      response.set_sequence(sequence);
      if (request.has_hello()) Welcome(*response.mutable_welcome());
      for (uint64_t number = request.first_sequence(); const v1::Call& call : request.calls()) {
        response.set_acknowledged(number++);
        const wire::OperationSpec* const operation = wire::FindOperation(call.operation());
        if (operation == nullptr) continue;  // A notice.
        v1::Reply reply;
        reply.set_call(response.acknowledged());
        Answer(call, *operation, reply);
        if (call.delivery() != v1::DELIVERY_PIPELINED) *response.add_replies() = std::move(reply);
      }
      stream.Write(wire::ToBuffer(response.SerializeAsString()));
    }
    return absl::OkStatus();
  }

  std::mutex mutex;
  std::string notes;
  uint64_t serial = 0;
};

int Serve() {
  wire::PollInCallingThreads();
  Mock mock;
  gateway::MethodTable methods;
  methods.AddStream(wire::kRunMethod, [&](grpc::ServerContext&, gateway::ServerStream& stream) {
    return mock.Run(stream);
  });
  int port = 0;
  grpc::ServerBuilder builder;
  builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port);
  methods.RegisterWith(builder);
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  std::cout << "127.0.0.1:" << port << "\n";
  // Reading flushes the output.
  for (uint64_t step = 0; std::cin >> step;) {
    const std::scoped_lock lock(mock.mutex);
    mock.serial = step * kCallsInAStep;
    std::cout << std::exchange(mock.notes, "") << "\n";
  }
  _exit(0);  // The server would wait for its sessions to end.
}

}  // namespace
}  // namespace gpuwire::parity

int main() { return gpuwire::parity::Serve(); }
