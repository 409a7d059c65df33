#include "server/gateway/service.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "gpuwire/v1/session.pb.h"
#include "proto/wire/grpc_bytes.h"
#include "proto/wire/protocol.h"
#include "proto/wire/spec.h"

namespace gpuwire::gateway {
namespace {

using Kind = Sessions::Kind;

}  // namespace

Service::Service(Sessions& sessions, std::vector<std::string> devices)
    : sessions_(sessions),
      devices_(std::move(devices)),
      streams_(sessions, {.open =
                              [this](const Context& context, const v1::Hello& hello) {
                                return sessions_.Open(
                                    Kind::kStream,
                                    absl::StrCat(hello.client(), " at ", context.peer()));
                              },
                          .find =
                              [this](const Context&, const std::string& token) {
                                return sessions_.Find(Kind::kStream, token);
                              }}) {
  methods_.AddStream(wire::kRunMethod, std::bind_front(&Streams::Run, &streams_));
  methods_.AddStream(wire::kTransferMethod, std::bind_front(&Streams::Transfer, &streams_));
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
  return sessions_.Find(kind, MetadataOf(context, wire::kTokenKey));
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
