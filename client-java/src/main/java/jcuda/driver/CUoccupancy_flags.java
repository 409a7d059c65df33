package jcuda.driver;

import io.gpuwire.internal.Names;

/** The flags of an occupancy calculation. */
public class CUoccupancy_flags {
  public static final int CU_OCCUPANCY_DEFAULT = 0;
  public static final int CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE = 1;

  private CUoccupancy_flags() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUoccupancy_flags.class, value);
  }
}
