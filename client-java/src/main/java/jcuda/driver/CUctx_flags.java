package jcuda.driver;

import io.gpuwire.internal.Names;

/** The flags of a context. */
public class CUctx_flags {
  public static final int CU_CTX_SCHED_AUTO = 0;
  public static final int CU_CTX_SCHED_SPIN = 1;
  public static final int CU_CTX_SCHED_YIELD = 2;
  public static final int CU_CTX_BLOCKING_SYNC = 4;
  public static final int CU_CTX_SCHED_BLOCKING_SYNC = 4;
  public static final int CU_CTX_SCHED_MASK = 7;
  public static final int CU_CTX_MAP_HOST = 8;
  public static final int CU_CTX_LMEM_RESIZE_TO_MAX = 16;
  public static final int CU_CTX_FLAGS_MASK = 63;

  private CUctx_flags() {}

  public static String stringFor(int value) {
    return Names.ofFlags(CUctx_flags.class, value);
  }
}
