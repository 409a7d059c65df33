package jcuda.driver;

import io.gpuwire.internal.Names;

/** What can be asked about a kernel, or set for it. */
public class CUfunction_attribute {
  public static final int CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0;
  public static final int CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1;
  public static final int CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES = 2;
  public static final int CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES = 3;
  public static final int CU_FUNC_ATTRIBUTE_NUM_REGS = 4;
  public static final int CU_FUNC_ATTRIBUTE_PTX_VERSION = 5;
  public static final int CU_FUNC_ATTRIBUTE_BINARY_VERSION = 6;
  public static final int CU_FUNC_ATTRIBUTE_CACHE_MODE_CA = 7;
  public static final int CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8;
  public static final int CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT = 9;
  public static final int CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET = 10;
  public static final int CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH = 11;
  public static final int CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT = 12;
  public static final int CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH = 13;
  public static final int CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED = 14;
  public static final int CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE = 15;

  private CUfunction_attribute() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUfunction_attribute.class, value);
  }
}
