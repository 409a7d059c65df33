package com.ibm.cuda;

import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import jcuda.driver.CUjit_option;
import jcuda.driver.JITOptions;

/**
 * The options of the PTX compiler and the linker, and what they reported when the options were last
 * used. A log is empty unless it has been given a size. Not thread-safe.
 */
public final class CudaJitOptions implements Cloneable {
  /** Where compiled code caches its loads of global memory. */
  public enum CacheMode {
    DEFAULT(0),
    L1_DISABLED(1),
    L1_ENABLED(2);

    final int value;

    CacheMode(int value) {
      this.value = value;
    }
  }

  /** What to load when an image has no exact match for the device. */
  public enum Fallback {
    PreferBinary(1),
    PreferPtx(0);

    final int value;

    Fallback(int value) {
      this.value = value;
    }
  }

  private final Map<Integer, Integer> values = new TreeMap<>();
  private JITOptions reported = new JITOptions();

  public CudaJitOptions() {}

  public String getErrorLogBuffer() {
    return Objects.toString(reported.getString(CUjit_option.CU_JIT_ERROR_LOG_BUFFER), "");
  }

  public String getInfoLogBuffer() {
    return Objects.toString(reported.getString(CUjit_option.CU_JIT_INFO_LOG_BUFFER), "");
  }

  /** Gives the block size that the compiler aimed for, after {@link #setThreadsPerBlock}. */
  public int getThreadsPerBlock() {
    return reported.getInt(CUjit_option.CU_JIT_THREADS_PER_BLOCK);
  }

  /** Gives the milliseconds of compiling and linking, after {@link #recordWallTime}. */
  public float getWallTime() {
    return reported.getFloat(CUjit_option.CU_JIT_WALL_TIME);
  }

  public CudaJitOptions setCacheMode(CacheMode mode) {
    return set(CUjit_option.CU_JIT_CACHE_MODE, (mode == null ? CacheMode.DEFAULT : mode).value);
  }

  public CudaJitOptions setErrorLogBufferSize(int size) {
    return set(CUjit_option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, size);
  }

  public CudaJitOptions setInfoLogBufferSize(int size) {
    return set(CUjit_option.CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, size);
  }

  public CudaJitOptions setGenerateDebugInfo(boolean enabled) {
    return set(CUjit_option.CU_JIT_GENERATE_DEBUG_INFO, enabled ? 1 : 0);
  }

  public CudaJitOptions setGenerateLineInfo(boolean enabled) {
    return set(CUjit_option.CU_JIT_GENERATE_LINE_INFO, enabled ? 1 : 0);
  }

  public CudaJitOptions setJitFallbackStrategy(Fallback strategy) {
    return set(
        CUjit_option.CU_JIT_FALLBACK_STRATEGY,
        (strategy == null ? Fallback.PreferPtx : strategy).value);
  }

  public CudaJitOptions setLogVerbose(boolean verbose) {
    return set(CUjit_option.CU_JIT_LOG_VERBOSE, verbose ? 1 : 0);
  }

  public CudaJitOptions setMaxRegisters(int limit) {
    return set(CUjit_option.CU_JIT_MAX_REGISTERS, limit);
  }

  public CudaJitOptions setOptimizationLevel(int level) {
    return set(CUjit_option.CU_JIT_OPTIMIZATION_LEVEL, level);
  }

  public CudaJitOptions setTarget(CudaJitTarget target) {
    return set(CUjit_option.CU_JIT_TARGET, target.value);
  }

  public CudaJitOptions setTargetFromCuContext() {
    return set(CUjit_option.CU_JIT_TARGET_FROM_CUCONTEXT, 0);
  }

  public CudaJitOptions setThreadsPerBlock(int limit) {
    return set(CUjit_option.CU_JIT_THREADS_PER_BLOCK, limit);
  }

  public CudaJitOptions recordWallTime() {
    return set(CUjit_option.CU_JIT_WALL_TIME, 0);
  }

  /** Copies the options, but not what has been reported. */
  @Override
  protected CudaJitOptions clone() {
    CudaJitOptions copy = new CudaJitOptions();
    copy.values.putAll(values);
    return copy;
  }

  /**
   * Gives the driver's form of options that may be null. They report what the driver puts there.
   */
  static JITOptions forDriver(CudaJitOptions options) {
    JITOptions jit = new JITOptions();
    if (options != null) {
      options.values.forEach((key, value) -> put(jit, key, value));
      options.reported = jit;
    }
    return jit;
  }

  private static void put(JITOptions jit, int key, int value) {
    switch (key) {
      case CUjit_option.CU_JIT_WALL_TIME -> jit.putFloat(key, 0);
      case CUjit_option.CU_JIT_TARGET_FROM_CUCONTEXT -> jit.put(key);
      case CUjit_option.CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES,
          CUjit_option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES -> {
        if (value > 0) {
          jit.putBytes(key - 1, new byte[value]); // A log's number is just below its size's.
          jit.putInt(key, value);
        }
      }
      default -> jit.putInt(key, value);
    }
  }

  private CudaJitOptions set(int key, int value) {
    values.put(key, value);
    return this;
  }
}
