package jcuda.driver;

import io.gpuwire.internal.Names;

/** The kinds of access to a range of memory. */
public class CUmemAccess_flags {
  public static final int CU_MEM_ACCESS_FLAGS_PROT_NONE = 0;
  public static final int CU_MEM_ACCESS_FLAGS_PROT_READ = 1;
  public static final int CU_MEM_ACCESS_FLAGS_PROT_READWRITE = 3;
  public static final int CU_MEM_ACCESS_FLAGS_PROT_MAX = -1;

  private CUmemAccess_flags() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUmemAccess_flags.class, value);
  }
}
