#include "server/gateway/streams.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "gpuwire/v1/session.pb.h"
#include "proto/wire/features.h"
#include "proto/wire/grpc_bytes.h"
#include "proto/wire/protocol.h"
#include "server/gateway/relay.h"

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

bool CanResume(const v1::Hello& hello, const Options& options) {
  return options.grace_period > absl::ZeroDuration() &&
         wire::HasFeature(hello, v1::FEATURE_RESUMPTION);
}

absl::Status CannotResume() {
  return absl::FailedPreconditionError("this session cannot be resumed");
}

std::string WelcomeMessage(uint32_t version, const v1::Hello& hello, const Session& session,
                           const Options& options) {
  v1::RunResponse response;
  v1::Welcome& welcome = *response.mutable_welcome();
  welcome.set_version(version);
  welcome.set_token(session.token);
  welcome.set_session(session.number);
  welcome.set_backend(options.backend);
  if (!options.shm_dir.empty() && wire::HasFeature(hello, v1::FEATURE_SHARED_MEMORY)) {
    welcome.add_features(v1::FEATURE_SHARED_MEMORY);
  }
  v1::Limits& limits = *welcome.mutable_limits();
  limits.set_max_request_bytes(wire::kMaxRequestBytes);
  limits.set_call_window_bytes(wire::kCallWindowBytes);
  limits.set_inline_bytes(wire::kInlineBytes);
  limits.set_chunk_bytes(wire::kChunkBytes);
  limits.set_eager_bytes(wire::kEagerBytes);
  limits.set_chunk_step(wire::kChunkStep);
  if (CanResume(hello, options)) {
    welcome.add_features(v1::FEATURE_RESUMPTION);
    limits.set_grace_ms(absl::ToInt64Milliseconds(options.grace_period));
    limits.set_heartbeat_ms(absl::ToInt64Milliseconds(options.heartbeat));
  }
  return response.SerializeAsString();
}

}  // namespace

absl::Status Streams::Run(Context& context, ServerStream& stream) {
  const std::shared_ptr<void> counted = Count();
  ByteBuffer buffer;
  v1::RunRequest first;
  if (!stream.Read(&buffer) || !first.ParseFromString(wire::ToString(buffer)) ||
      !first.has_hello() || !first.calls().empty()) {
    return absl::InvalidArgumentError("protocol error: the first request must hold only a hello");
  }
  const absl::StatusOr<uint32_t> version = AgreeOnVersion(first.hello());
  if (!version.ok()) return version.status();
  if (!first.hello().resume().empty()) return Resume(context, stream, first);
  const Found opened = admission_.open(context, first.hello());
  if (!opened.ok()) return opened.status();

  Session& session = **opened;
  const Options& options = sessions_.options();
  std::shared_ptr<Relay> relay;
  if (CanResume(first.hello(), options)) {
    const std::scoped_lock lock(mutex_);
    relay = AddRelay(*opened, 0);
    if (drain_deadline_) relay->Drain(*drain_deadline_);
  }
  if (!stream.Write(wire::ToBuffer(WelcomeMessage(*version, first.hello(), session, options)))) {
    session.worker->Stop(absl::OkStatus());
  }
  if (relay != nullptr) return CarryCalls(session, *relay, context, stream, {});
  Relay(Route::ForCalls(*opened), std::nullopt).Carry(context, stream, {});
  return sessions_.Close(session, absl::OkStatus());
}

absl::Status Streams::Resume(Context& context, ServerStream& stream, const v1::RunRequest& first) {
  const Found session = admission_.find(context, first.hello().resume());
  if (absl::IsNotFound(session.status())) {
    return absl::NotFoundError(
        "the server no longer has it: it has ended, or the server restarted");
  }
  if (!session.ok()) return session.status();
  const std::shared_ptr<Relay> relay = RelayOf(*session, 0);
  if (relay == nullptr) return CannotResume();
  return CarryCalls(**session, *relay, context, stream, first.receipt());
}

absl::Status Streams::CarryCalls(Session& session, Relay& relay, Context& context,
                                 ServerStream& stream, const v1::Receipt& first) {
  relay.Carry(context, stream, first);
  if (session.worker->stopped()) {
    sessions_.Close(session, absl::OkStatus()).IgnoreError();  // The relay has the reason too.
    const std::scoped_lock lock(mutex_);
    relays_.erase(relays_.lower_bound({session.number, 0}),
                  relays_.lower_bound({session.number + 1, 0}));
  }
  return relay.Ending();
}

absl::Status Streams::Transfer(Context& context, ServerStream& stream) {
  const std::shared_ptr<void> counted = Count();
  const Found found = admission_.find(context, MetadataOf(context, wire::kTokenKey));
  if (!found.ok()) return found.status();
  Session& session = **found;
  const std::string number = MetadataOf(context, wire::kStripeKey);
  if (number.empty()) {
    Relay(Route::ForChunks(*found), std::nullopt).Carry(context, stream, {});
    return session.worker->stopped() ? session.worker->Wait() : absl::OkStatus();
  }
  int stripe = 0;
  if (!absl::SimpleAtoi(number, &stripe) || stripe < 1 || stripe > wire::kMostStripes) {
    return absl::InvalidArgumentError(
        StrCat("protocol error: `", wire::kStripeKey, "` must be 1 to ", wire::kMostStripes));
  }
  ByteBuffer buffer;
  if (!stream.Read(&buffer)) return absl::UnavailableError("the stream ended before its receipt");
  const std::optional<v1::Receipt> receipt = wire::DecodeReceipt(wire::ToString(buffer));
  if (!receipt) return absl::InvalidArgumentError("protocol error: a stripe starts with a receipt");
  const std::shared_ptr<Relay> relay = RelayOf(*found, stripe);
  if (relay == nullptr) return CannotResume();
  relay->Carry(context, stream, *receipt);
  return relay->Ending();
}

void Streams::Drain(absl::Time deadline) {
  const std::scoped_lock lock(mutex_);
  drain_deadline_ = deadline;
  for (const auto& [key, relay] : relays_) {
    if (key.second == 0) relay->Drain(deadline);
  }
}

void Streams::AwaitNone(absl::Time deadline) {
  std::unique_lock lock(mutex_);
  closed_.wait_until(lock, absl::ToChronoTime(deadline), [&] { return open_ == 0; });
}

std::shared_ptr<void> Streams::Count() {
  const std::scoped_lock lock(mutex_);
  ++open_;
  return {nullptr, [this](void* /*nothing*/) {
            const std::scoped_lock again(mutex_);
            if (--open_ == 0) closed_.notify_all();
          }};
}

std::shared_ptr<Relay> Streams::RelayOf(const std::shared_ptr<Session>& session, int stripe) {
  const std::scoped_lock lock(mutex_);
  if (!relays_.contains({session->number, 0})) return nullptr;
  const auto found = relays_.find({session->number, stripe});
  return found != relays_.end() ? found->second : AddRelay(session, stripe);
}

// Under the mutex.
std::shared_ptr<Relay> Streams::AddRelay(const std::shared_ptr<Session>& session, int stripe) {
  const Options& options = sessions_.options();
  return relays_[{session->number, stripe}] = std::make_shared<Relay>(
             stripe == 0 ? Route::ForCalls(session) : Route::ForChunks(session),
             Relay::Resumption{absl::ToChronoNanoseconds(options.grace_period),
                               absl::ToChronoNanoseconds(options.heartbeat)});
}

}  // namespace gpuwire::gateway
