// The driver's copies, which are the runtime's operations.

#include <type_traits>

#include "client-cpp/driver_sides.h"
#include "client-cpp/invoke.h"
#include "client_helpers.h"

namespace gpuwire::client {
namespace {

using wire::FromSlot;
using wire::ToSlot;

CUresult Refuse(const Origin& origin, const char* detail) {
  return static_cast<CUresult>(RefuseRuntimeCall(origin.name, CUDA_ERROR_INVALID_VALUE, detail));
}

CUresult Linear(const Origin& origin, uint64_t to, uint64_t from, size_t count,
                cudaMemcpyKind kind) {
  return static_cast<CUresult>(
      CopyLinear(origin, FromSlot<void*>(to), FromSlot<void*>(from), count, kind));
}

cudaMemcpyKind KindOf(bool to_device, bool from_device) {
  if (to_device) return from_device ? cudaMemcpyDeviceToDevice : cudaMemcpyHostToDevice;
  return from_device ? cudaMemcpyDeviceToHost : cudaMemcpyDefault;
}

CUresult CopyBox(const Origin& origin, const DriverSide& to, const DriverSide& from, cudaExtent box,
                 bool peer = false) {
  BoxCopy copy = {origin,
                  to.side,
                  from.side,
                  box,
                  KindOf(to.type == CU_MEMORYTYPE_DEVICE, from.type == CU_MEMORYTYPE_DEVICE),
                  false,
                  peer};
  if (copy.IsEmpty()) return CUDA_SUCCESS;
  for (const DriverSide* one : {&to, &from}) {
    if (one->type < CU_MEMORYTYPE_HOST || one->type > CU_MEMORYTYPE_UNIFIED ||
        (one->side.is_array && one->side.array == nullptr))
      return Refuse(origin, "a memory type is no CUmemorytype, or an array is null");
  }
  for (Side* side : {&copy.to, &copy.from}) {
    if (!side->is_array) side->Complete(box);
  }
  return static_cast<CUresult>(copy.Send());
}

DriverSide Host(const void* host) { return {CU_MEMORYTYPE_HOST, {false, ToSlot(host)}}; }

DriverSide Device(CUdeviceptr device) { return {CU_MEMORYTYPE_DEVICE, {false, device}}; }

DriverSide Array(CUarray array, size_t offset) {
  return SideOf(CU_MEMORYTYPE_ARRAY, nullptr, 0, array, {offset, 0, 0}, 0, 0);
}

CUresult CopyRow(const Origin& origin, const DriverSide& to, const DriverSide& from, size_t count) {
  return CopyBox(origin, to, from, {count, 1, 1});
}

CUresult Copy2D(const Origin& origin, const CUDA_MEMCPY2D* c) {
  if (c == nullptr) return Refuse(origin, "pCopy is null");
  return CopyBox(origin,
                 SideOf(c->dstMemoryType, c->dstHost, c->dstDevice, c->dstArray,
                        {c->dstXInBytes, c->dstY, 0}, c->dstPitch, 0),
                 SideOf(c->srcMemoryType, c->srcHost, c->srcDevice, c->srcArray,
                        {c->srcXInBytes, c->srcY, 0}, c->srcPitch, 0),
                 {c->WidthInBytes, c->Height, 1});
}

template <typename Copy>
CUresult Copy3D(const Origin& origin, const Copy* c) {
  constexpr bool kPeer = std::is_same_v<Copy, CUDA_MEMCPY3D_PEER>;
  if (c == nullptr) return Refuse(origin, "pCopy is null");
  DriverSide to = DestinationOf(*c);
  DriverSide from = SourceOf(*c);
  if constexpr (kPeer) {
    const Result found = InvokeAs(origin.name, helper::kGetDevicesOfContexts, &to.side.device,
                                  &from.side.device, c->dstContext, c->srcContext);
    if (found.status != CUDA_SUCCESS) return static_cast<CUresult>(found.status);
  }
  return CopyBox(origin, to, from, {c->WidthInBytes, c->Height, c->Depth}, kPeer);
}

}  // namespace

extern "C" {

CUresult cuMemcpy(CUdeviceptr dst, CUdeviceptr src, size_t ByteCount) {
  return Linear({__func__}, dst, src, ByteCount, cudaMemcpyDefault);
}

CUresult cuMemcpyAsync(CUdeviceptr dst, CUdeviceptr src, size_t ByteCount, CUstream hStream) {
  return Linear({__func__, true, hStream}, dst, src, ByteCount, cudaMemcpyDefault);
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr dstDevice, const void* srcHost, size_t ByteCount) {
  return Linear({__func__}, dstDevice, ToSlot(srcHost), ByteCount, cudaMemcpyHostToDevice);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr dstDevice, const void* srcHost, size_t ByteCount,
                              CUstream hStream) {
  return Linear({__func__, true, hStream}, dstDevice, ToSlot(srcHost), ByteCount,
                cudaMemcpyHostToDevice);
}

CUresult cuMemcpyDtoH_v2(void* dstHost, CUdeviceptr srcDevice, size_t ByteCount) {
  return Linear({__func__}, ToSlot(dstHost), srcDevice, ByteCount, cudaMemcpyDeviceToHost);
}

CUresult cuMemcpyDtoHAsync_v2(void* dstHost, CUdeviceptr srcDevice, size_t ByteCount,
                              CUstream hStream) {
  return Linear({__func__, true, hStream}, ToSlot(dstHost), srcDevice, ByteCount,
                cudaMemcpyDeviceToHost);
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount) {
  return Linear({__func__}, dstDevice, srcDevice, ByteCount, cudaMemcpyDeviceToDevice);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                              CUstream hStream) {
  return Linear({__func__, true, hStream}, dstDevice, srcDevice, ByteCount,
                cudaMemcpyDeviceToDevice);
}

CUresult cuMemcpyHtoA_v2(CUarray dstArray, size_t dstOffset, const void* srcHost,
                         size_t ByteCount) {
  return CopyRow({__func__}, Array(dstArray, dstOffset), Host(srcHost), ByteCount);
}

CUresult cuMemcpyHtoAAsync_v2(CUarray dstArray, size_t dstOffset, const void* srcHost,
                              size_t ByteCount, CUstream hStream) {
  return CopyRow({__func__, true, hStream}, Array(dstArray, dstOffset), Host(srcHost), ByteCount);
}

CUresult cuMemcpyAtoH_v2(void* dstHost, CUarray srcArray, size_t srcOffset, size_t ByteCount) {
  return CopyRow({__func__}, Host(dstHost), Array(srcArray, srcOffset), ByteCount);
}

CUresult cuMemcpyAtoHAsync_v2(void* dstHost, CUarray srcArray, size_t srcOffset, size_t ByteCount,
                              CUstream hStream) {
  return CopyRow({__func__, true, hStream}, Host(dstHost), Array(srcArray, srcOffset), ByteCount);
}

CUresult cuMemcpyDtoA_v2(CUarray dstArray, size_t dstOffset, CUdeviceptr srcDevice,
                         size_t ByteCount) {
  return CopyRow({__func__}, Array(dstArray, dstOffset), Device(srcDevice), ByteCount);
}

CUresult cuMemcpyAtoD_v2(CUdeviceptr dstDevice, CUarray srcArray, size_t srcOffset,
                         size_t ByteCount) {
  return CopyRow({__func__}, Device(dstDevice), Array(srcArray, srcOffset), ByteCount);
}

CUresult cuMemcpyAtoA_v2(CUarray dstArray, size_t dstOffset, CUarray srcArray, size_t srcOffset,
                         size_t ByteCount) {
  return CopyRow({__func__}, Array(dstArray, dstOffset), Array(srcArray, srcOffset), ByteCount);
}

CUresult cuMemcpy2D_v2(const CUDA_MEMCPY2D* pCopy) { return Copy2D({__func__}, pCopy); }

CUresult cuMemcpy2DUnaligned_v2(const CUDA_MEMCPY2D* pCopy) { return Copy2D({__func__}, pCopy); }

CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D* pCopy, CUstream hStream) {
  return Copy2D({__func__, true, hStream}, pCopy);
}

CUresult cuMemcpy3D_v2(const CUDA_MEMCPY3D* pCopy) { return Copy3D({__func__}, pCopy); }

CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D* pCopy, CUstream hStream) {
  return Copy3D({__func__, true, hStream}, pCopy);
}

CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER* pCopy) { return Copy3D({__func__}, pCopy); }

CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER* pCopy, CUstream hStream) {
  return Copy3D({__func__, true, hStream}, pCopy);
}

}  // extern "C"

}  // namespace gpuwire::client
