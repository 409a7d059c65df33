package jcuda.driver;

import io.gpuwire.internal.Names;

/** The kinds of memory that a copy or an address can refer to. */
public class CUmemorytype {
  public static final int CU_MEMORYTYPE_HOST = 1;
  public static final int CU_MEMORYTYPE_DEVICE = 2;
  public static final int CU_MEMORYTYPE_ARRAY = 3;
  public static final int CU_MEMORYTYPE_UNIFIED = 4;

  private CUmemorytype() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUmemorytype.class, value);
  }
}
