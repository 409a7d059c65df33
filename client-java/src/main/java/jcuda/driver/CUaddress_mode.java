package jcuda.driver;

import io.gpuwire.internal.Names;

/** What a texture gives for coordinates outside it. */
public class CUaddress_mode {
  public static final int CU_TR_ADDRESS_MODE_WRAP = 0;
  public static final int CU_TR_ADDRESS_MODE_CLAMP = 1;
  public static final int CU_TR_ADDRESS_MODE_MIRROR = 2;

  private CUaddress_mode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUaddress_mode.class, value);
  }
}
