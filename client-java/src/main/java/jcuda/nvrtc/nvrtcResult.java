package jcuda.nvrtc;

import io.gpuwire.internal.Names;

/** The statuses of NVRTC. */
public class nvrtcResult {
  public static final int NVRTC_SUCCESS = 0;
  public static final int NVRTC_ERROR_OUT_OF_MEMORY = 1;
  public static final int NVRTC_ERROR_PROGRAM_CREATION_FAILURE = 2;
  public static final int NVRTC_ERROR_INVALID_INPUT = 3;
  public static final int NVRTC_ERROR_INVALID_PROGRAM = 4;
  public static final int NVRTC_ERROR_INVALID_OPTION = 5;
  public static final int NVRTC_ERROR_COMPILATION = 6;
  public static final int NVRTC_ERROR_BUILTIN_OPERATION_FAILURE = 7;
  public static final int NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION = 8;
  public static final int NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION = 9;
  public static final int NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID = 10;
  public static final int NVRTC_ERROR_INTERNAL_ERROR = 11;
  public static final int NVRTC_ERROR_TIME_FILE_WRITE_FAILED = 12;
  public static final int NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED = 13;
  public static final int NVRTC_ERROR_PCH_CREATE_HEAP_EXHAUSTED = 14;
  public static final int NVRTC_ERROR_PCH_CREATE = 15;
  public static final int NVRTC_ERROR_CANCELLED = 16;
  public static final int NVRTC_ERROR_TIME_TRACE_FILE_WRITE_FAILED = 17;
  public static final int JCUDA_INTERNAL_ERROR = -2147483647;

  private nvrtcResult() {}

  public static String stringFor(int value) {
    return Names.ofConstant(nvrtcResult.class, value);
  }
}
