package jcuda.driver;

import io.gpuwire.internal.Names;

/** The limits that a context has. */
public class CUlimit {
  public static final int CU_LIMIT_STACK_SIZE = 0;
  public static final int CU_LIMIT_PRINTF_FIFO_SIZE = 1;
  public static final int CU_LIMIT_MALLOC_HEAP_SIZE = 2;
  public static final int CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH = 3;
  public static final int CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT = 4;
  public static final int CU_LIMIT_MAX_L2_FETCH_GRANULARITY = 5;
  public static final int CU_LIMIT_PERSISTING_L2_CACHE_SIZE = 6;

  private CUlimit() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUlimit.class, value);
  }
}
