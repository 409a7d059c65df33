package jcuda.runtime;

import io.gpuwire.internal.HostCalls;
import io.gpuwire.internal.Library;
import jcuda.Pointer;

class ManagedMemory {
  /**
   * Allocates managed memory. With {@link #cudaMemAttachHost} it has a buffer, and so up to 2 GiB.
   */
  public static int cudaMallocManaged(Pointer devPtr, long size, int flags) {
    Library.requireParameter(devPtr, "devPtr", "cudaMallocManaged");
    return API.report(HostCalls.allocateManaged("cudaMallocManaged", devPtr, size, flags));
  }

  /** Queues the migration of managed memory to a device, or to {@link #cudaCpuDeviceId}. */
  public static int cudaMemPrefetchAsync(
      Pointer devPtr, long count, int dstDevice, cudaStream_t stream) {
    Library.requireParameter(devPtr, "devPtr", "cudaMemPrefetchAsync");
    return API.report(
        RuntimeAccess.prefetch("cudaMemPrefetchAsync", devPtr, count, dstDevice, stream));
  }

  /** Gives a {@link cudaMemoryAdvise} for managed memory. */
  public static int cudaMemAdvise(Pointer devPtr, long count, int advice, int device) {
    Library.requireParameter(devPtr, "devPtr", "cudaMemAdvise");
    return API.report(RuntimeAccess.advise("cudaMemAdvise", devPtr, count, advice, device));
  }

  /** Gives a {@link cudaMemRangeAttribute} of managed memory. */
  public static int cudaMemRangeGetAttribute(
      Pointer data, long dataSize, int attribute, Pointer devPtr, long count) {
    Library.requireParameter(data, "data", "cudaMemRangeGetAttribute");
    Library.requireParameter(devPtr, "devPtr", "cudaMemRangeGetAttribute");
    return API.report(
        RuntimeAccess.rangeAttribute(
            "cudaMemRangeGetAttribute", data, dataSize, attribute, devPtr, count));
  }

  /** Gives several attributes of managed memory. */
  public static int cudaMemRangeGetAttributes(
      Pointer[] data,
      long[] dataSizes,
      int[] attributes,
      long numAttributes,
      Pointer devPtr,
      long count) {
    return API.report(
        RuntimeAccess.rangeAttributes(
            "cudaMemRangeGetAttributes",
            data,
            dataSizes,
            attributes,
            numAttributes,
            devPtr,
            count));
  }
}
