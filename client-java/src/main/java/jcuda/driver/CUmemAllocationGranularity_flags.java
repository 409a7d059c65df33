package jcuda.driver;

import io.gpuwire.internal.Names;

/** Which granularity of physical memory to ask for. */
public class CUmemAllocationGranularity_flags {
  public static final int CU_MEM_ALLOC_GRANULARITY_MINIMUM = 0;
  public static final int CU_MEM_ALLOC_GRANULARITY_RECOMMENDED = 1;

  private CUmemAllocationGranularity_flags() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUmemAllocationGranularity_flags.class, value);
  }
}
