package jcuda.runtime;

import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDefault;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToDevice;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToHost;

import io.gpuwire.internal.HostCalls;
import io.gpuwire.internal.HostMemory;
import io.gpuwire.internal.Library;
import io.gpuwire.internal.Refusal;
import io.gpuwire.internal.Result;
import jcuda.Pointer;
import jcuda.PointerAccess;

/** The linear copies, which are a different operation for each direction. */
final class Memcpy {
  private Memcpy() {}

  static Result copy(
      String function,
      Pointer dst,
      Pointer src,
      long count,
      int kind,
      boolean asynchronous,
      cudaStream_t stream) {
    Library.requireParameter(dst, "dst", function);
    Library.requireParameter(src, "src", function);
    if (count == 0) {
      return Result.SUCCESS;
    }
    if (kind < cudaMemcpyHostToHost || kind > cudaMemcpyDefault) {
      return Result.failure(
          function, cudaError.cudaErrorInvalidMemcpyDirection, kind + " is no cudaMemcpyKind");
    }
    // As in CUDA, a side that the kind calls host may be on the device, but not the reverse.
    boolean toHost =
        PointerAccess.isHost(dst)
            && kind != cudaMemcpyHostToDevice
            && kind != cudaMemcpyDeviceToDevice;
    boolean fromHost =
        PointerAccess.isHost(src)
            && kind != cudaMemcpyDeviceToHost
            && kind != cudaMemcpyDeviceToDevice;
    if (fromHost) {
      return toHost
          ? copyOnHost(function, dst, src, count, stream)
          : JCuda.copyToDevice(function, dst, src, count, asynchronous, stream);
    }
    if (toHost) {
      return JCuda.copyFromDevice(function, dst, src, count, asynchronous, stream);
    }
    return asynchronous
        ? JCuda.copyOnDeviceAsync(function, dst, src, count, cudaMemcpyDeviceToDevice, stream)
        : JCuda.copyOnDevice(function, dst, src, count, cudaMemcpyDeviceToDevice);
  }

  private static Result copyOnHost(
      String function, Pointer dst, Pointer src, long count, cudaStream_t stream) {
    Result prepared = HostCalls.prepareHostCopy(function, stream);
    if (!prepared.succeeded()) {
      return prepared;
    }
    try {
      HostMemory.forReading(src, "src", count)
          .copyTo(HostMemory.forWriting(dst, "dst", count), count);
      return Result.SUCCESS;
    } catch (Refusal refusal) {
      return Result.failure(function, cudaError.cudaErrorInvalidValue, refusal.getMessage());
    }
  }
}
