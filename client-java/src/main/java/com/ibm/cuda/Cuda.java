package com.ibm.cuda;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import jcuda.runtime.JCuda;

/** What concerns no single device. */
public final class Cuda {
  private Cuda() {}

  /**
   * Gives a direct, little-endian buffer of pinned memory, which the garbage collector frees.
   *
   * @throws IllegalArgumentException if no {@link ByteBuffer} can have that capacity
   */
  public static ByteBuffer allocatePinnedHostBuffer(long capacity) throws CudaException {
    if (capacity < 0 || capacity > Integer.MAX_VALUE) {
      throw new IllegalArgumentException("No buffer has a capacity of " + capacity);
    }
    return PinnedBuffer.allocate((int) capacity).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Gives the number of the session's devices: zero without a server. */
  public static int getDeviceCount() throws CudaException {
    try {
      return Calls.ask(JCuda::cudaGetDeviceCount);
    } catch (CudaException e) {
      if (e.code == CudaError.NoDevice) {
        return 0;
      }
      throw e;
    }
  }

  /** Gives the version of the server's driver, as in 13000. */
  public static int getDriverVersion() throws CudaException {
    return Calls.ask(JCuda::cudaDriverGetVersion);
  }

  /** Gives the version of the server's runtime, as in 13000. */
  public static int getRuntimeVersion() throws CudaException {
    return Calls.ask(JCuda::cudaRuntimeGetVersion);
  }
}
