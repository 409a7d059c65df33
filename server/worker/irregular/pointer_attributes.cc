// What the driver knows about an address. Only those that the books know reach the backend, which
// might take any other for memory of this process.

#include "absl/strings/str_cat.h"
#include "proto/wire/c_function.h"
#include "server/worker/invocation.h"
#include "server/worker/pools.h"

namespace gpuwire::worker {
namespace {

using wire::Failure;

// Zero for what is no attribute.
int BytesOf(uint64_t attribute) {
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID:
      return 8;
    default:
      return attribute != 0 && attribute <= CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE ? 4 : 0;
  }
}

Outcome RefuseAddress(const Invocation& invocation, const char* field, int status) {
  return {status, absl::StrCat(field, " ",
                               invocation.session().memory.Explain(invocation.number(field), 0))};
}

}  // namespace

Outcome HandleMemGetAddressRange(Invocation& invocation) {
  const DeviceMemory::Lease lease = invocation.session().memory.Find(invocation.number("dptr"), 0);
  if (!lease) return RefuseAddress(invocation, "dptr", CUDA_ERROR_NOT_FOUND);
  invocation.Answer("pbase", lease->address);
  invocation.Answer("psize", lease->size);
  return {};
}

Outcome HandleGetPointerAttribute(Invocation& invocation) {
  SessionState& session = invocation.session();
  static const auto get_one = GPUWIRE_FIND(session.backend, cuPointerGetAttribute);
  static const auto get_many = GPUWIRE_FIND(session.backend, cuPointerGetAttributes);
  const uint64_t number = invocation.number("attribute");
  if (BytesOf(number) == 0)
    return invocation.Refuse(Failure::kInvalidValue, "attribute is no CUpointer_attribute");
  if (get_one == nullptr || number == CU_POINTER_ATTRIBUTE_P2P_TOKENS) {
    return invocation.Refuse(Failure::kNotSupported,
                             "the attribute is for the kernel's drivers on the server");
  }
  const bool lenient = invocation.number("lenient") != 0;
  const DeviceMemory::Lease lease = session.memory.Find(invocation.number("ptr"), 0);
  if (!lease && !lenient) return RefuseAddress(invocation, "ptr", CUDA_ERROR_INVALID_VALUE);
  auto attribute = static_cast<CUpointer_attribute>(number);
  const CUdeviceptr address = lease ? invocation.number("ptr") : 0;
  uint64_t value = 0;
  void* data = &value;
  const CUresult status =
      lenient ? get_many(1, &attribute, &data, address) : get_one(data, attribute, address);
  if (status != CUDA_SUCCESS) return invocation.FromBackend(status);
  if (attribute == CU_POINTER_ATTRIBUTE_CONTEXT && value != 0) {
    value = lease->context == wire::kPrimaryContext || lease->context == wire::kNoContext
                ? wire::kFirstPrimaryContext + lease->device
                : lease->context;
  } else if (attribute == CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE && lease) {
    value = pools::IdOf(session, wire::FromSlot<void*>(value), lease->device);
  } else if (attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER && !lease) {
    value = invocation.number("ptr");
  }
  const bool of_range = attribute == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR ||
                        attribute == CU_POINTER_ATTRIBUTE_RANGE_SIZE;
  invocation.Answer("value", value);
  invocation.Answer("bytes", of_range && !lease ? 0 : BytesOf(number));
  return {};
}

Outcome HandleSetPointerAttribute(Invocation& invocation) {
  static const auto set = GPUWIRE_FIND(invocation.session().backend, cuPointerSetAttribute);
  const uint64_t address = invocation.number("ptr");
  const DeviceMemory::Lease lease = invocation.session().memory.Find(address, 0);
  if (!lease || set == nullptr) return RefuseAddress(invocation, "ptr", CUDA_ERROR_INVALID_VALUE);
  const uint64_t value = invocation.number("value");
  return invocation.FromBackend(
      set(&value, wire::FromSlot<CUpointer_attribute>(invocation.number("attribute")), address));
}

}  // namespace gpuwire::worker
