package jcuda.driver;

import io.gpuwire.internal.Names;

/** Named shares, in percent, of on-chip memory for use as shared memory. */
public class CUshared_carveout {
  public static final int CU_SHAREDMEM_CARVEOUT_DEFAULT = -1;
  public static final int CU_SHAREDMEM_CARVEOUT_MAX_SHARED = 100;
  public static final int CU_SHAREDMEM_CARVEOUT_MAX_L1 = 0;

  private CUshared_carveout() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUshared_carveout.class, value);
  }
}
