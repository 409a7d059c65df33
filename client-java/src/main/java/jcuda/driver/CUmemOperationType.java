package jcuda.driver;

import io.gpuwire.internal.Names;

/** What is done to a part of a sparse array. */
public class CUmemOperationType {
  public static final int CU_MEM_OPERATION_TYPE_MAP = 1;
  public static final int CU_MEM_OPERATION_TYPE_UNMAP = 2;

  private CUmemOperationType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUmemOperationType.class, value);
  }
}
