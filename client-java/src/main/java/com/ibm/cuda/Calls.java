package com.ibm.cuda;

import io.gpuwire.Session;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntSupplier;
import java.util.function.ToIntFunction;
import jcuda.driver.CUresult;
import jcuda.runtime.cudaError;

/** Runs JCuda's methods for this package, whether or not their exceptions are enabled. */
final class Calls {
  /** The old numbers that {@link CudaError} does not have under the runtime's name. */
  private static final Map<Integer, Integer> UNNAMED =
      Map.of(
          cudaError.cudaErrorSymbolNotFound, CudaError.InvalidSymbol,
          cudaError.cudaErrorHardwareStackError, 72,
          cudaError.cudaErrorIllegalInstruction, 73,
          cudaError.cudaErrorMisalignedAddress, 74,
          cudaError.cudaErrorInvalidAddressSpace, 75,
          cudaError.cudaErrorInvalidPc, 76,
          cudaError.cudaErrorIllegalAddress, 77,
          cudaError.cudaErrorInvalidPtx, 78);

  private Calls() {}

  /** Gives the status as a {@link CudaError}. */
  static int code(IntSupplier call) {
    try {
      return translate(call.getAsInt());
    } catch (jcuda.CudaException e) {
      Class<?> statuses = e.getMessage().startsWith("CUDA_") ? CUresult.class : cudaError.class;
      return translate(constant(statuses, e.getMessage(), cudaError.cudaErrorUnknown));
    }
  }

  static void check(IntSupplier call) throws CudaException {
    int code = code(call);
    if (code != CudaError.Success) {
      CudaException failure = new CudaException(code);
      failure.initCause(new jcuda.CudaException(Session.lastErrorDetail()));
      throw failure;
    }
  }

  /** Like {@link #check}, for a call that has an int as its result. */
  static int ask(ToIntFunction<int[]> call) throws CudaException {
    int[] result = new int[1];
    check(() -> call.applyAsInt(result));
    return result[0];
  }

  static <T> T ifOpen(AtomicBoolean open, T handle) {
    if (!open.get()) {
      throw new IllegalStateException("It has been closed, unloaded or destroyed");
    }
    return handle;
  }

  @SuppressWarnings("removal") // CUDA4J honours a security manager where the JVM has them.
  static void require(String permission) {
    SecurityManager manager = System.getSecurityManager();
    if (manager != null) {
      manager.checkPermission(new CudaPermission(permission));
    }
  }

  /** The driver numbers its statuses as the runtime does. */
  private static int translate(int status) {
    if (status == cudaError.cudaSuccess) {
      return CudaError.Success;
    }
    String name = cudaError.stringFor(status).replaceFirst("^cudaError", "");
    return constant(CudaError.class, name, UNNAMED.getOrDefault(status, CudaError.Unknown));
  }

  private static int constant(Class<?> type, String name, int otherwise) {
    try {
      return type.getField(name).getInt(null);
    } catch (ReflectiveOperationException e) {
      return otherwise;
    }
  }
}
