// Reserved addresses, physical memory and mappings. A mapping is on the session's books, as an
// allocation, while some device has access to it.

#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "proto/wire/c_function.h"
#include "server/worker/allocation.h"

namespace gpuwire::worker {
namespace {

using wire::Failure;

constexpr int kPhysicalKind = 36;  // HANDLE_KIND_PHYSICAL_MEMORY

// The attachment of its object, which mappings keep alive.
struct Physical {
  Physical(uint64_t size, int device) : size(size), device(device) {}
  Physical(const Physical&) = delete;
  Physical& operator=(const Physical&) = delete;
  ~Physical() { quota::Refund(Resource::kDeviceMemory, size); }

  const uint64_t size;
  const int device;
  int references = 1;  // The program's.
};

struct Reservation {
  uint64_t address;
  uint64_t size;
  quota::HandleCharge charge{kPhysicalKind};
};

struct Mapping {
  uint64_t size;
  std::shared_ptr<Object> memory;
  std::set<int> devices = {};  // Those with access.
  quota::HandleCharge charge{kPhysicalKind};
};

// A worker serves one session, so there is one of these.
struct AddressSpace {
  using Mappings = std::map<uint64_t, Mapping>;

  // Those that start in the range.
  auto In(uint64_t address, uint64_t size) {
    return std::ranges::subrange(mappings.lower_bound(address),
                                 mappings.lower_bound(address + size));
  }

  // The end, unless one holds the address.
  Mappings::iterator At(uint64_t address) {
    auto found = mappings.upper_bound(address);
    if (found == mappings.begin()) return mappings.end();
    --found;
    return address - found->first < found->second.size ? found : mappings.end();
  }

  // Whether reservations hold all of the range.
  bool Holds(uint64_t address, uint64_t size) const {
    if (size == 0 || size > UINT64_MAX - address) return false;
    for (const uint64_t end = address + size; address < end;) {
      const auto* found = reservations.Find(address, 0);
      if (found == nullptr) return false;
      address = (*found)->address + (*found)->size;
    }
    return true;
  }

  bool Cuts(uint64_t address) {
    const auto found = At(address);
    return found != mappings.end() && found->first != address;
  }

  std::mutex mutex;  // Held for each call. It guards every Physical too.
  wire::AllocationMap<Reservation> reservations;
  Mappings mappings;
};

AddressSpace& Space() {
  static auto& space = *new AddressSpace;
  return space;
}

Physical& PhysicalOf(const Object& object) {
  return *static_cast<Physical*>(object.attachment.get());
}

template <typename Function, typename... Arguments>
Outcome Call(const Invocation& invocation, Function* function, Arguments... arguments) {
  if (function == nullptr)
    return invocation.Refuse(Failure::kNotSupported, "the backend does not have this function");
  return invocation.FromBackend(function(arguments...));
}

// They are few and slow, so each is searched for when it is called.
#define CALL(function, ...) \
  Call(invocation, GPUWIRE_FIND(invocation.session().backend, function), __VA_ARGS__)

Outcome CheckRoomForHandle(const Invocation& invocation) {
  const std::string refusal = quota::RefusalOfHandle(kPhysicalKind);
  return refusal.empty() ? Outcome() : invocation.Refuse(Failure::kOutOfMemory, refusal);
}

CUmemAllocationProp PropertiesIn(const Invocation& invocation) {
  CUmemAllocationProp prop = {};
  prop.type = wire::FromSlot<CUmemAllocationType>(invocation.number("allocation_type"));
  prop.requestedHandleTypes =
      wire::FromSlot<CUmemAllocationHandleType>(invocation.number("handle_types"));
  prop.location = {wire::FromSlot<CUmemLocationType>(invocation.number("location_type")),
                   static_cast<int>(invocation.number("location_id"))};
  const uint32_t flags = invocation.number("alloc_flags");
  std::memcpy(&prop.allocFlags, &flags, sizeof flags);
  return prop;
}

// Runs `change` on whole mappings, which are off the books meanwhile if it `withdraws` access.
Outcome Change(Invocation& invocation, bool withdraws,
               absl::FunctionRef<Outcome(uint64_t, uint64_t)> change) {
  DeviceMemory& books = invocation.session().memory;
  const uint64_t address = invocation.number("ptr");
  const uint64_t size = invocation.number("size");
  AddressSpace& space = Space();
  const std::scoped_lock lock(space.mutex);
  if (!space.Holds(address, size) || space.Cuts(address) || space.Cuts(address + size)) {
    return invocation.Refuse(Failure::kInvalidValue,
                             "the range is empty, is not reserved, or has a part of a mapping");
  }
  for (const auto& [start, mapping] : space.In(address, withdraws ? size : 0)) books.Remove(start);
  Outcome outcome = change(address, size);
  for (const auto& [start, mapping] : space.In(address, size)) {
    if (mapping.devices.empty() || books.Find(start, 0)) continue;
    const auto block = std::make_shared<DeviceMemory::Block>(
        start, mapping.size, MemoryKind::kMapped, PhysicalOf(*mapping.memory).device);
    block->context = wire::kNoContext;
    books.Add(block);
  }
  return outcome;
}

}  // namespace

Outcome HandleMemAddressReserve(Invocation& invocation) {
  const uint64_t size = invocation.number("size");
  CUdeviceptr address = 0;
  const std::scoped_lock lock(Space().mutex);
  Outcome outcome = CheckRoomForHandle(invocation);
  if (outcome.ok()) {
    outcome = CALL(cuMemAddressReserve, &address, size, invocation.number("alignment"),
                   invocation.number("addr"), invocation.number("flags"));
  }
  if (outcome.ok()) Space().reservations.Insert(std::make_shared<Reservation>(address, size));
  invocation.Answer("ptr", address);
  return outcome;
}

Outcome HandleMemAddressFree(Invocation& invocation) {
  const uint64_t address = invocation.number("ptr");
  const uint64_t size = invocation.number("size");
  AddressSpace& space = Space();
  const std::scoped_lock lock(space.mutex);
  const auto* found = space.reservations.Find(address, size);
  if (found == nullptr || (*found)->size != size || !space.In(address, size).empty() ||
      space.Cuts(address)) {
    return invocation.Refuse(Failure::kInvalidValue,
                             "the range is not one reservation, or has a mapping");
  }
  Outcome outcome = CALL(cuMemAddressFree, address, size);
  if (outcome.ok()) space.reservations.Remove(address);
  return outcome;
}

Outcome HandleMemGetAllocationGranularity(Invocation& invocation) {
  const CUmemAllocationProp prop = PropertiesIn(invocation);
  size_t granularity = 0;
  Outcome outcome =
      CALL(cuMemGetAllocationGranularity, &granularity, &prop,
           wire::FromSlot<CUmemAllocationGranularity_flags>(invocation.number("option")));
  invocation.Answer("granularity", granularity);
  return outcome;
}

Outcome HandleMemCreate(Invocation& invocation) {
  const uint64_t size = invocation.number("size");
  if (!quota::Charge(Resource::kDeviceMemory, size)) {
    return invocation.Refuse(
        Failure::kOutOfMemory,
        absl::StrCat(size, " bytes are more than ", quota::WhatIsLeft(Resource::kDeviceMemory)));
  }
  const CUmemAllocationProp prop = PropertiesIn(invocation);
  const auto physical = std::make_shared<Physical>(size, prop.location.id);
  CUmemGenericAllocationHandle native = 0;
  Outcome outcome = CALL(cuMemCreate, &native, size, &prop, invocation.number("flags"));
  if (!outcome.ok()) return outcome;
  const auto object = std::make_shared<Object>(kPhysicalKind, invocation.number("handle"),
                                               wire::FromSlot<void*>(native), physical->device);
  object->attachment = physical;
  object->destroy =
      reinterpret_cast<int (*)(void*)>(invocation.session().backend.Find("cuMemRelease"));
  invocation.session().objects.Insert(object);
  return outcome;
}

Outcome HandleMemGetAllocationProperties(Invocation& invocation) {
  CUmemAllocationProp prop = {};
  Outcome outcome =
      CALL(cuMemGetAllocationPropertiesFromHandle, &prop, wire::ToSlot(invocation.native(0)));
  uint32_t flags = 0;
  std::memcpy(&flags, &prop.allocFlags, sizeof flags);
  invocation.Answer("allocation_type", wire::ToSlot(prop.type));
  invocation.Answer("handle_types", wire::ToSlot(prop.requestedHandleTypes));
  invocation.Answer("location_type", wire::ToSlot(prop.location.type));
  invocation.Answer("location_id", wire::ToSlot(prop.location.id));
  invocation.Answer("alloc_flags", flags);
  return outcome;
}

// The backend has one reference throughout, so that the memory lasts exactly as long as its charge.
Outcome HandleMemRetainAllocationHandle(Invocation& invocation) {
  AddressSpace& space = Space();
  const std::scoped_lock lock(space.mutex);
  const auto found = space.At(invocation.number("addr"));
  if (found == space.mappings.end())
    return invocation.Refuse(Failure::kInvalidValue, "addr is in no mapping");
  const std::shared_ptr<Object>& object = found->second.memory;
  if (PhysicalOf(*object).references == 0 && !invocation.session().objects.Insert(object)) {
    return invocation.Refuse(Failure::kInvalidValue,
                             "the memory's id has been given to another object");
  }
  ++PhysicalOf(*object).references;
  invocation.Answer("handle", object->id);
  return {};
}

Outcome HandleMemRelease(Invocation& invocation) {
  const std::shared_ptr<Object>& object = invocation.object(0);
  const std::scoped_lock lock(Space().mutex);
  if (object == nullptr || PhysicalOf(*object).references == 0) {
    return invocation.Refuse(Failure::kInvalidValue, "handle is null or released");
  }
  if (--PhysicalOf(*object).references == 0) invocation.session().objects.Remove(*object);
  return {};
}

Outcome HandleMemMap(Invocation& invocation) {
  const std::shared_ptr<Object>& object = invocation.object(invocation.operation().Find("handle"));
  if (object == nullptr) return invocation.Refuse(Failure::kInvalidValue, "handle is null");
  return Change(invocation, /*withdraws=*/false, [&](uint64_t address, uint64_t size) {
    if (!Space().In(address, size).empty())
      return invocation.Refuse(Failure::kInvalidValue, "the range has a mapping already");
    Outcome outcome = CheckRoomForHandle(invocation);
    if (outcome.ok()) outcome = RunFunction(invocation);
    if (outcome.ok()) Space().mappings.try_emplace(address, size, object);
    return outcome;
  });
}

Outcome HandleMemUnmap(Invocation& invocation) {
  return Change(invocation, /*withdraws=*/true, [&](uint64_t address, uint64_t size) {
    Outcome outcome = CALL(cuMemUnmap, address, size);
    const auto mappings = Space().In(address, size);
    if (outcome.ok()) Space().mappings.erase(mappings.begin(), mappings.end());
    return outcome;
  });
}

Outcome HandleMemSetAccess(Invocation& invocation) {
  static_assert(sizeof(CUmemAccessDesc) == 3 * sizeof(int32_t));
  std::vector<CUmemAccessDesc> access(invocation.number("count"));
  if (!invocation.Unpack("desc", access.data(), 3 * access.size())) {
    return invocation.Refuse(Failure::kInvalidValue,
                             "desc must have three numbers for each of `count`");
  }
  const auto denies = [](const CUmemAccessDesc& one) {
    return wire::ToSlot(one.flags) == CU_MEM_ACCESS_FLAGS_PROT_NONE;
  };
  return Change(
      invocation, std::ranges::any_of(access, denies), [&](uint64_t address, uint64_t size) {
        Outcome outcome = CALL(cuMemSetAccess, address, size, access.data(), access.size());
        for (auto& [start, mapping] : Space().In(address, outcome.ok() ? size : 0)) {
          for (const CUmemAccessDesc& one : access) {
            mapping.devices.erase(one.location.id);
            if (!denies(one)) mapping.devices.insert(one.location.id);
          }
        }
        return outcome;
      });
}

}  // namespace gpuwire::worker
