package jcuda.driver;

import io.gpuwire.internal.Names;

/** The kinds of operating-system handle as which memory can be exported. */
public class CUmemAllocationHandleType {
  public static final int CU_MEM_HANDLE_TYPE_NONE = 0;
  public static final int CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR = 1;
  public static final int CU_MEM_HANDLE_TYPE_WIN32 = 2;
  public static final int CU_MEM_HANDLE_TYPE_WIN32_KMT = 4;
  public static final int CU_MEM_HANDLE_TYPE_MAX = -1;

  private CUmemAllocationHandleType() {}

  public static String stringFor(int value) {
    return Names.ofFlags(CUmemAllocationHandleType.class, value);
  }
}
