#include "client-cpp/connection.h"

#include <link.h>

#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client-cpp/call_link.h"
#include "client-cpp/chunk_link.h"
#include "client-cpp/log.h"
#include "proto/wire/c_function.h"
#include "proto/wire/grpc_tuning.h"
#include "proto/wire/servers.h"

namespace gpuwire::client {
namespace {

using absl::StrCat;

// Whether a loaded object, other than gRPC's own and gpuwire's, was linked against gRPC.
int LinksGrpc(dl_phdr_info* object, size_t /*size*/, void* /*data*/) {
  const std::string_view path = object->dlpi_name;
  const std::string_view file = path.substr(path.rfind('/') + 1);
  if (file.starts_with("libgrpc") || file.starts_with("libgpuwire")) return 0;
  for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    if (segment.p_type != PT_DYNAMIC) continue;
    const auto* entries = wire::FromSlot<const ElfW(Dyn)*>(object->dlpi_addr + segment.p_vaddr);
    const char* strings = nullptr;
    for (const ElfW(Dyn)* entry = entries; entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag != DT_STRTAB) continue;
      // The loader has made it absolute, except where the section is read-only.
      const uint64_t address = entry->d_un.d_ptr;
      strings = wire::FromSlot<const char*>(
          address < object->dlpi_addr ? address + object->dlpi_addr : address);
    }
    for (const ElfW(Dyn)* entry = entries; strings != nullptr && entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag != DT_NEEDED) continue;
      if (std::string_view(strings + entry->d_un.d_val).starts_with("libgrpc")) return 1;
    }
  }
  return 0;
}

void UndoCall(Connection& connection, const Ticket& ticket, const v1::CallStatus& status) {
  const wire::LibrarySpec& library = *wire::Operations()[ticket.function->operation].library;
  Log(StrCat(ticket.function->name,
             " failed after it had returned: ", library.status_name(status.code()),
             status.detail().empty() ? "" : ": ", status.detail()));
  if (ticket.shape != nullptr) ticket.shape->forgotten = true;
  if (ticket.stop != 0) connection.stops().Reach(ticket.stop, status.code());
  Connection::Mirror& mirror = connection.mirror;
  const std::scoped_lock lock(mirror.mutex);
  Undo(ticket.targets, mirror.handles);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(
    const Settings& settings, const std::shared_ptr<SessionNews>& news) {
  static std::once_flag tuned;
  std::call_once(tuned, [] {
    if (dl_iterate_phdr(LinksGrpc, nullptr) == 0) wire::PollInCallingThreads();
  });
  std::unique_ptr<Connection> connection;
  absl::Status status = wire::OpenOnLeastLoaded(settings.server, [&](const wire::Endpoint& server) {
    Settings chosen = settings;
    chosen.server = server;
    connection.reset(new Connection(chosen, news));
    const absl::Status connected = connection->calls_->Connect(chosen);
    return connected.ok() ? connected : wire::ExplainFailure(server, connected);
  });
  if (!status.ok()) return status;
  return connection;
}

Connection::Connection(Settings settings, const std::shared_ptr<SessionNews>& news)
    : settings_(std::move(settings)),
      calls_(std::make_unique<CallLink>(
          settings_.server,
          CallLink::Listener{.on_deferred_failure = std::bind_front(UndoCall, std::ref(*this)),
                             .on_response = std::bind_front(&Connection::Receive, this),
                             .on_loss =
                                 [this, news](const std::string& reason) {
                                   MarkLost();
                                   Log(StrCat("the session with ", settings_.server.address,
                                              " is lost: ", reason));
                                   news->lost.Tell(reason);
                                 },
                             .on_draining =
                                 [news](std::chrono::milliseconds left) {
                                   news->draining.Tell(std::chrono::system_clock::now() + left);
                                 }})) {}

// First, or the end of the chunk link would look like a loss.
Connection::~Connection() { End(); }

void Connection::End() {
  calls_->BeginClosing();
  calls_->loss_reason();
  MarkLost();
}

void Connection::MarkLost() {
  lost_ = true;
  stops_.FailAll(wire::kRuntimeLibrary.Status(wire::Failure::kSessionLost));
}

bool Connection::Receive(const v1::RunResponse& response) {
  stops_.SeeFinishedWrites();  // A reply may imply that a callback has run.
  for (const v1::Patch& patch : response.patches()) {
    const bool fits = patch.stop() == 0 ? mirror.regions.Apply(patch.offset(), patch.data())
                                        : stops_.Store(patch.stop(), patch.offset(), patch.data());
    if (!fits) return false;
  }
  for (const v1::Stop& stop : response.stops()) {
    stop.function() == 0 ? stops_.Reach(stop.stop(), stop.status())
                         : stops_.ReachFunction(stop.stop(), stop.function());
  }
  return true;
}

ChunkLink& Connection::chunks() {
  std::call_once(chunks_opened_,
                 [&] { chunks_ = std::make_unique<ChunkLink>(settings_.server, *calls_, crew_); });
  return *chunks_;
}

SameHost* Connection::same_host() const { return calls_->same_host(); }

bool Connection::healthy() const { return !lost_ && !calls_->poisoned(); }

bool Connection::trusts_shapes() const {
  return !settings_.every_call_waits && healthy() && !capturing();
}

const std::string& Connection::backend() const { return calls_->welcome().backend(); }

Statistics Connection::statistics() {
  const std::scoped_lock lock(mirror.mutex);
  return {
      .calls = calls_->call_count(), .waits = calls_->wait_count(), .shapes = mirror.shapes.size()};
}

void Connection::EndThread(uint64_t thread) {
  v1::Call notice;
  notice.set_thread(thread);
  notice.set_delivery(v1::DELIVERY_PIPELINED);
  notice.set_thread_ended(true);
  calls_->Issue(std::move(notice), {}, nullptr);
}

}  // namespace gpuwire::client
