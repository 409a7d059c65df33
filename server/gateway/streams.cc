#include "server/gateway/streams.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "gpuwire/v1/session.pb.h"
#include "proto/wire/grpc_bytes.h"
#include "proto/wire/protocol.h"

namespace gpuwire::gateway {
namespace {

using absl::StrCat;
using grpc::ByteBuffer;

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

absl::Status Streams::Run(Context& context, ServerStream& stream) {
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
  const Found opened = admission_.open(context, first.hello());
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

absl::Status Streams::Transfer(Context& context, ServerStream& stream) {
  const Found session = admission_.find(context, MetadataOf(context, wire::kTokenKey));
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

}  // namespace gpuwire::gateway
