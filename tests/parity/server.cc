// A mock server on a free loopback port. It runs nothing: it notes each request, and makes up a
// response. It prints its address, then answers each number on its input with a line that describes
// the calls since the last one. Responses depend only on that number and on the requests that
// follow it, so that two clients can be given the same ones.

#include "grpcpp/server.h"

#include <unistd.h>

#include <condition_variable>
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

// Every copy may ride in its request or response.
void Welcome(v1::Welcome& welcome) {
  welcome.set_version(wire::kMaxVersion);
  v1::Limits& limits = *welcome.mutable_limits();
  limits.set_max_request_bytes(wire::kMaxRequestBytes);
  limits.set_call_window_bytes(wire::kCallWindowBytes);
  limits.set_inline_bytes(wire::kMaxInlineCopy);
  limits.set_chunk_bytes(wire::kChunkBytes);
}

v1::Reply MakeReply(const wire::OperationSpec& operation, const v1::Call& call, uint64_t serial) {
  v1::Reply reply;
  if (std::optional<std::string> response = MakeResponse(operation, call.request(), serial)) {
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
  return reply;
}

// One call stream.
class Responses {
 public:
  explicit Responses(gateway::ServerStream& stream) : stream_(stream) {}

  void Send(v1::RunResponse response) {
    response.set_sequence(sequence_++);
    stream_.Write(wire::ToBuffer(response.SerializeAsString()));
  }

 private:
  gateway::ServerStream& stream_;
  uint64_t sequence_ = 0;
};

class Mock {
 public:
  absl::Status Run(gateway::ServerStream& stream) {
    Responses responses(stream);
    grpc::ByteBuffer buffer;
    v1::RunRequest request;
    while (stream.Read(&buffer) && request.ParseFromString(wire::ToString(buffer))) {
      v1::RunResponse response;
      if (request.has_hello()) Welcome(*response.mutable_welcome());
      for (uint64_t number = request.first_sequence(); const v1::Call& call : request.calls()) {
        response.set_acknowledged(number);
        if (call.operation() != 0) *response.add_replies() = Answer(number, call, responses);
        ++number;
      }
      responses.Send(std::move(response));
    }
    return absl::OkStatus();
  }

  absl::Status Transfer(gateway::ServerStream& stream) {
    grpc::ByteBuffer buffer;
    v1::TransferRequest chunk;
    while (stream.Read(&buffer) && chunk.ParseFromString(wire::ToString(buffer))) {
      const std::scoped_lock lock(mutex_);
      upload_ += chunk.data();
      uploaded_.notify_one();
    }
    return absl::OkStatus();
  }

  std::string Take(uint64_t step) {
    const std::scoped_lock lock(mutex_);
    serial_ = step * kCallsInAStep;
    return std::exchange(notes_, "");
  }

 private:
  v1::Reply Answer(uint64_t number, const v1::Call& call, Responses& responses) {
    const wire::OperationSpec& operation = *wire::FindOperation(call.operation());
    std::unique_lock lock(mutex_);
    std::string request = call.request();
    v1::Reply reply = MakeReply(operation, call, serial_++);
    reply.set_call(number);
    // The C++ client cannot tell whether an upload fits an array, so it waits to be asked.
    if (call.chunked() && reply.status().code() == 0) {
      v1::RunResponse response;
      v1::UploadCredit& credit = *response.add_credits();
      credit.set_call(number);
      credit.set_limit(wire::kChunkBytes);
      responses.Send(std::move(response));
      uploaded_.wait(lock, [&] { return !upload_.empty(); });
      wire::AppendBytes(request, operation.fields[operation.bulk->field].number,
                        std::exchange(upload_, ""));
    }
    absl::StrAppend(&notes_, DescribeRequest(operation, request), " on device ", call.device(),
                    " in context <", call.context(), ">");
    if (call.mirror() != 0) absl::StrAppend(&notes_, " with mirror ", call.mirror());
    notes_ += call.stop() != 0 ? " with a stop; " : "; ";
    return reply;
  }

  std::mutex mutex_;
  std::condition_variable uploaded_;
  std::string upload_;
  std::string notes_;
  uint64_t serial_ = 0;
};

int Serve() {
  wire::PollInCallingThreads();
  Mock mock;
  gateway::MethodTable methods;
  methods.AddStream(wire::kRunMethod, [&](grpc::ServerContext&, gateway::ServerStream& stream) {
    return mock.Run(stream);
  });
  methods.AddStream(
      wire::kTransferMethod,
      [&](grpc::ServerContext&, gateway::ServerStream& stream) { return mock.Transfer(stream); });
  int port = 0;
  grpc::ServerBuilder builder;
  builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port);
  methods.RegisterWith(builder);
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  std::cout << "127.0.0.1:" << port << "\n";
  // Reading flushes the output.
  for (uint64_t step = 0; std::cin >> step;) std::cout << mock.Take(step) << "\n";
  _exit(0);  // The server would wait for its sessions to end.
}

}  // namespace
}  // namespace gpuwire::parity

int main() { return gpuwire::parity::Serve(); }
