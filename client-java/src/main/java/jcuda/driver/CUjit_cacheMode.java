package jcuda.driver;

import io.gpuwire.internal.Names;

/** Where compiled code caches its loads of global memory. */
public class CUjit_cacheMode {
  public static final int CU_JIT_CACHE_OPTION_NONE = 0;
  public static final int CU_JIT_CACHE_OPTION_CG = 1;
  public static final int CU_JIT_CACHE_OPTION_CA = 2;

  private CUjit_cacheMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUjit_cacheMode.class, value);
  }
}
