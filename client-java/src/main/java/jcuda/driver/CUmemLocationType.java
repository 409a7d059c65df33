package jcuda.driver;

import io.gpuwire.internal.Names;

/** The kinds of {@link CUmemLocation}. */
public class CUmemLocationType {
  public static final int CU_MEM_LOCATION_TYPE_INVALID = 0;
  public static final int CU_MEM_LOCATION_TYPE_DEVICE = 1;
  public static final int CU_MEM_LOCATION_TYPE_MAX = -1;

  private CUmemLocationType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUmemLocationType.class, value);
  }
}
