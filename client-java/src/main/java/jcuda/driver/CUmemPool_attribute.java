package jcuda.driver;

import io.gpuwire.internal.Names;

/** What can be asked about a pool, or set for it. */
public class CUmemPool_attribute {
  public static final int CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES = 1;
  public static final int CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC = 2;
  public static final int CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES = 3;
  public static final int CU_MEMPOOL_ATTR_RELEASE_THRESHOLD = 4;
  public static final int CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT = 5;
  public static final int CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH = 6;
  public static final int CU_MEMPOOL_ATTR_USED_MEM_CURRENT = 7;
  public static final int CU_MEMPOOL_ATTR_USED_MEM_HIGH = 8;

  private CUmemPool_attribute() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUmemPool_attribute.class, value);
  }
}
