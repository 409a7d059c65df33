package jcuda.driver;

import io.gpuwire.internal.Names;

/** The widths of shared memory's banks. */
public class CUsharedconfig {
  public static final int CU_SHARED_MEM_CONFIG_DEFAULT_BANK_SIZE = 0;
  public static final int CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE = 1;
  public static final int CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE = 2;

  private CUsharedconfig() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUsharedconfig.class, value);
  }
}
