package jcuda.driver;

import io.gpuwire.internal.Names;

/** The kinds of memory that can back a sparse array. */
public class CUmemHandleType {
  public static final int CU_MEM_HANDLE_TYPE_GENERIC = 0;

  private CUmemHandleType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUmemHandleType.class, value);
  }
}
