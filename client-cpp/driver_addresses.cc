#include "client-cpp/driver_addresses.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "client-cpp/in_session.h"
#include "client_helpers.h"

namespace gpuwire::client {
namespace {

// `body` gets the address by which the device knows `pointer`.
int AtDeviceAddress(const char* name, uint64_t pointer,
                    absl::FunctionRef<Outcome(const Caller&, uint64_t)> body) {
  return InRuntime(name, [&](const Caller& caller) {
    return body(caller, caller.connection.mirror.regions.DeviceAddress(pointer));
  });
}

// Calls that touch these mappings wait from now on.
void ForgetMappings(Connection::Mirror& mirror, uint64_t start, size_t size) {
  const std::scoped_lock lock(mirror.mutex);
  if (mirror.reservations.Find(start, 0) != nullptr)
    mirror.allocations.RemoveOverlapping(start, size);
}

}  // namespace

int GetAddressRange(const char* name, CUdeviceptr* base, size_t* size, uint64_t pointer) {
  return AtDeviceAddress(name, pointer, [&](const Caller& caller, uint64_t address) {
    uint64_t start = 0;
    uint64_t bytes = 0;
    Outcome outcome = caller.Call(helper::kMemGetAddressRange, &start, &bytes, address);
    if (outcome.ok() && base != nullptr) *base = start + pointer - address;
    if (outcome.ok() && size != nullptr) *size = bytes;
    return outcome;
  });
}

int GetPointerAttribute(const char* name, void* data, uint64_t attribute, uint64_t pointer,
                        bool lenient) {
  return AtDeviceAddress(name, pointer, [&](const Caller& caller, uint64_t address) -> Outcome {
    if (data == nullptr || IsDeviceAddress(wire::ToSlot(data)))
      return {CUDA_ERROR_INVALID_VALUE, "data is no host memory"};
    uint64_t value = 0;
    uint32_t bytes = 0;
    Outcome outcome =
        caller.Call(helper::kGetPointerAttribute, &value, &bytes, attribute, address, lenient);
    if (attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER ||
        attribute == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR) {
      // Registered memory has another address here.
      const std::shared_ptr<HostRegion> region = caller.connection.mirror.regions.AtMirror(value);
      if (region != nullptr) value += region->address - region->mirror->address;
    }
    std::memcpy(data, &value, std::min<size_t>(bytes, sizeof value));
    return outcome;
  });
}

int SetPointerAttribute(const char* name, unsigned value, uint64_t attribute, uint64_t pointer) {
  return AtDeviceAddress(name, pointer, [&](const Caller& caller, uint64_t address) {
    return caller.Call(helper::kSetPointerAttribute, value, attribute, address);
  });
}

// It reserves again, keeping what it has been offered, until the addresses are free here too.
int ReserveAddresses(const char* name, CUdeviceptr* start, size_t size, size_t alignment,
                     uint64_t wanted, uint64_t flags) {
  constexpr size_t kMostAttempts = 256;
  return InRuntime(name, [&](const Caller& caller) {
    std::vector<uint64_t> taken;
    Outcome outcome;
    while (
        (outcome = caller.Call(helper::kMemAddressReserve, start, size, alignment, wanted, flags))
            .ok()) {
      if (std::shared_ptr<Allocation> pages = Allocation::Reserve(*start, size)) {
        const std::scoped_lock lock(caller.connection.mirror.mutex);
        caller.connection.mirror.reservations.Insert(std::move(pages));
        break;
      }
      taken.push_back(std::exchange(*start, 0));
      if (taken.size() < kMostAttempts) continue;
      outcome = {CUDA_ERROR_OUT_OF_MEMORY,
                 "this process cannot reserve any range that the server offers"};
      break;
    }
    for (const uint64_t other : taken) {
      const Outcome freed = caller.Call(helper::kMemAddressFree, other, size);
      if (outcome.ok()) outcome = freed;
    }
    return outcome;
  });
}

int FreeAddresses(const char* name, uint64_t start, size_t size) {
  return InRuntime(name, [&](const Caller& caller) {
    Connection::Mirror& mirror = caller.connection.mirror;
    // Forgotten first: another thread may be given the same addresses before the reply is here.
    std::unique_lock lock(mirror.mutex);
    std::shared_ptr<Allocation> pages = mirror.reservations.Remove(start);
    lock.unlock();
    Outcome outcome = caller.Call(helper::kMemAddressFree, start, size);
    lock.lock();
    if (!outcome.ok() && pages != nullptr) mirror.reservations.Insert(std::move(pages));
    return outcome;
  });
}

int SetAccess(const char* name, uint64_t start, size_t size, const CUmemAccessDesc* access,
              size_t count) {
  return InRuntime(name, [&](const Caller& caller) {
    Connection::Mirror& mirror = caller.connection.mirror;
    ForgetMappings(mirror, start, size);
    Outcome outcome = caller.Call(helper::kMemSetAccess, start, size, access, count);
    const auto grants = [](const CUmemAccessDesc& one) {
      return one.flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
    };
    if (outcome.ok() && std::all_of(access, access + count, grants)) {
      const std::scoped_lock lock(mirror.mutex);
      if (std::shared_ptr<Allocation> range = Allocation::Reserve(start, size))
        mirror.allocations.Insert(std::move(range));
    }
    return outcome;
  });
}

int Unmap(const char* name, uint64_t start, size_t size) {
  return InRuntime(name, [&](const Caller& caller) {
    ForgetMappings(caller.connection.mirror, start, size);
    return caller.Call(helper::kMemUnmap, start, size);
  });
}

}  // namespace gpuwire::client
