#include "server/gateway/service.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "gpuwire/v1/session.pb.h"
#include "proto/wire/grpc_bytes.h"
#include "proto/wire/protocol.h"
#include "proto/wire/spec.h"

namespace gpuwire::gateway {
namespace {

using absl::StrCat;
using grpc::ByteBuffer;

using Kind = Sessions::Kind;

absl::StatusOr<uint32_t> AgreeOnVersion(const v1::Hello& hello) {
  const uint32_t version = std::min(hello.max_version(), wire::kMaxVersion);
  if (version >= std::max(hello.min_version(), wire::kMinVersion)) return version;
  return absl::FailedPreconditionError(
      StrCat("the client speaks protocol versions ", hello.min_version(), " to ",
             hello.max_version(), ", and this server (gpuwire ", wire::kRelease, ") ",
             wire::kMinVersion, " to ", wire::kMaxVersion, "; upgrade the older one"));
}

std::string WelcomeMessage(uint32_t version, const v1::Hello& hello, const Session& session,
                           const Options& options) {
  v1::RunResponse response;
  v1::Welcome& welcome = *response.mutable_welcome();
  welcome.set_version(version);
  welcome.set_token(session.token);
  welcome.set_session(session.number);
  welcome.set_backend(options.backend);
  if (!options.shm_dir.empty() &&
      std::ranges::count(hello.features(), v1::FEATURE_SHARED_MEMORY) != 0) {
    welcome.add_features(v1::FEATURE_SHARED_MEMORY);
  }
  v1::Limits& limits = *welcome.mutable_limits();
  limits.set_max_request_bytes(wire::kMaxRequestBytes);
  limits.set_call_window_bytes(wire::kCallWindowBytes);
  limits.set_inline_bytes(wire::kInlineBytes);
  limits.set_chunk_bytes(wire::kChunkBytes);
  limits.set_eager_bytes(wire::kEagerBytes);
  return response.SerializeAsString();
}

}  // namespace

Service::Service(Sessions& sessions, std::vector<std::string> devices)
    : sessions_(sessions), devices_(std::move(devices)) {
  methods_.AddStream(wire::kRunMethod, std::bind_front(&Service::Run, this));
  methods_.AddStream(wire::kTransferMethod, std::bind_front(&Service::Transfer, this));
  methods_.AddUnary(wire::kOpenSessionMethod,
                    [this](Context& context, const std::string&) { return OpenSession(context); });
  methods_.AddUnary(wire::kCloseSessionMethod,
                    [this](Context& context, const std::string&) { return CloseSession(context); });
  methods_.AddUnary(wire::kGetServerInfoMethod,
                    [this](Context&, const std::string&) { return GetServerInfo(); });
  for (const wire::OperationSpec& operation : wire::Operations()) {
    methods_.AddUnary(operation.method,
                      std::bind_front(&Service::CallOperation, this, operation.id));
  }
}

absl::StatusOr<std::shared_ptr<Session>> Service::FindSession(Kind kind, const Context& context) {
  const auto token = context.client_metadata().find(wire::kTokenKey);
  const bool given = token != context.client_metadata().end();
  return sessions_.Find(kind, given ? std::string(token->second.begin(), token->second.end()) : "");
}

absl::Status Service::Run(Context& context, ServerStream& stream) {
  ByteBuffer buffer;
  v1::RunRequest first;
  if (!stream.Read(&buffer) || !first.ParseFromString(wire::ToString(buffer)) ||
      !first.has_hello() || !first.calls().empty()) {
    return absl::InvalidArgumentError("protocol error: the first request must hold only a hello");
  }
  const absl::StatusOr<uint32_t> version = AgreeOnVersion(first.hello());
  if (!version.ok()) return version.status();
  if (!first.hello().resume().empty()) {
    return absl::FailedPreconditionError("this server cannot resume a session");
  }
  const absl::StatusOr<std::shared_ptr<Session>> opened =
      sessions_.Open(Kind::kStream, StrCat(first.hello().client(), " at ", context.peer()));
  if (!opened.ok()) return opened.status();

  Session& session = **opened;
  wire::Lanes& lanes = session.worker->lanes();
  if (stream.Write(
          wire::ToBuffer(WelcomeMessage(*version, first.hello(), session, sessions_.options())))) {
    Relay(context, stream, *session.worker,
          {.to_worker = lanes.calls,
           .from_worker = lanes.replies,
           .max_message_bytes = wire::kMaxMessageBytes,
           .uses_slots = false,
           .ends_session = true});
  }
  return sessions_.Close(session, absl::OkStatus());
}

absl::Status Service::Transfer(Context& context, ServerStream& stream) {
  const absl::StatusOr<std::shared_ptr<Session>> session = FindSession(Kind::kStream, context);
  if (!session.ok()) return session.status();
  WorkerProcess& worker = *(*session)->worker;
  Relay(context, stream, worker,
        {.to_worker = worker.lanes().uploads,
         .from_worker = worker.lanes().downloads,
         .max_message_bytes = wire::kChunkBytes + 64,
         .uses_slots = true,
         .ends_session = false});
  return worker.stopped() ? worker.Wait() : absl::OkStatus();
}

absl::StatusOr<std::string> Service::OpenSession(const Context& context) {
  const absl::StatusOr<std::shared_ptr<Session>> session =
      sessions_.Open(Kind::kTyped, "typed RPCs at " + context.peer());
  if (!session.ok()) return session.status();
  v1::OpenSessionResponse response;
  response.set_token((*session)->token);
  return response.SerializeAsString();
}

absl::StatusOr<std::string> Service::CloseSession(const Context& context) {
  const absl::StatusOr<std::shared_ptr<Session>> session = FindSession(Kind::kTyped, context);
  if (!session.ok()) return session.status();
  sessions_.Close(**session, absl::OkStatus()).IgnoreError();  // It has ended either way.
  return v1::CloseSessionResponse().SerializeAsString();
}

absl::StatusOr<std::string> Service::CallOperation(uint32_t id, Context& context,
                                                   std::string request) {
  const absl::StatusOr<std::shared_ptr<Session>> session = FindSession(Kind::kTyped, context);
  if (!session.ok()) return session.status();
  return (*session)->typed->Call(id, std::move(request), [&] { return context.IsCancelled(); });
}

std::string Service::GetServerInfo() const {
  v1::GetServerInfoResponse response;
  response.set_release(wire::kRelease);
  response.set_min_version(wire::kMinVersion);
  response.set_max_version(wire::kMaxVersion);
  response.set_backend(sessions_.options().backend);
  response.mutable_devices()->Assign(devices_.begin(), devices_.end());
  response.set_sessions(sessions_.size());
  return response.SerializeAsString();
}

}  // namespace gpuwire::gateway
