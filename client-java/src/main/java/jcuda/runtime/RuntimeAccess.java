package jcuda.runtime;

import io.gpuwire.internal.HostCalls;
import io.gpuwire.internal.HostMemory;
import io.gpuwire.internal.Library;
import io.gpuwire.internal.Refusal;
import io.gpuwire.internal.Result;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.function.Function;
import jcuda.Pointer;
import jcuda.Sizeof;

/**
 * The memory calls that the runtime shares with the driver. Each takes the name of the method that
 * the program called. No part of JCuda's API, or of ours.
 */
public final class RuntimeAccess {
  private RuntimeAccess() {}

  /** It blocks if {@code stream} is null. */
  public static Result copy(
      String function, Pointer dst, Pointer src, long count, int kind, cudaStream_t stream) {
    return Memcpy.copy(function, dst, src, count, kind, stream != null, stream);
  }

  /**
   * The same for a box that is not empty, whose width and corners are in bytes. {@code devices} is
   * null, or those of two peers.
   */
  public static Result copyBox(
      String function, cudaMemcpy3DParms p, int[] devices, cudaStream_t stream) {
    return (stream == null ? new RegionCopy(function) : new RegionCopy(function, stream))
        .bytes(p, devices);
  }

  public static Result exportMemory(String function, byte[] handle, Pointer memory) {
    return fill(
        handle, words -> JCuda.ipcGetMemHandle(function, words, HostCalls.deviceAddress(memory)));
  }

  public static Result openMemory(String function, Pointer memory, byte[] handle, int flags) {
    return JCuda.ipcOpenMemHandle(function, memory, words(handle), flags);
  }

  public static Result exportEvent(String function, byte[] handle, cudaEvent_t event) {
    return fill(handle, words -> JCuda.ipcGetEventHandle(function, words, event));
  }

  public static Result openEvent(String function, cudaEvent_t event, byte[] handle) {
    return JCuda.ipcOpenEventHandle(function, event, words(handle));
  }

  private static IntBuffer asWords(byte[] handle) {
    return ByteBuffer.wrap(handle).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer();
  }

  private static int[] words(byte[] handle) {
    int[] words = new int[handle.length / Integer.BYTES];
    asWords(handle).get(words);
    return words;
  }

  private static Result fill(byte[] handle, Function<int[], Result> call) {
    int[] words = words(handle);
    Result result = call.apply(words);
    asWords(handle).put(words);
    return result;
  }

  public static Result prefetch(
      String function, Pointer devPtr, long count, int device, cudaStream_t stream) {
    return JCuda.memPrefetch(function, devPtr, count, locationType(device), device, 0, stream);
  }

  public static Result advise(String function, Pointer devPtr, long count, int advice, int device) {
    return JCuda.memAdvise(
        function, HostCalls.deviceAddress(devPtr), count, advice, locationType(device), device);
  }

  public static Result rangeAttributes(
      String function,
      Pointer[] data,
      long[] dataSizes,
      int[] attributes,
      long numAttributes,
      Pointer devPtr,
      long count) {
    Library.requireParameter(data, "data", function);
    Library.requireParameter(dataSizes, "dataSizes", function);
    Library.requireParameter(attributes, "attributes", function);
    Library.requireParameter(devPtr, "devPtr", function);
    Result result = Result.SUCCESS;
    if (numAttributes <= 0
        || numAttributes > Math.min(data.length, Math.min(dataSizes.length, attributes.length))) {
      result =
          Result.failure(
              function,
              cudaError.cudaErrorInvalidValue,
              "numAttributes is zero, or more than an array has");
    }
    for (int i = 0; result.succeeded() && i < numAttributes; i++) {
      result = rangeAttribute(function, data[i], dataSizes[i], attributes[i], devPtr, count);
    }
    return result;
  }

  /** The cudaMemLocationType of what JCuda calls a device. */
  private static int locationType(int device) {
    return device == JCuda.cudaCpuDeviceId ? 2 : 1;
  }

  public static Result rangeAttribute(
      String function, Pointer data, long dataSize, int attribute, Pointer devPtr, long count) {
    try {
      HostMemory target = HostMemory.forWriting(data, "data", dataSize);
      int[] values = new int[(int) (dataSize / Sizeof.INT)];
      Result result =
          JCuda.memRangeGetAttribute(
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
