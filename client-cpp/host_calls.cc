#include "client-cpp/host_calls.h"

#include <memory>
#include <utility>

#include "client-cpp/allocate.h"
#include "client-cpp/host_side.h"
#include "client-cpp/in_session.h"
#include "client-cpp/invoke.h"
#include "client_helpers.h"

namespace gpuwire::client {
namespace {

using Kind = HostRegion::Kind;
using wire::ToSlot;

HostRegions& RegionsOf(const Caller& caller) { return caller.connection.mirror.regions; }

std::shared_ptr<HostRegion> RegionAt(const Caller& caller, const void* host) {
  return RegionsOf(caller).AtHost(ToSlot(host));
}

Outcome Invalid(const char* detail) { return {cudaErrorInvalidValue, detail}; }

Outcome AlreadyRegistered() {
  return {cudaErrorHostMemoryAlreadyRegistered, "a part of the range is registered already"};
}

// `registered` is the program's own memory. Without it, the region lies where its mirror does.
Outcome MakeRegion(const Caller& caller, Kind kind, void** result, size_t size, unsigned flags,
                   void* registered = nullptr) {
  const size_t function = kind == Kind::kPinned    ? helper::kHostAlloc
                          : kind == Kind::kManaged ? helper::kMallocManaged
                                                   : helper::kHostRegister;
  const uint64_t arguments[] = {ToSlot(result), size, flags};
  Allocated allocated;
  Outcome outcome = Allocate(caller, function, arguments, registered == nullptr, allocated);
  const std::shared_ptr<Allocation>& mirror = allocated.allocation;
  if (mirror == nullptr) return outcome;
  const auto region = std::make_shared<HostRegion>(
      registered != nullptr ? ToSlot(registered) : mirror->address, size, mirror, kind, flags);
  region->shared = allocated.is_mapped;
  if (!RegionsOf(caller).Add(region)) outcome = AlreadyRegistered();
  if (outcome.ok() && kind == Kind::kManaged) outcome = Share(caller, *region);
  if (!outcome.ok()) {
    *result = nullptr;
    kind == Kind::kManaged ? caller.Call(FunctionNamed("cudaFree"), mirror->address)
                           : caller.Call(helper::kFreeHost, mirror->address);
  }
  return outcome;
}

}  // namespace

int AllocatePinned(const char* name, void** pointer, size_t size, unsigned flags) {
  return InRuntime(name, [&](const Caller& caller) {
    return MakeRegion(caller, Kind::kPinned, pointer, size, flags);
  });
}

int AllocateManaged(const char* name, void** pointer, size_t size, unsigned flags) {
  return InRuntime(name, [&](const Caller& caller) {
    return MakeRegion(caller, Kind::kManaged, pointer, size, flags);
  });
}

int FreePinned(const char* name, void* pointer) {
  return InRuntime(name, [&](const Caller& caller) {
    const std::shared_ptr<HostRegion> region = RegionAt(caller, pointer);
    if (pointer != nullptr && (region == nullptr || region->kind != Kind::kPinned)) {
      return Invalid("ptr is not live memory from cudaMallocHost or cudaHostAlloc");
    }
    return caller.Call(helper::kFreeHost, pointer);
  });
}

int Register(const char* name, void* pointer, size_t size, unsigned flags) {
  return InRuntime(name, [&](const Caller& caller) {
    if (const std::shared_ptr<HostRegion> region = RegionAt(caller, pointer)) {
      return region->kind == Kind::kRegistered ? AlreadyRegistered()
                                               : Invalid("ptr is pinned or managed memory");
    }
    if (pointer == nullptr || IsDeviceAddress(ToSlot(pointer)) ||
        !IsMapped(ToSlot(pointer), size)) {
      return Invalid("the range is not memory of this process");
    }
    void* mirror = nullptr;
    return MakeRegion(caller, Kind::kRegistered, &mirror, size, flags, pointer);
  });
}

int Unregister(const char* name, void* pointer) {
  return InRuntime(name, [&](const Caller& caller) -> Outcome {
    const std::shared_ptr<HostRegion> region = RegionAt(caller, pointer);
    if (region == nullptr && pointer != nullptr && !IsDeviceAddress(ToSlot(pointer))) {
      return {cudaErrorHostMemoryNotRegistered, "ptr is not registered"};
    }
    if (region == nullptr || region->kind != Kind::kRegistered ||
        region->address != ToSlot(pointer)) {
      return Invalid("ptr is not the start of registered memory");
    }
    // What the device has written is the program's to keep.
    Outcome outcome = region->shared ? caller.SynchronizeDevice() : Outcome();
    if (outcome.ok()) outcome = caller.Call(helper::kFreeHost, region->mirror->address);
    // The program may free the memory whatever the status.
    if (!outcome.ok()) RegionsOf(caller).Remove(region->mirror->address);
    return outcome;
  });
}

int GetDevicePointer(const char* name, void** device, void* host, unsigned flags) {
  return InRuntime(name, [&](const Caller& caller) {
    if (device == nullptr) return Invalid("pDevice is null");
    *device = nullptr;
    const std::shared_ptr<HostRegion> region = RegionAt(caller, host);
    if (region == nullptr || region->kind == Kind::kManaged) return Invalid("pHost is not pinned");
    if (flags != 0) return Invalid("flags is not zero");
    Outcome outcome = Share(caller, *region);
    if (outcome.ok()) *device = wire::FromSlot<void*>(region->MirrorOf(ToSlot(host)));
    return outcome;
  });
}

int GetHostFlags(const char* name, unsigned* flags, void* host) {
  return InRuntime(name, [&](const Caller& caller) {
    const std::shared_ptr<HostRegion> region = RegionAt(caller, host);
    if (flags == nullptr || region == nullptr)
      return Invalid("pFlags is null, or pHost not pinned");
    *flags = (region->kind == Kind::kManaged ? 0 : region->flags) | cudaHostAllocMapped;
    return Outcome();
  });
}

int GetPointerAttributes(const char* name, cudaPointerAttributes* attributes, const void* pointer) {
  return InRuntime(name, [&](const Caller& caller) {
    if (attributes == nullptr) return Invalid("attributes is null");
    const uint64_t address = RegionsOf(caller).DeviceAddress(ToSlot(pointer));
    cudaPointerAttributes found = {};
    Outcome outcome =
        caller.Call(helper::kPointerGetAttributes, &found.type, &found.device, address);
    if (!outcome.ok()) return outcome;
    const std::shared_ptr<HostRegion> region = RegionsOf(caller).AtMirror(address);
    if (found.type != cudaMemoryTypeUnregistered)
      found.devicePointer = wire::FromSlot<void*>(address);
    if (found.type != cudaMemoryTypeDevice) {
      found.hostPointer = wire::FromSlot<void*>(
          region == nullptr ? address : address - region->mirror->address + region->address);
    }
    *attributes = found;
    return outcome;
  });
}

int GetRangeAttributes(const char* name, void* const* data, const size_t* sizes,
                       const int* attributes, size_t how_many, const void* start, size_t bytes) {
  if (data == nullptr || sizes == nullptr || attributes == nullptr || how_many == 0) {
    return RefuseRuntimeCall(name, cudaErrorInvalidValue, "an array is null or empty");
  }
  int status = cudaSuccess;
  for (size_t i = 0; i < how_many && status == cudaSuccess; ++i) {
    status = InvokeAs(name, helper::kMemRangeGetAttribute, data[i], sizes[i], attributes[i], start,
                      bytes)
                 .status;
  }
  return status;
}

int PrepareHostCopy(const char* name, const void* to, size_t to_extent, const void* from,
                    size_t from_extent, void* stream) {
  if (ThreadState::Current().session().connection() == nullptr) return cudaSuccess;
  return InRuntime(name, [&](const Caller& caller) {
    for (const auto& [host, extent] : {std::pair(to, to_extent), std::pair(from, from_extent)}) {
      const std::shared_ptr<HostRegion> region = RegionAt(caller, host);
      if (region != nullptr && extent > region->address + region->size - ToSlot(host)) {
        return Invalid("a side leaves its pinned or managed memory");
      }
    }
    return StreamsUseHost(caller.connection) || caller.connection.capturing()
               ? caller.SynchronizeStream(ToSlot(stream))
               : Outcome();
  });
}

int AddCallback(const char* name, cudaStream_t stream, std::function<void(int)> callback) {
  return InRuntime(name, [&](const Caller& caller) {
    Extras extras = {.callback = std::move(callback)};
    return caller.Call(extras, helper::kStreamStop, stream);
  });
}

int LaunchHostFunction(const char* name, cudaStream_t stream, cudaHostFn_t function, void* data) {
  return InRuntime(name, [&](const Caller& caller) {
    if (function == nullptr) return Invalid("fn is null");
    bool captured = false;
    if (Outcome outcome = AskIfCaptured(caller, ToSlot(stream), captured); !outcome.ok())
      return outcome;
    if (captured) {
      return caller.Call(helper::kCaptureHostFunction, stream,
                         caller.connection.stops().AddFunction({function, data}));
    }
    Extras extras = {.callback = [=](int status) {
      if (status == cudaSuccess) function(data);
    }};
    return caller.Call(extras, helper::kStreamStop, stream);
  });
}

int EndContext(const char* name, const std::function<Outcome(const Caller&)>& end) {
  return InRuntime(name, [&](const Caller& caller) -> Outcome {
    Connection& connection = caller.connection;
    uint64_t& home = caller.state.home;
    // A thread that comes late to a recovery must not destroy what the others have made since.
    const bool late = home != 0 && home != connection.id();
    Outcome outcome;
    if (connection.healthy() && !late) outcome = end(caller);
    home = connection.id();
    if (connection.healthy()) {
      const std::scoped_lock lock(connection.mirror.mutex);
      connection.mirror.shapes = {};
      return outcome;
    }
    SessionCore& session = ThreadState::Current().session();
    const absl::Status renewed = session.Renew(connection);
    if (!renewed.ok()) return {cudaErrorNoDevice, std::string(renewed.message()), true};
    home = session.connection()->id();
    LastRuntimeError() = cudaSuccess;
    return {};
  });
}

int ResetDevice(const char* name) {
  return EndContext(name, [](const Caller& caller) { return caller.Call(helper::kDeviceReset); });
}

int EndPrimaryContext(const char* name, size_t function, int device) {
  return EndContext(name, [&](const Caller& caller) { return caller.Call(function, device); });
}

}  // namespace gpuwire::client
