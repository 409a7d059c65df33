package jcuda.runtime;

import io.gpuwire.internal.HostCalls;
import io.gpuwire.internal.Library;
import jcuda.Pointer;

class HostMemory {
  /** Allocates pinned memory of up to 2 GiB, which {@link Pointer#getByteBuffer} gives. */
  public static int cudaHostAlloc(Pointer ptr, long size, int flags) {
    Library.requireParameter(ptr, "ptr", "cudaHostAlloc");
    return API.report(HostCalls.allocatePinned("cudaHostAlloc", ptr, size, flags));
  }

  /** Like {@link #cudaHostAlloc}, without flags. */
  public static int cudaMallocHost(Pointer ptr, long size) {
    Library.requireParameter(ptr, "ptr", "cudaMallocHost");
    return API.report(HostCalls.allocatePinned("cudaMallocHost", ptr, size, cudaHostAllocDefault));
  }

  /** Waits for the device, then frees pinned memory. Its buffer becomes an ordinary one. */
  public static int cudaFreeHost(Pointer ptr) {
    Library.requireParameter(ptr, "ptr", "cudaFreeHost");
    return API.report(HostCalls.freePinned("cudaFreeHost", ptr));
  }

  /** Makes a part of a direct buffer pinned memory. */
  public static int cudaHostRegister(Pointer ptr, long size, int flags) {
    Library.requireParameter(ptr, "ptr", "cudaHostRegister");
    return API.report(HostCalls.register("cudaHostRegister", ptr, size, flags));
  }

  /** Undoes {@link #cudaHostRegister}. */
  public static int cudaHostUnregister(Pointer ptr) {
    Library.requireParameter(ptr, "ptr", "cudaHostUnregister");
    return API.report(HostCalls.unregister("cudaHostUnregister", ptr));
  }

  /** Gives the device's address for pinned memory, which is kept coherent from now on. */
  public static int cudaHostGetDevicePointer(Pointer pDevice, Pointer pHost, int flags) {
    Library.requireParameter(pDevice, "pDevice", "cudaHostGetDevicePointer");
    Library.requireParameter(pHost, "pHost", "cudaHostGetDevicePointer");
    return API.report(
        HostCalls.getDevicePointer("cudaHostGetDevicePointer", pDevice, pHost, flags));
  }

  /** Tells what kind of memory a pointer leads to. */
  public static int cudaPointerGetAttributes(cudaPointerAttributes attributes, Pointer ptr) {
    Library.requireParameter(attributes, "attributes", "cudaPointerGetAttributes");
    Library.requireParameter(ptr, "ptr", "cudaPointerGetAttributes");
    return API.report(HostCalls.getAttributes("cudaPointerGetAttributes", attributes, ptr));
  }
}
