package jcuda.driver;

import io.gpuwire.internal.Names;

/** Who may access managed memory. */
public class CUmemAttach_flags {
  public static final int CU_MEM_ATTACH_GLOBAL = 1;
  public static final int CU_MEM_ATTACH_HOST = 2;
  public static final int CU_MEM_ATTACH_SINGLE = 4;

  private CUmemAttach_flags() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUmemAttach_flags.class, value);
  }
}
