// Device queries whose answers are more than one C call.

#include <algorithm>

#include "proto/wire/c_function.h"
#include "server/worker/invocation.h"
#include "server/worker/quota.h"

namespace gpuwire::worker {

// A client's pageable memory is out of the device's reach, whatever the worker's is, and its
// registered memory has another address there.
Outcome HandleDeviceGetAttribute(Invocation& invocation) {
  Outcome outcome = RunFunction(invocation);
  const uint64_t attribute = invocation.number("attr");
  if (attribute == cudaDevAttrPageableMemoryAccess ||
      attribute == cudaDevAttrPageableMemoryAccessUsesHostPageTables ||
      attribute == cudaDevAttrCanUseHostPointerForRegisteredMem) {
    invocation.response().clear();
  }
  return outcome;
}

Outcome HandleDriverDeviceGetAttribute(Invocation& invocation) {
  return HandleDeviceGetAttribute(invocation);
}

Outcome HandleDriverErrorString(Invocation& invocation) {
  const auto describe = GPUWIRE_FIND(invocation.session().backend, cuGetErrorString);
  const char* text = nullptr;
  const CUresult status = describe(wire::FromSlot<CUresult>(invocation.number("error")), &text);
  if (text != nullptr)
    wire::AppendBytes(invocation.response(), invocation.operation().response()[0].number, text);
  return invocation.FromBackend(status);
}

Outcome HandleGetDeviceProperties(Invocation& invocation) {
  const Backend& backend = invocation.session().backend;
  const wire::FieldSpec& field = invocation.operation().response()[0];
  const int device = static_cast<int>(invocation.number("device"));
  cudaDeviceProp properties = {};
  const cudaError_t status = backend.cudaGetDeviceProperties(&properties, device);
  if (status != cudaSuccess) return invocation.FromBackend(status);

  properties.pageableMemoryAccess = 0;
  properties.pageableMemoryAccessUsesHostPageTables = 0;
  properties.canUseHostPointerForRegisteredMem = 0;
  std::string message = wire::EncodeStruct(*field.c_struct, &properties);
  for (const wire::MemberSpec& member : field.c_struct->members) {
    if (member.device_attribute == 0) continue;
    // One that the backend has dropped altogether stays zero.
    int value = 0;
    const auto attribute = static_cast<cudaDeviceAttr>(member.device_attribute);
    if (backend.cudaDeviceGetAttribute(&value, attribute, device) == cudaSuccess) {
      wire::AppendNumber(message, member.number, member.type, wire::ToSlot(value));
    } else {
      backend.cudaGetLastError();
      backend.TakeFailureReason();
    }
  }
  wire::AppendBytes(invocation.response(), field.number, message);
  return {};
}

Outcome HandleMemGetInfo(Invocation& invocation) {
  const SessionState& session = invocation.session();
  size_t free = 0;
  size_t total = 0;
  const cudaError_t status = session.backend.cudaMemGetInfo(&free, &total);
  const Balance balance = quota::BalanceOf(Resource::kDeviceMemory);
  invocation.Answer("free", std::min(free, balance.unused));
  invocation.Answer("total", std::min(total, balance.limit));
  return invocation.FromBackend(status);
}

}  // namespace gpuwire::worker
