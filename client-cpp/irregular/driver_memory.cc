// The driver's pinned and managed memory, pointer attributes, IPC and virtual memory.

#include <cstring>
#include <string_view>

#include "client-cpp/driver_addresses.h"
#include "client-cpp/host_calls.h"
#include "client-cpp/invoke.h"
#include "client_helpers.h"

namespace gpuwire::client {

// From call.h, whose includes a drop-in library lacks.
size_t FunctionNamed(std::string_view name);

namespace {

using wire::FromSlot;
using wire::ToSlot;

CUresult Status(int status) { return static_cast<CUresult>(status); }

template <typename... Arguments>
CUresult Run(const char* name, size_t function, Arguments... arguments) {
  return Status(InvokeAs(name, function, arguments...).status);
}

CUresult Invalid(const char* name, const char* detail) {
  return Status(RefuseRuntimeCall(name, CUDA_ERROR_INVALID_VALUE, detail));
}

// As the operations take them.
uint32_t FlagsOf(const CUmemAllocationProp& prop) {
  uint32_t flags = 0;
  std::memcpy(&flags, &prop.allocFlags, sizeof flags);
  return flags;
}

}  // namespace

extern "C" {

CUresult cuMemGetInfo_v2(size_t* free, size_t* total) {
  static const size_t kFunction = FunctionNamed("cudaMemGetInfo");
  return Run(__func__, kFunction, free, total);
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr* pbase, size_t* psize, CUdeviceptr dptr) {
  return Status(GetAddressRange(__func__, pbase, psize, dptr));
}

CUresult cuMemAllocHost_v2(void** pp, size_t bytesize) {
  return Status(AllocatePinned(__func__, pp, bytesize, 0));
}

CUresult cuMemHostAlloc(void** pp, size_t bytesize, unsigned Flags) {
  return Status(AllocatePinned(__func__, pp, bytesize, Flags));
}

CUresult cuMemFreeHost(void* p) { return Status(FreePinned(__func__, p)); }

CUresult cuMemHostRegister_v2(void* p, size_t bytesize, unsigned Flags) {
  return Status(Register(__func__, p, bytesize, Flags));
}

CUresult cuMemHostUnregister(void* p) { return Status(Unregister(__func__, p)); }

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr* pdptr, void* p, unsigned Flags) {
  return Status(GetDevicePointer(__func__, reinterpret_cast<void**>(pdptr), p, Flags));
}

CUresult cuMemHostGetFlags(unsigned* pFlags, void* p) {
  return Status(GetHostFlags(__func__, pFlags, p));
}

CUresult cuMemAllocManaged(CUdeviceptr* dptr, size_t bytesize, unsigned flags) {
  if (bytesize == 0) return Invalid(__func__, "bytesize is zero");
  return Status(AllocateManaged(__func__, reinterpret_cast<void**>(dptr), bytesize, flags));
}

CUresult cuMemPrefetchAsync_v2(CUdeviceptr devPtr, size_t count, CUmemLocation location,
                               unsigned flags, CUstream hStream) {
  return Run(__func__, helper::kMemPrefetch, devPtr, count, location.type, location.id, flags,
             hStream);
}

CUresult cuMemAdvise_v2(CUdeviceptr devPtr, size_t count, CUmem_advise advice,
                        CUmemLocation location) {
  return Run(__func__, helper::kMemAdvise, devPtr, count, advice, location.type, location.id);
}

CUresult cuMemRangeGetAttribute(void* data, size_t dataSize, CUmem_range_attribute attribute,
                                CUdeviceptr devPtr, size_t count) {
  return Run(__func__, helper::kMemRangeGetAttribute, data, dataSize, attribute, devPtr, count);
}

// NOLINTNEXTLINE(readability-non-const-parameter): NVIDIA's declaration.
CUresult cuMemRangeGetAttributes(void** data, size_t* dataSizes, CUmem_range_attribute* attributes,
                                 size_t numAttributes, CUdeviceptr devPtr, size_t count) {
  return Status(GetRangeAttributes(__func__, data, dataSizes,
                                   reinterpret_cast<const int*>(attributes), numAttributes,
                                   FromSlot<void*>(devPtr), count));
}

CUresult cuStreamAttachMemAsync(CUstream hStream, CUdeviceptr dptr, size_t length, unsigned flags) {
  static const size_t kFunction = FunctionNamed("cudaStreamAttachMemAsync");
  return Run(__func__, kFunction, hStream, dptr, length, flags);
}

CUresult cuPointerGetAttribute(void* data, CUpointer_attribute attribute, CUdeviceptr ptr) {
  return Status(GetPointerAttribute(__func__, data, ToSlot(attribute), ptr, /*lenient=*/false));
}

// NOLINTNEXTLINE(readability-non-const-parameter): NVIDIA's declaration.
CUresult cuPointerGetAttributes(unsigned numAttributes, CUpointer_attribute* attributes,
                                void** data, CUdeviceptr ptr) {
  if (numAttributes == 0 || attributes == nullptr || data == nullptr)
    return Invalid(__func__, "an array is null or empty");
  CUresult status = CUDA_SUCCESS;
  for (unsigned i = 0; i < numAttributes && status == CUDA_SUCCESS; ++i) {
    status = Status(
        GetPointerAttribute(__func__, data[i], ToSlot(attributes[i]), ptr, /*lenient=*/true));
  }
  return status;
}

CUresult cuPointerSetAttribute(const void* value, CUpointer_attribute attribute, CUdeviceptr ptr) {
  if (value == nullptr) return Invalid(__func__, "value is null");
  return Status(
      SetPointerAttribute(__func__, *static_cast<const unsigned*>(value), ToSlot(attribute), ptr));
}

CUresult cuIpcGetMemHandle(CUipcMemHandle* pHandle, CUdeviceptr dptr) {
  return Run(__func__, helper::kIpcGetMemHandle, pHandle, dptr);
}

CUresult cuIpcOpenMemHandle_v2(CUdeviceptr* pdptr, CUipcMemHandle handle, unsigned Flags) {
  return Run(__func__, helper::kIpcOpenMemHandle, pdptr, &handle, Flags);
}

CUresult cuIpcCloseMemHandle(CUdeviceptr dptr) {
  static const size_t kFunction = FunctionNamed("cudaIpcCloseMemHandle");
  return Run(__func__, kFunction, dptr);
}

CUresult cuIpcGetEventHandle(CUipcEventHandle* pHandle, CUevent event) {
  return Run(__func__, helper::kIpcGetEventHandle, pHandle, event);
}

CUresult cuIpcOpenEventHandle(CUevent* phEvent, CUipcEventHandle handle) {
  return Run(__func__, helper::kIpcOpenEventHandle, phEvent, &handle);
}

CUresult cuMemAddressReserve(CUdeviceptr* ptr, size_t size, size_t alignment, CUdeviceptr addr,
                             unsigned long long flags) {
  return Status(ReserveAddresses(__func__, ptr, size, alignment, addr, flags));
}

CUresult cuMemAddressFree(CUdeviceptr ptr, size_t size) {
  return Status(FreeAddresses(__func__, ptr, size));
}

CUresult cuMemUnmap(CUdeviceptr ptr, size_t size) { return Status(Unmap(__func__, ptr, size)); }

CUresult cuMemSetAccess(CUdeviceptr ptr, size_t size, const CUmemAccessDesc* desc, size_t count) {
  return Status(SetAccess(__func__, ptr, size, desc, count));
}

CUresult cuMemGetAllocationGranularity(size_t* granularity, const CUmemAllocationProp* prop,
                                       CUmemAllocationGranularity_flags option) {
  if (prop == nullptr) return Invalid(__func__, "prop is null");
  return Run(__func__, helper::kMemGetAllocationGranularity, granularity, prop->type,
             prop->requestedHandleTypes, prop->location.type, prop->location.id, FlagsOf(*prop),
             option);
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t size,
                     const CUmemAllocationProp* prop, unsigned long long flags) {
  if (prop == nullptr) return Invalid(__func__, "prop is null");
  return Run(__func__, helper::kMemCreate, handle, size, prop->type, prop->requestedHandleTypes,
             prop->location.type, prop->location.id, FlagsOf(*prop), flags);
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* prop,
                                                CUmemGenericAllocationHandle handle) {
  if (prop == nullptr) return Invalid(__func__, "prop is null");
  return Run(__func__, helper::kMemGetAllocationProperties, &prop->type,
             &prop->requestedHandleTypes, &prop->location.type, &prop->location.id,
             &prop->allocFlags, handle);
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* handle, void* addr) {
  return Run(__func__, helper::kMemRetainAllocationHandle, handle, addr);
}

}  // extern "C"

}  // namespace gpuwire::client
