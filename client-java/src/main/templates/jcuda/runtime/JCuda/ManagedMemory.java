package jcuda.runtime;

import io.gpuwire.internal.HostCalls;
import io.gpuwire.internal.HostMemory;
import io.gpuwire.internal.Library;
import io.gpuwire.internal.Refusal;
import io.gpuwire.internal.Result;
import jcuda.Pointer;
import jcuda.Sizeof;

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
        memPrefetch(
            "cudaMemPrefetchAsync", devPtr, count, locationType(dstDevice), dstDevice, 0, stream));
  }

  /** Gives a {@link cudaMemoryAdvise} for managed memory. */
  public static int cudaMemAdvise(Pointer devPtr, long count, int advice, int device) {
    Library.requireParameter(devPtr, "devPtr", "cudaMemAdvise");
    return API.report(
        memAdvise(
            "cudaMemAdvise",
            HostCalls.deviceAddress(devPtr),
            count,
            advice,
            locationType(device),
            device));
  }

  /** Gives a {@link cudaMemRangeAttribute} of managed memory. */
  public static int cudaMemRangeGetAttribute(
      Pointer data, long dataSize, int attribute, Pointer devPtr, long count) {
    Library.requireParameter(data, "data", "cudaMemRangeGetAttribute");
    Library.requireParameter(devPtr, "devPtr", "cudaMemRangeGetAttribute");
    return API.report(
        rangeAttribute("cudaMemRangeGetAttribute", data, dataSize, attribute, devPtr, count));
  }

  /** Gives several attributes of managed memory. */
  public static int cudaMemRangeGetAttributes(
      Pointer[] data,
      long[] dataSizes,
      int[] attributes,
      long numAttributes,
      Pointer devPtr,
      long count) {
    Library.requireParameter(data, "data", "cudaMemRangeGetAttributes");
    Library.requireParameter(dataSizes, "dataSizes", "cudaMemRangeGetAttributes");
    Library.requireParameter(attributes, "attributes", "cudaMemRangeGetAttributes");
    Library.requireParameter(devPtr, "devPtr", "cudaMemRangeGetAttributes");
    Result result = Result.SUCCESS;
    if (numAttributes <= 0
        || numAttributes > Math.min(data.length, Math.min(dataSizes.length, attributes.length))) {
      result =
          Result.failure(
              "cudaMemRangeGetAttributes",
              cudaError.cudaErrorInvalidValue,
              "numAttributes is zero, or more than an array has");
    }
    for (int i = 0; result.succeeded() && i < numAttributes; i++) {
      result =
          rangeAttribute(
              "cudaMemRangeGetAttributes", data[i], dataSizes[i], attributes[i], devPtr, count);
    }
    return API.report(result);
  }

  /** The cudaMemLocationType of what JCuda calls a device. */
  private static int locationType(int device) {
    return device == cudaCpuDeviceId ? 2 : 1;
  }

  private static Result rangeAttribute(
      String function, Pointer data, long dataSize, int attribute, Pointer devPtr, long count) {
    try {
      HostMemory target = HostMemory.forWriting(data, "data", dataSize);
      int[] values = new int[(int) (dataSize / Sizeof.INT)];
      Result result =
          memRangeGetAttribute(
              function, values, dataSize, attribute, HostCalls.deviceAddress(devPtr), count);
      if (result.succeeded()) {
        HostMemory.forReading(Pointer.to(values), "data", dataSize).copyTo(target, dataSize);
      }
      return result;
    } catch (Refusal refusal) {
      return Result.failure(function, cudaError.cudaErrorInvalidValue, refusal.getMessage());
    }
  }
}
