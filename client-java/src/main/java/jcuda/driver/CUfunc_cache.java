package jcuda.driver;

import io.gpuwire.internal.Names;

/** How a kernel would like on-chip memory split between L1 cache and shared memory. */
public class CUfunc_cache {
  public static final int CU_FUNC_CACHE_PREFER_NONE = 0;
  public static final int CU_FUNC_CACHE_PREFER_SHARED = 1;
  public static final int CU_FUNC_CACHE_PREFER_L1 = 2;
  public static final int CU_FUNC_CACHE_PREFER_EQUAL = 3;

  private CUfunc_cache() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUfunc_cache.class, value);
  }
}
