package jcuda.driver;

import io.gpuwire.internal.Names;

/** The kinds of physical memory. */
public class CUmemAllocationType {
  public static final int CU_MEM_ALLOCATION_TYPE_INVALID = 0;
  public static final int CU_MEM_ALLOCATION_TYPE_PINNED = 1;
  public static final int CU_MEM_ALLOCATION_TYPE_MAX = -1;

  private CUmemAllocationType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUmemAllocationType.class, value);
  }
}
