#include "client-cpp/host_side.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "client-cpp/chunk_link.h"
#include "client_helpers.h"
#include "common/cuda_api.h"
#include "proto/wire/codec.h"
#include "proto/wire/protocol.h"

namespace gpuwire::client {

using wire::Role;

Outcome Share(const Caller& caller, HostRegion& region) {
  if (region.shared) return {};
  const std::scoped_lock lock(region.sharing);
  if (region.shared) return {};
  // Its mirror is about to be zeroed.
  if (region.uploads != 0 || region.downloads != 0) {
    if (Outcome outcome = caller.SynchronizeDevice(); !outcome.ok()) return outcome;
  }
  region.shadow = wire::Shadow::Make(wire::FromSlot<char*>(region.address), region.size);
  if (region.shadow == nullptr) {
    return {cudaErrorMemoryAllocation, "this process has no room for a second copy"};
  }
  Outcome outcome = caller.Call(helper::kShareMemory, region.mirror->address);
  if (outcome.ok()) caller.connection.mirror.regions.MarkShared(region);
  return outcome;
}

bool StreamsUseHost(Connection& connection) {
  return !connection.stops().empty() || connection.mirror.regions.has_shared();
}

Outcome AskIfCaptured(const Caller& caller, uint64_t stream, bool& captured) {
  static const size_t kFunction = FunctionNamed("cuStreamIsCapturing");
  int status = CU_STREAM_CAPTURE_STATUS_NONE;
  const Outcome outcome =
      caller.connection.capturing() ? caller.Call(kFunction, stream, &status) : Outcome();
  captured = status != CU_STREAM_CAPTURE_STATUS_NONE;
  // The program's own call will fail for that, with its own effects.
  return outcome.status == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT ? Outcome() : outcome;
}

Outcome HostSide::Plan(Stops::Callback callback) {
  Connection& connection = caller_.connection;
  const wire::OperationSpec& operation = request_.operation();
  if (callback) stop_ = connection.stops().Add({.callback = std::move(callback)});

  // As in CUDA, these come after what is queued, whose part on the host must be over too.
  Outcome outcome;
  if (const int field = operation.Find(Role::kFrees); field >= 0) {
    const bool on_host = connection.mirror.regions.AtMirror(request_.slot(field)) != nullptr;
    if (on_host && !connection.stops().empty()) outcome = caller_.SynchronizeDevice();
  } else if (operation.bulk != nullptr && IsBlockingCopy()) {
    const bool uploads = operation.Find(Role::kUpload) >= 0;
    if (uploads ? StreamsUseHost(connection) : !connection.stops().empty()) {
      outcome = caller_.SynchronizeStream(0);
    }
  }
  if (outcome.ok() && !connection.mirror.regions.empty()) outcome = PlanOperands();
  if (outcome.ok() && !connection.mirror.regions.empty()) outcome = PlanKernel();
  if (outcome.ok() && !connection.mirror.regions.empty()) outcome = ShareWhatATableNames();
  if (!outcome.ok()) return InOwnEnum(outcome);
  const std::optional<wire::Rows>& rows = request_.rows();
  return rows && rows->packed_size() != 0 ? PlanCopy(*rows) : Outcome();
}

Outcome HostSide::PlanOperands() {
  for (size_t i = 0; i < request_.addresses().size(); ++i) {
    const uint64_t address = request_.addresses()[i];
    const std::shared_ptr<HostRegion> region = caller_.connection.mirror.regions.AtMirror(address);
    if (region == nullptr) continue;
    if (Outcome outcome = Share(caller_, *region); !outcome.ok()) return outcome;
    operands_.push_back({region, address - region->mirror->address, std::nullopt});
    places_.push_back(i);
  }
  return {};
}

// A kernel may touch all of a region that its parameters point into. They stand for the extent, so
// that only a launch with the same ones is spared the comparison.
Outcome HostSide::PlanKernel() {
  HostRegions& regions = caller_.connection.mirror.regions;
  const std::span<const wire::FieldSpec> fields = request_.operation().request();
  for (int i = 0; i < std::ssize(fields); ++i) {
    if (fields[i].address && fields[i].role == Role::kUses) {
      launches_ = true;
      regions.MarkSynchronized();
    }
    if (!fields[i].address || fields[i].type != wire::Type::kBytes) continue;
    launches_ = true;
    const std::string_view bytes(wire::FromSlot<const char*>(request_.slot(i)), request_.size(i));
    for (size_t at = 0; at + sizeof(uint64_t) <= bytes.size(); at += sizeof(uint64_t)) {
      const std::shared_ptr<HostRegion> region =
          regions.AtMirror(wire::LoadNumber(wire::Type::kUint64, bytes.data() + at));
      if (region == nullptr) continue;
      if (Outcome outcome = Share(caller_, *region); !outcome.ok()) return outcome;
      operands_.push_back({region, 0, absl::HashOf(bytes, request_.shape()) | (uint64_t{1} << 62)});
    }
  }
  return {};
}

// An upload may be a batch's table of pointers, and then the device may follow them.
Outcome HostSide::ShareWhatATableNames() {
  const std::optional<wire::Rows>& rows = request_.rows();
  const int field = request_.operation().Find(Role::kUpload);
  if (field < 0 || !rows || rows->extent() != rows->packed_size() ||
      rows->extent() > wire::kInlineBytes || rows->extent() < sizeof(uint64_t)) {
    return {};
  }
  Connection::Mirror& mirror = caller_.connection.mirror;
  const uint64_t host = request_.slot(field);
  const std::shared_ptr<HostRegion> source = mirror.regions.AtHost(host);
  if (const std::scoped_lock lock(mirror.mutex);
      request_.OverrunsDevice(mirror) ||
      (source && rows->extent() > source->address + source->size - host)) {
    return {};  // Its size is wrong, maybe for the host too.
  }
  for (const std::shared_ptr<HostRegion>& region :
       mirror.regions.NamedIn({wire::FromSlot<const char*>(host), rows->extent()})) {
    if (Outcome outcome = Share(caller_, *region); !outcome.ok()) return outcome;
  }
  return {};
}

Outcome HostSide::PlanCopy(const wire::Rows& rows) {
  const wire::OperationSpec& operation = request_.operation();
  const uint64_t host = request_.slot(operation.bulk->field);
  const std::shared_ptr<HostRegion> region = caller_.connection.mirror.regions.AtHost(host);
  if (region == nullptr) return {};
  const uint64_t offset = host - region->address;
  if (rows.extent() > region->size - offset) {
    return {operation.BadRangeStatus(),
            absl::StrCat(operation.fields[operation.bulk->field].name, " spans ", rows.extent(),
                         " bytes from offset ", offset, " of pinned or managed memory of ",
                         region->size, " bytes")};
  }
  if (!region->shared && !IsBlockingCopy()) {
    // At each launch, a graph copies what the mirror holds.
    bool captured = false;
    Outcome outcome = AskIfCaptured(caller_, request_.slot(operation.bulk->stream), captured);
    if (captured) outcome = Share(caller_, *region);
    if (!outcome.ok()) return InOwnEnum(outcome);
  }
  Stops& stops = caller_.connection.stops();
  const bool downloads = operation.Find(Role::kDownload) >= 0;
  const std::scoped_lock lock(region->sharing);
  if (region->shared) {
    operands_.push_back({region, offset, rows.extent()});
  } else if (!IsBlockingCopy() && (downloads || stops.has_callbacks() || region->downloads != 0)) {
    stop_ = stops.Add({.copy = Stops::Copy{region, wire::FromSlot<char*>(host), rows, downloads}});
  } else {
    return {};
  }
  mirror_ = region->MirrorOf(host);
  return {};
}

uint64_t HostSide::SendDifferences(const std::vector<uint64_t>* extents) {
  Connection& connection = caller_.connection;
  if (!connection.mirror.regions.has_shared()) return 0;
  if (request_.addresses().empty() && operands_.empty() && !launches_) return 0;
  for (size_t i = 0; extents != nullptr && i < places_.size(); ++i) {
    operands_[i].extent = (*extents)[places_[i]];
  }
  return connection.mirror.regions.SendForLaunch(
      operands_, [&](uint64_t address, std::string_view difference) {
        connection.chunks().SendPatch(0, address, difference);
      });
}

Outcome HostSide::Finish(Outcome outcome) {
  if (!outcome.ok() && stop_ != 0) caller_.connection.stops().Remove(stop_);
  if (!outcome.ok() || operands_.empty() || !IsBlockingCopy()) return outcome;
  return InOwnEnum(caller_.SynchronizeStream(0));
}

bool HostSide::IsBlockingCopy() const {
  const int field = request_.operation().Find("asynchronous");
  return request_.operation().copies() && (field < 0 || request_.slot(field) == 0);
}

// The calls that it makes itself are the runtime's.
Outcome HostSide::InOwnEnum(Outcome outcome) const {
  const wire::LibrarySpec& library = *request_.operation().library;
  if (!outcome.ok() && &library != &wire::kRuntimeLibrary) {
    outcome.detail =
        absl::StrCat(wire::kRuntimeLibrary.status_name(outcome.status), ": ", outcome.detail);
    outcome.status = library.Status(wire::Failure::kExecutionFailed);
  }
  return outcome;
}

}  // namespace gpuwire::client
