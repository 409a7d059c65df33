package jcuda.driver;

import io.gpuwire.generated.RuntimeOperations;
import io.gpuwire.internal.HostCalls;
import io.gpuwire.internal.Library;
import io.gpuwire.internal.Result;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.runtime.RuntimeAccess;
import jcuda.runtime.cudaEvent_t;

class HostMemory {
  /** Gives the device's free and total bytes, within the session's memory limit. */
  public static int cuMemGetInfo(long[] free, long[] total) {
    return API.begin(RuntimeOperations.MemGetInfo.INSTANCE, "cuMemGetInfo")
        .object(0, free, "free")
        .object(1, total, "total")
        .status();
  }

  /** Allocates pinned memory of up to 2 GiB, which {@link Pointer#getByteBuffer} gives. */
  public static int cuMemHostAlloc(Pointer pp, long bytesize, int Flags) {
    Library.requireParameter(pp, "pp", "cuMemHostAlloc");
    return API.report(HostCalls.allocatePinned("cuMemHostAlloc", pp, bytesize, Flags));
  }

  /** Like {@link #cuMemHostAlloc}, without flags. */
  public static int cuMemAllocHost(Pointer pp, long bytesize) {
    Library.requireParameter(pp, "pp", "cuMemAllocHost");
    return API.report(HostCalls.allocatePinned("cuMemAllocHost", pp, bytesize, 0));
  }

  /** Waits for the device, then frees pinned memory. Its buffer becomes an ordinary one. */
  public static int cuMemFreeHost(Pointer p) {
    Library.requireParameter(p, "p", "cuMemFreeHost");
    return API.report(HostCalls.freePinned("cuMemFreeHost", p));
  }

  /** Makes a part of a direct buffer pinned memory. */
  public static int cuMemHostRegister(Pointer p, long bytesize, int Flags) {
    Library.requireParameter(p, "p", "cuMemHostRegister");
    return API.report(HostCalls.register("cuMemHostRegister", p, bytesize, Flags));
  }

  /** Undoes {@link #cuMemHostRegister}. */
  public static int cuMemHostUnregister(Pointer p) {
    Library.requireParameter(p, "p", "cuMemHostUnregister");
    return API.report(HostCalls.unregister("cuMemHostUnregister", p));
  }

  /** Gives the device's address for pinned memory, which is kept coherent from now on. */
  public static int cuMemHostGetDevicePointer(CUdeviceptr pdptr, Pointer p, int Flags) {
    Library.requireParameter(pdptr, "pdptr", "cuMemHostGetDevicePointer");
    Library.requireParameter(p, "p", "cuMemHostGetDevicePointer");
    return API.report(HostCalls.getDevicePointer("cuMemHostGetDevicePointer", pdptr, p, Flags));
  }

  /** Gives the flags of pinned memory. */
  public static int cuMemHostGetFlags(int[] pFlags, Pointer p) {
    Library.requireParameter(pFlags, "pFlags", "cuMemHostGetFlags");
    Library.requireParameter(p, "p", "cuMemHostGetFlags");
    return API.report(HostCalls.getFlags("cuMemHostGetFlags", pFlags, p));
  }

  /** Allocates managed memory. With CU_MEM_ATTACH_HOST it has a buffer, and so up to 2 GiB. */
  public static int cuMemAllocManaged(CUdeviceptr dptr, long bytesize, int flags) {
    Library.requireParameter(dptr, "dptr", "cuMemAllocManaged");
    return API.report(
        bytesize == 0
            ? Result.failure(
                "cuMemAllocManaged", CUresult.CUDA_ERROR_INVALID_VALUE, "bytesize is zero")
            : HostCalls.allocateManaged("cuMemAllocManaged", dptr, bytesize, flags));
  }

  /** Queues the migration of managed memory to a device, or to {@link #CU_DEVICE_CPU}. */
  public static int cuMemPrefetchAsync(
      CUdeviceptr devPtr, long count, CUdevice dstDevice, CUstream hStream) {
    Library.requireParameter(devPtr, "devPtr", "cuMemPrefetchAsync");
    Library.requireParameter(dstDevice, "dstDevice", "cuMemPrefetchAsync");
    return API.report(
        RuntimeAccess.prefetch(
            "cuMemPrefetchAsync",
            devPtr,
            count,
            (int) PointerAccess.address(dstDevice),
            inRuntime(hStream)));
  }

  /** Gives a {@link CUmem_advise} for managed memory. */
  public static int cuMemAdvise(CUdeviceptr devPtr, long count, int advice, CUdevice device) {
    Library.requireParameter(devPtr, "devPtr", "cuMemAdvise");
    Library.requireParameter(device, "device", "cuMemAdvise");
    return API.report(
        RuntimeAccess.advise(
            "cuMemAdvise", devPtr, count, advice, (int) PointerAccess.address(device)));
  }

  /** Gives a {@link CUmem_range_attribute} of managed memory. */
  public static int cuMemRangeGetAttribute(
      Pointer data, long dataSize, int attribute, CUdeviceptr devPtr, long count) {
    Library.requireParameter(data, "data", "cuMemRangeGetAttribute");
    Library.requireParameter(devPtr, "devPtr", "cuMemRangeGetAttribute");
    return API.report(
        RuntimeAccess.rangeAttribute(
            "cuMemRangeGetAttribute", data, dataSize, attribute, devPtr, count));
  }

  /** Gives several attributes of managed memory. */
  public static int cuMemRangeGetAttributes(
      Pointer[] data,
      long[] dataSizes,
      int[] attributes,
      long numAttributes,
      CUdeviceptr devPtr,
      long count) {
    return API.report(
        RuntimeAccess.rangeAttributes(
            "cuMemRangeGetAttributes", data, dataSizes, attributes, numAttributes, devPtr, count));
  }

  /** Queues a change of the streams that may use a managed allocation. */
  public static int cuStreamAttachMemAsync(
      CUstream hStream, CUdeviceptr dptr, long length, int flags) {
    return API.begin(RuntimeOperations.StreamAttachMem.INSTANCE, "cuStreamAttachMemAsync")
        .object(0, hStream, "hStream")
        .object(1, dptr, "dptr")
        .number(2, length)
        .number(3, flags)
        .status();
  }

  /** Gives the handle by which another session can open an allocation. */
  public static int cuIpcGetMemHandle(CUipcMemHandle pHandle, CUdeviceptr dptr) {
    Library.requireParameter(pHandle, "pHandle", "cuIpcGetMemHandle");
    Library.requireParameter(dptr, "dptr", "cuIpcGetMemHandle");
    return API.report(RuntimeAccess.exportMemory("cuIpcGetMemHandle", pHandle.reserved, dptr));
  }

  /** Maps another session's allocation. */
  public static int cuIpcOpenMemHandle(CUdeviceptr pdptr, CUipcMemHandle handle, int Flags) {
    Library.requireParameter(pdptr, "pdptr", "cuIpcOpenMemHandle");
    Library.requireParameter(handle, "handle", "cuIpcOpenMemHandle");
    return API.report(
        RuntimeAccess.openMemory("cuIpcOpenMemHandle", pdptr, handle.reserved, Flags));
  }

  /** Undoes one {@link #cuIpcOpenMemHandle}. */
  public static int cuIpcCloseMemHandle(CUdeviceptr dptr) {
    return API.begin(RuntimeOperations.IpcCloseMemHandle.INSTANCE, "cuIpcCloseMemHandle")
        .object(0, dptr, "dptr")
        .status();
  }

  /** Gives the handle by which another session can open an interprocess event. */
  public static int cuIpcGetEventHandle(CUipcEventHandle pHandle, CUevent event) {
    Library.requireParameter(pHandle, "pHandle", "cuIpcGetEventHandle");
    Library.requireParameter(event, "event", "cuIpcGetEventHandle");
    return API.report(
        RuntimeAccess.exportEvent("cuIpcGetEventHandle", pHandle.reserved, new cudaEvent_t(event)));
  }

  /** Creates an event that is the same as another session's. */
  public static int cuIpcOpenEventHandle(CUevent phEvent, CUipcEventHandle handle) {
    Library.requireParameter(phEvent, "phEvent", "cuIpcOpenEventHandle");
    Library.requireParameter(handle, "handle", "cuIpcOpenEventHandle");
    cudaEvent_t event = new cudaEvent_t(phEvent);
    Result result = RuntimeAccess.openEvent("cuIpcOpenEventHandle", event, handle.reserved);
    PointerAccess.setAddress(phEvent, PointerAccess.address(event));
    return API.report(result);
  }
}
