package jcuda.driver;

import io.gpuwire.internal.Names;

/** The kinds of memory behind a texture or a surface. */
public class CUresourcetype {
  public static final int CU_RESOURCE_TYPE_ARRAY = 0;
  public static final int CU_RESOURCE_TYPE_MIPMAPPED_ARRAY = 1;
  public static final int CU_RESOURCE_TYPE_LINEAR = 2;
  public static final int CU_RESOURCE_TYPE_PITCH2D = 3;

  private CUresourcetype() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUresourcetype.class, value);
  }
}
