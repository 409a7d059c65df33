package jcuda.driver;

import io.gpuwire.internal.Names;

/** Hints on how managed memory will be used. */
public class CUmem_advise {
  public static final int CU_MEM_ADVISE_SET_READ_MOSTLY = 1;
  public static final int CU_MEM_ADVISE_UNSET_READ_MOSTLY = 2;
  public static final int CU_MEM_ADVISE_SET_PREFERRED_LOCATION = 3;
  public static final int CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION = 4;
  public static final int CU_MEM_ADVISE_SET_ACCESSED_BY = 5;
  public static final int CU_MEM_ADVISE_UNSET_ACCESSED_BY = 6;

  private CUmem_advise() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUmem_advise.class, value);
  }
}
