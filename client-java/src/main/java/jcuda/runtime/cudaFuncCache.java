package jcuda.runtime;

import io.gpuwire.internal.Names;

/** How to share on-chip memory between the L1 cache and shared memory. */
public class cudaFuncCache {
  public static final int cudaFuncCachePreferNone = 0;
  public static final int cudaFuncCachePreferShared = 1;
  public static final int cudaFuncCachePreferL1 = 2;
  public static final int cudaFuncCachePreferEqual = 3;

  private cudaFuncCache() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaFuncCache.class, value);
  }
}
