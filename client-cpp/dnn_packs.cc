#include "client-cpp/dnn_packs.h"

#include <mutex>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "client-cpp/host_side.h"

namespace gpuwire::client {
namespace {

// Ids are unique in the process.
struct Packs {
  std::mutex mutex;
  absl::flat_hash_map<const void*, Pack> by_id;
};

Packs& AllPacks() {
  static auto& packs = *new Packs;
  return packs;
}

}  // namespace

Pack FindPack(const void* id) {
  const std::scoped_lock lock(AllPacks().mutex);
  const auto found = AllPacks().by_id.find(id);
  return found == AllPacks().by_id.end() ? Pack() : found->second;
}

void ChangePack(const void* id, absl::FunctionRef<void(Pack&)> change) {
  const std::scoped_lock lock(AllPacks().mutex);
  change(AllPacks().by_id[id]);
}

cudnnStatus_t DestroyPack(const char* name, size_t function, const void* id) {
  return InDnn(name, [&](const Caller& caller) {
    Outcome outcome = caller.Call(function, id);
    const std::scoped_lock lock(AllPacks().mutex);
    if (outcome.ok()) AllPacks().by_id.erase(id);
    return outcome;
  });
}

uint64_t DeviceAddressOf(const Caller& caller, uint64_t pointer) {
  Connection::Mirror& mirror = caller.connection.mirror;
  const uint64_t address = mirror.regions.DeviceAddress(pointer);
  const std::scoped_lock lock(mirror.mutex);
  return mirror.allocations.Find(address, 1) != nullptr ? address : 0;
}

Outcome MakeCoherent(const Caller& caller, const Pack& pack, uint64_t& operand) {
  HostRegions& regions = caller.connection.mirror.regions;
  operand = 0;
  for (size_t i = 0; i <= pack.pointers.size() && !regions.empty(); ++i) {
    const uint64_t address =
        regions.DeviceAddress(i < pack.pointers.size() ? pack.pointers[i] : pack.workspace);
    const std::shared_ptr<HostRegion> region = regions.AtMirror(address);
    if (region == nullptr) continue;
    if (const Outcome outcome = Share(caller, *region); !outcome.ok()) {
      return {
          CUDNN_STATUS_EXECUTION_FAILED,
          absl::StrCat(wire::kRuntimeLibrary.status_name(outcome.status), ": ", outcome.detail)};
    }
    operand = address;
  }
  if (operand != 0) regions.MarkSynchronized();  // So the call compares all of that memory.
  return {};
}

Outcome CheckOnHost(const void* pointer, const char* name) {
  if (!IsDeviceAddress(wire::ToSlot(pointer))) return {};
  return {CUDNN_STATUS_BAD_PARAM, absl::StrCat(name, " must be host memory, not a device pointer")};
}

}  // namespace gpuwire::client
