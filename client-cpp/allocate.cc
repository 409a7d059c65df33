#include "client-cpp/allocate.h"

#include <algorithm>

#include "client-cpp/same_host.h"
#include "client_helpers.h"
#include "common/cuda_api.h"

namespace gpuwire::client {

// It allocates again, with the worker holding on to the block, until the pages are free here too.
Outcome Allocate(const Caller& caller, size_t function, const uint64_t* arguments, bool accessible,
                 Allocated& allocated) {
  std::shared_ptr<Allocation>& allocation = allocated.allocation;
  constexpr int kMostAttempts = 256;
  Outcome outcome;
  int attempt = 0;
  for (; outcome.ok(); ++attempt) {
    Request request(wire::Functions()[function], arguments);
    const int field = request.operation().Find(wire::Role::kAllocates);
    Extras extras;
    outcome = caller.Call(request, extras);
    auto* result = wire::FromSlot<uint64_t*>(request.slot(field));
    if (result == nullptr || IsDeviceAddress(request.slot(field))) break;
    const uint64_t address = outcome.ok() ? *result : 0;
    *result = 0;
    if (address == 0) break;
    const uint64_t size =
        extras.allocated_bytes != 0 ? extras.allocated_bytes : request.size(field);
    const SameHost* same_host = caller.connection.same_host();
    allocated.is_mapped = accessible && same_host != nullptr && extras.file_offset != 0;
    const uint64_t owner = allocated.is_mapped ? NewId() : caller.connection.id();
    allocation = Allocation::Reserve(address, size, accessible ? owner : 0);
    if (allocation != nullptr && allocated.is_mapped &&
        !same_host->MapAt(address, size, extras.file_offset)) {
      allocation = nullptr;
    }
    if (allocation != nullptr) {
      const std::scoped_lock lock(caller.connection.mirror.mutex);
      caller.connection.mirror.allocations.Insert(allocation);
      *result = address;
      break;
    }
    const AddressRange taken = HostMemoryAround({address, address + size}, accessible);
    outcome = caller.Call(helper::kHoldBlock, address, taken.begin, taken.end);
    if (outcome.ok() && attempt == kMostAttempts) {
      outcome = {cudaErrorMemoryAllocation,
                 "this process cannot reserve the addresses of any block that the server offers"};
    }
  }
  if (attempt == 0) return outcome;
  // It can fail only by reporting an earlier call's failure, which must not get lost.
  const Outcome released = caller.Call(helper::kReleaseBlocks);
  return outcome.ok() ? released : outcome;
}

}  // namespace gpuwire::client
