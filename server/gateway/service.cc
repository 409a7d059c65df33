#include "server/gateway/service.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "gpuwire/v1/admin.pb.h"
#include "gpuwire/v1/session.pb.h"
#include "grpc/grpc_security_constants.h"
#include "proto/wire/address.h"
#include "proto/wire/admin_methods.h"
#include "proto/wire/credentials.h"
#include "proto/wire/protocol.h"
#include "proto/wire/spec.h"

namespace gpuwire::gateway {
namespace {

using absl::StrCat;
using Kind = Sessions::Kind;

// What the threads and buffers of a stream, and of a call beside its request, count as queued.
constexpr uint64_t kStreamBytes = 2 * wire::kMiB;
constexpr uint64_t kCallBytes = wire::kMiB / 4;

Credential CredentialOf(const grpc::ServerContext& context) {
  Credential credential;
  const std::string header = MetadataOf(context, wire::kAuthorizationKey);
  const std::string_view words = absl::StripAsciiWhitespace(header);  // So no token is empty.
  if (absl::StartsWithIgnoreCase(words, wire::kBearer)) {
    credential.token_hash =
        wire::HashToken(absl::StripAsciiWhitespace(words.substr(sizeof wire::kBearer - 1)));
  }
  const std::shared_ptr<const grpc::AuthContext> peer = context.auth_context();
  if (peer == nullptr) return credential;
  credential.has_certificate = !peer->FindPropertyValues(GRPC_X509_PEM_CERT_PROPERTY_NAME).empty();
  for (const char* property : {GRPC_X509_SAN_PROPERTY_NAME, GRPC_X509_CN_PROPERTY_NAME}) {
    for (const grpc::string_ref& name : peer->FindPropertyValues(property)) {
      credential.certificate_names.emplace_back(name.begin(), name.end());
    }
    if (!credential.certificate_names.empty()) break;
  }
  return credential;
}

// gRPC names a peer as in "ipv6:%5B::1%5D:50000".
bool IsLocalPeer(const std::string& peer) {
  return peer.starts_with("unix:") ||
         wire::IsLocal(
             absl::StrReplaceAll(peer, {{"ipv4:", ""}, {"ipv6:", ""}, {"%5B", "["}, {"%5D", "]"}}));
}

absl::Status CheckAdmin(const grpc::ServerContext& context, const Tenant& tenant) {
  if (tenant.name.empty() ? IsLocalPeer(context.peer()) : tenant.admin) return absl::OkStatus();
  return absl::PermissionDeniedError(
      tenant.name.empty() ? "without --tenants, only a client on its own machine is an admin"
                          : StrCat("tenant ", tenant.name, " is no admin"));
}

void DescribeWork(const Counters& counters, v1::SessionInfo& info) {
  using enum MeterPage::Counter;
  info.set_calls(SumOverLibraries(counters, kCalls));
  info.set_waits(SumOverLibraries(counters, kWaits));
  info.set_errors(SumOverLibraries(counters, kErrors) +
                  SumOverLibraries(counters, kDeferredErrors));
  info.set_bytes_to_device(counters[kUploadedBytes]);
  info.set_bytes_to_host(counters[kDownloadedBytes]);
  info.set_queue_seconds(counters[kQueueNanoseconds] / 1e9);
  info.set_run_seconds(counters[kRunNanoseconds] / 1e9);
}

absl::Status Malformed() { return absl::InvalidArgumentError("the request is malformed"); }

}  // namespace

Service::Service(Sessions& sessions, const Tenants& tenants, std::vector<std::string> devices)
    : sessions_(sessions),
      tenants_(tenants),
      devices_(std::move(devices)),
      streams_(sessions, {.open = std::bind_front(&Service::OpenStream, this),
                          .find = std::bind_front(&Service::FindStream, this)}) {
  AddStream(wire::kRunMethod, std::bind_front(&Streams::Run, &streams_));
  AddStream(wire::kTransferMethod, std::bind_front(&Streams::Transfer, &streams_));
  AddUnary(wire::kOpenSessionMethod, std::bind_front(&Service::OpenSession, this));
  AddUnary(wire::kCloseSessionMethod, std::bind_front(&Service::CloseSession, this));
  AddUnary(wire::kGetServerInfoMethod, std::bind_front(&Service::GetServerInfo, this));
  AddUnary(wire::kListSessionsMethod, std::bind_front(&Service::ListSessions, this));
  AddUnary(wire::kEndSessionMethod, std::bind_front(&Service::EndSession, this));
  for (const wire::OperationSpec& operation : wire::Operations()) {
    AddUnary(operation.method, std::bind_front(&Service::CallOperation, this, operation.id));
  }
}

void Service::AddUnary(const char* method, std::function<Response(Request&)> handler) {
  methods_.AddUnary(
      method,
      [this, handler = std::move(handler)](Context& context, std::string bytes) -> Response {
        absl::StatusOr<Caller> caller = Identify(context);
        if (!caller.ok()) return caller.status();
        Request request = {context, *std::move(caller), std::move(bytes)};
        return handler(request);
      });
}

void Service::AddStream(const char* method, MethodTable::Stream handler) {
  methods_.AddStream(method,
                     [this, handler = std::move(handler)](Context& context, ServerStream& stream) {
                       const absl::Status status = Identify(context).status();
                       return status.ok() ? handler(context, stream) : status;
                     });
}

absl::StatusOr<Caller> Service::Identify(const Context& context) const {
  Credential credential = CredentialOf(context);
  absl::StatusOr<std::shared_ptr<const Tenant>> tenant = tenants_.Identify(credential);
  if (tenant.ok()) return Caller{std::move(credential), *std::move(tenant)};
  tenants_.CountStranger();
  return tenant.status();
}

Sessions::Found Service::OpenStream(const Context& context, const v1::Hello& hello) {
  const absl::StatusOr<Caller> caller = Identify(context);
  if (!caller.ok()) return caller.status();
  return sessions_.Open(Kind::kStream, *caller,
                        StrCat(hello.client().substr(0, 100), " at ", context.peer()),
                        hello.gpus());
}

Sessions::Found Service::FindStream(const Context& context, const std::string& token) {
  const absl::StatusOr<Caller> caller = Identify(context);
  if (!caller.ok()) return caller.status();
  return sessions_.Find(Kind::kStream, *caller, token, kStreamBytes);
}

Sessions::Found Service::FindTyped(const Request& request, uint64_t queued_bytes) {
  return sessions_.Find(Kind::kTyped, request.caller, MetadataOf(request.context, wire::kTokenKey),
                        queued_bytes);
}

Service::Response Service::OpenSession(const Request& request) {
  v1::OpenSessionRequest wish;
  if (!wish.ParseFromString(request.bytes)) return Malformed();
  const Sessions::Found session = sessions_.Open(
      Kind::kTyped, request.caller, "typed RPCs at " + request.context.peer(), wish.gpus());
  if (!session.ok()) return session.status();
  v1::OpenSessionResponse response;
  response.set_token((*session)->token);
  return response.SerializeAsString();
}

Service::Response Service::CloseSession(const Request& request) {
  const Sessions::Found session = FindTyped(request, 0);
  if (!session.ok()) return session.status();
  sessions_.Close(**session, absl::OkStatus()).IgnoreError();  // It has ended either way.
  return v1::CloseSessionResponse().SerializeAsString();
}

Service::Response Service::CallOperation(uint32_t id, Request& request) {
  const Sessions::Found session = FindTyped(request, kCallBytes + request.bytes.size());
  if (!session.ok()) return session.status();
  return (*session)->typed->Call(id, std::move(request.bytes),
                                 [&] { return request.context.IsCancelled(); });
}

Service::Response Service::GetServerInfo(const Request& request) const {
  const Tenant& tenant = *request.caller.tenant;
  v1::GetServerInfoResponse response;
  response.set_release(wire::kRelease);
  response.set_min_version(wire::kMinVersion);
  response.set_max_version(wire::kMaxVersion);
  response.set_backend(sessions_.options().backend);
  if (tenant.admin) {
    response.mutable_devices()->Assign(devices_.begin(), devices_.end());
  } else {
    for (const uint32_t gpu : tenant.gpus) response.add_devices(devices_[gpu]);
  }
  response.set_sessions(std::ranges::count_if(sessions_.All(), [&](const auto& session) {
    return tenant.admin || session->owner.tenant->name == tenant.name;
  }));
  response.set_load(sessions_.Load(tenant.gpus));
  response.set_draining(sessions_.draining());
  return response.SerializeAsString();
}

Service::Response Service::ListSessions(const Request& request) const {
  if (absl::Status s = CheckAdmin(request.context, *request.caller.tenant); !s.ok()) return s;
  v1::ListSessionsResponse response;
  for (const std::shared_ptr<Session>& session : sessions_.All()) {
    if (session->worker->stopped()) continue;
    v1::SessionInfo& info = *response.add_sessions();
    info.set_session(session->number);
    info.set_tenant(session->owner.tenant->name);
    info.set_client(session->client);
    info.set_worker(session->worker->pid());
    info.set_age_seconds(absl::ToInt64Seconds(absl::Now() - session->opened));
    info.mutable_gpus()->Assign(session->gpus.begin(), session->gpus.end());
    info.set_device_memory(session->Held(Resource::kDeviceMemory));
    info.set_pinned_memory(session->Held(Resource::kPinnedMemory));
    DescribeWork(session->meter->Read(), info);
  }
  return response.SerializeAsString();
}

Service::Response Service::EndSession(const Request& request) {
  if (absl::Status s = CheckAdmin(request.context, *request.caller.tenant); !s.ok()) return s;
  v1::EndSessionRequest wish;
  if (!wish.ParseFromString(request.bytes)) return Malformed();
  for (const std::shared_ptr<Session>& session : sessions_.All()) {
    if (session->number != wish.session()) continue;
    const std::string& admin = request.caller.tenant->name;
    const std::string reason = StrCat("an admin ended it", admin.empty() ? "" : ": ", admin);
    sessions_.Close(*session, absl::UnavailableError(reason)).IgnoreError();
    return v1::EndSessionResponse().SerializeAsString();
  }
  return absl::NotFoundError(StrCat("no session ", wish.session(), " is open"));
}

}  // namespace gpuwire::gateway
