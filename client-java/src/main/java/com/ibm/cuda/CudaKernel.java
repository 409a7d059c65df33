package com.ibm.cuda;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/** A kernel that can be launched. Programs may subclass it, to give a launch its types. */
public class CudaKernel {
  /**
   * The arguments of a launch. {@code add} fills the first place that has no value yet. Not
   * thread-safe.
   */
  public static final class Parameters implements Cloneable {
    private final long[] values;
    private final BitSet given = new BitSet();

    /** Makes so many empty places, at most 64. */
    public Parameters(int count) {
      if (count < 0 || count > 64) {
        throw new IllegalArgumentException("There cannot be " + count + " parameters");
      }
      values = new long[count];
    }

    /** Takes boxed numbers and characters, {@link CudaBuffer}s, and null for a null pointer. */
    public Parameters(Object... values) {
      this.values = Arrays.stream(values).mapToLong(Parameters::bitsOf).toArray();
      given.set(0, values.length);
    }

    public Parameters(Parameters that) {
      values = that.values.clone();
      given.or(that.given);
    }

    public Parameters add(byte value) {
      return add((long) value);
    }

    public Parameters add(char value) {
      return add((long) value);
    }

    public Parameters add(short value) {
      return add((long) value);
    }

    public Parameters add(int value) {
      return add((long) value);
    }

    public Parameters add(float value) {
      return add(bitsOf(value));
    }

    public Parameters add(double value) {
      return add(bitsOf(value));
    }

    public Parameters add(CudaBuffer value) {
      return add(bitsOf(value));
    }

    public Parameters add(long value) {
      return set(given.nextClearBit(0), value);
    }

    public Parameters set(int index, byte value) {
      return set(index, (long) value);
    }

    public Parameters set(int index, char value) {
      return set(index, (long) value);
    }

    public Parameters set(int index, short value) {
      return set(index, (long) value);
    }

    public Parameters set(int index, int value) {
      return set(index, (long) value);
    }

    public Parameters set(int index, float value) {
      return set(index, bitsOf(value));
    }

    public Parameters set(int index, double value) {
      return set(index, bitsOf(value));
    }

    public Parameters set(int index, CudaBuffer value) {
      return set(index, bitsOf(value));
    }

    public Parameters set(int index, long value) {
      values[Objects.checkIndex(index, values.length)] = value;
      given.set(index);
      return this;
    }

    @Override
    public Parameters clone() {
      return new Parameters(this);
    }

    /** The table that the driver takes. A narrower value is the start of its little-endian long. */
    Pointer table() {
      if (given.cardinality() != values.length) {
        throw new IllegalArgumentException("Parameter " + given.nextClearBit(0) + " has no value");
      }
      Pointer[] table = new Pointer[values.length];
      Arrays.setAll(table, i -> Pointer.to(values).withByteOffset((long) Long.BYTES * i));
      return Pointer.to(table);
    }

    private static long bitsOf(Object value) {
      if (value == null) {
        return 0;
      } else if (value instanceof CudaBuffer buffer) {
        return PointerAccess.address(buffer.address());
      } else if (value instanceof Float single) {
        return Float.floatToRawIntBits(single);
      } else if (value instanceof Double number) {
        return Double.doubleToRawLongBits(number);
      } else if (value instanceof Character letter) {
        return letter;
      } else if (value instanceof Integer
          || value instanceof Long
          || value instanceof Short
          || value instanceof Byte) {
        return ((Number) value).longValue();
      }
      throw new IllegalArgumentException("A kernel takes no " + value.getClass().getName());
    }
  }

  private final CudaFunction function;

  public CudaKernel(CudaModule module, CudaFunction function) {
    if (!module.device.equals(function.device)) {
      throw new IllegalArgumentException("The function and the module are on different devices");
    }
    this.function = function;
  }

  public CudaKernel(CudaModule module, String functionName) throws CudaException {
    this(module, module.getFunction(functionName));
  }

  public final int getAttribute(int attribute) throws CudaException {
    return function.getAttribute(attribute);
  }

  /** Queues a launch. The arguments are as for {@link Parameters#Parameters(Object...)}. */
  public final void launch(CudaGrid grid, Object... parameters) throws CudaException {
    launch(grid, new Parameters(parameters));
  }

  /** Queues a launch. Every place of {@code parameters} must have a value. */
  public final void launch(CudaGrid grid, Parameters parameters) throws CudaException {
    Pointer table = parameters.table();
    CUstream stream = grid.stream == null ? null : new CUstream(grid.stream.handle());
    function.device.run(
        () ->
            JCudaDriver.cuLaunchKernel(
                function.handle,
                grid.gridDimX,
                grid.gridDimY,
                grid.gridDimZ,
                grid.blockDimX,
                grid.blockDimY,
                grid.blockDimZ,
                grid.sharedMemBytes,
                stream,
                table,
                null));
  }

  public final void setCacheConfig(CudaDevice.CacheConfig config) throws CudaException {
    function.setCacheConfig(config);
  }

  public final void setSharedMemConfig(CudaDevice.SharedMemConfig config) throws CudaException {
    function.setSharedMemConfig(config);
  }
}
