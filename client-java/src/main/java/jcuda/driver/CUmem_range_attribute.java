package jcuda.driver;

import io.gpuwire.internal.Names;

/** What can be asked about a range of managed memory. */
public class CUmem_range_attribute {
  public static final int CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY = 1;
  public static final int CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION = 2;
  public static final int CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY = 3;
  public static final int CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION = 4;

  private CUmem_range_attribute() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUmem_range_attribute.class, value);
  }
}
