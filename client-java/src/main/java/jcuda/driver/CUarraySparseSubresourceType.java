package jcuda.driver;

import io.gpuwire.internal.Names;

/** The parts of a sparse array that are mapped separately. */
public class CUarraySparseSubresourceType {
  public static final int CU_ARRAY_SPARSE_SUBRESOURCE_TYPE_SPARSE_LEVEL = 0;
  public static final int CU_ARRAY_SPARSE_SUBRESOURCE_TYPE_MIPTAIL = 1;

  private CUarraySparseSubresourceType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUarraySparseSubresourceType.class, value);
  }
}
