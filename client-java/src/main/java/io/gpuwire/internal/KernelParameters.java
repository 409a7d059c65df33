package io.gpuwire.internal;

import io.gpuwire.generated.DriverOperations;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.function.Function;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.driver.CUfunction;
import jcuda.driver.CUresult;

/** A launch's parameters, collected by their sizes, which only the worker knows. */
public final class KernelParameters {
  private static final Library DRIVER = new Library(DriverOperations.FAILURES, CUresult.class);
  private static final byte[] NONE = {};
  private static final long BUFFER_POINTER = 1;
  private static final long BUFFER_SIZE = 2;

  /** Where a kernel's parameters lie. The arrays must not be changed. */
  public static final class Kernel {
    public final int[] offsets;
    public final int[] sizes;

    /** Where the last one ends. */
    public final int size;

    public final boolean clustered;

    private Kernel(Value parameters, boolean clustered) throws Refusal {
      IntBuffer numbers =
          parameters.bytes.asReadOnlyByteBuffer().order(ByteOrder.LITTLE_ENDIAN).asIntBuffer();
      this.offsets = new int[numbers.remaining() / 2];
      this.sizes = new int[offsets.length];
      int end = 0;
      for (int i = 0; i < offsets.length; i++) {
        offsets[i] = numbers.get();
        sizes[i] = numbers.get();
        if ((offsets[i] | sizes[i]) >>> 20 != 0) {
          throw new Refusal("the server's description of the kernel is malformed");
        }
        end = Math.max(end, offsets[i] + sizes[i]);
      }
      this.size = end;
      this.clustered = clustered;
    }
  }

  public final Kernel kernel;

  /** The values that kernelParams points to, each at its offset. Empty if that is null. */
  public final byte[] table;

  /** The buffer that extra names. Empty if there is none. */
  public final byte[] packed;

  private KernelParameters(Kernel kernel, byte[] table, byte[] packed) {
    this.kernel = kernel;
    this.table = table;
    this.packed = packed;
  }

  /**
   * Runs {@code use} with the parameters of cuLaunchKernel, of which both pointers may be null. It
   * waits only the first time that it sees a function.
   */
  public static Result with(
      String function,
      CUfunction f,
      Pointer kernelParams,
      Pointer extra,
      Function<KernelParameters, Result> use) {
    Library.requireParameter(f, "f", function);
    return DRIVER.attempt(
        function,
        CUresult.CUDA_ERROR_INVALID_VALUE,
        connection -> {
          long id = PointerAccess.address(f);
          Handle handle = connection.handles.find(id, Handles.FUNCTION_KIND);
          Kernel kernel = handle == null ? null : handle.kernel;
          if (kernel == null) {
            int[] clustered = {0};
            Result result =
                DRIVER
                    .begin(DriverOperations.FuncDescribe.INSTANCE, function)
                    .object(0, f, "f")
                    .object(1, clustered, "clustered")
                    .run();
            if (!result.succeeded()) {
              return result;
            }
            kernel = new Kernel(result.returned(), clustered[0] != 0);
            if (handle != null) {
              handle.kernel = kernel;
            }
          }
          byte[] packed = isGiven(extra) ? packed(extra) : NONE;
          if (isGiven(kernelParams) && packed.length != 0) {
            throw new Refusal("kernelParams and extra are both given");
          }
          byte[] table = isGiven(kernelParams) ? table(connection, kernel, kernelParams) : NONE;
          return use.apply(new KernelParameters(kernel, table, packed));
        });
  }

  private static boolean isGiven(Pointer pointer) {
    return PointerAccess.isHost(pointer) || PointerAccess.address(pointer) != 0;
  }

  private static byte[] table(Connection connection, Kernel kernel, Pointer kernelParams)
      throws Refusal {
    ByteBuffer values = ByteBuffer.allocate(kernel.size).order(ByteOrder.LITTLE_ENDIAN);
    for (int i = 0; i < kernel.sizes.length; i++) {
      if (!(HostMemory.element(kernelParams, i) instanceof Pointer value)) {
        throw new Refusal(
            "kernelParams must be a table of "
                + kernel.sizes.length
                + " pointers, but lacks element "
                + i);
      }
      int size = kernel.sizes[i];
      NativePointerObject named = size == Long.BYTES ? HostMemory.element(value, 0) : null;
      long address =
          PointerAccess.isHost(named)
              ? connection.regions.deviceAddress((Pointer) named)
              : PointerAccess.address(named);
      if (address != 0) {
        values.putLong(kernel.offsets[i], address);
        continue;
      }
      try {
        HostMemory.forReading(value, "its pointer", size)
            .move(0, values, kernel.offsets[i], size, /* store= */ false);
      } catch (Refusal e) {
        throw new Refusal("parameter " + i + ": " + e.getMessage());
      }
    }
    return values.array();
  }

  private static byte[] packed(Pointer extra) throws Refusal {
    if (PointerAccess.table(extra) == null) {
      throw new Refusal("extra must be a table of pointers");
    }
    Pointer buffer = null;
    long size = 0;
    for (int i = 0; PointerAccess.address(HostMemory.element(extra, i)) != 0; i += 2) {
      long key = PointerAccess.address(HostMemory.element(extra, i));
      Pointer value = HostMemory.element(extra, i + 1) instanceof Pointer given ? given : null;
      if (key == BUFFER_POINTER) {
        buffer = value;
      } else if (key == BUFFER_SIZE) {
        size =
            ByteBuffer.wrap(HostMemory.read(value, "extra's size", Long.BYTES))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getLong();
      } else {
        throw new Refusal("extra has the unknown key " + key);
      }
    }
    return HostMemory.read(buffer, "extra's buffer", size);
  }
}
