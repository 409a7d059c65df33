package jcuda.driver;

import io.gpuwire.internal.Names;

/** The options of the PTX compiler and the linker. */
public class CUjit_option {
  public static final int CU_JIT_MAX_REGISTERS = 0;
  public static final int CU_JIT_THREADS_PER_BLOCK = 1;
  public static final int CU_JIT_WALL_TIME = 2;
  public static final int CU_JIT_INFO_LOG_BUFFER = 3;
  public static final int CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES = 4;
  public static final int CU_JIT_ERROR_LOG_BUFFER = 5;
  public static final int CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6;
  public static final int CU_JIT_OPTIMIZATION_LEVEL = 7;
  public static final int CU_JIT_TARGET_FROM_CUCONTEXT = 8;
  public static final int CU_JIT_TARGET = 9;
  public static final int CU_JIT_FALLBACK_STRATEGY = 10;
  public static final int CU_JIT_GENERATE_DEBUG_INFO = 11;
  public static final int CU_JIT_LOG_VERBOSE = 12;
  public static final int CU_JIT_GENERATE_LINE_INFO = 13;
  public static final int CU_JIT_CACHE_MODE = 14;
  public static final int CU_JIT_NEW_SM3X_OPT = 15;
  public static final int CU_JIT_FAST_COMPILE = 16;
  public static final int CU_JIT_GLOBAL_SYMBOL_NAMES = 17;
  public static final int CU_JIT_GLOBAL_SYMBOL_ADDRESSES = 18;
  public static final int CU_JIT_GLOBAL_SYMBOL_COUNT = 19;
  public static final int CU_JIT_LTO = 20;
  public static final int CU_JIT_FTZ = 21;
  public static final int CU_JIT_PREC_DIV = 22;
  public static final int CU_JIT_PREC_SQRT = 23;
  public static final int CU_JIT_FMA = 24;
  public static final int CU_JIT_REFERENCED_KERNEL_NAMES = 25;
  public static final int CU_JIT_REFERENCED_KERNEL_COUNT = 26;
  public static final int CU_JIT_REFERENCED_VARIABLE_NAMES = 27;
  public static final int CU_JIT_REFERENCED_VARIABLE_COUNT = 28;
  public static final int CU_JIT_OPTIMIZE_UNUSED_DEVICE_VARIABLES = 29;
  public static final int CU_JIT_POSITION_INDEPENDENT_CODE = 30;

  private CUjit_option() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUjit_option.class, value);
  }
}
