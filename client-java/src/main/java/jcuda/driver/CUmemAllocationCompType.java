package jcuda.driver;

import io.gpuwire.internal.Names;

/** Whether physical memory is compressed. */
public class CUmemAllocationCompType {
  public static final int CU_MEM_ALLOCATION_COMP_NONE = 0;
  public static final int CU_MEM_ALLOCATION_COMP_GENERIC = 1;

  private CUmemAllocationCompType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUmemAllocationCompType.class, value);
  }
}
