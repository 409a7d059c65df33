package jcuda.driver;

import io.gpuwire.internal.Names;

/** The faces of a cube map. */
public class CUarray_cubemap_face {
  public static final int CU_CUBEMAP_FACE_POSITIVE_X = 0;
  public static final int CU_CUBEMAP_FACE_NEGATIVE_X = 1;
  public static final int CU_CUBEMAP_FACE_POSITIVE_Y = 2;
  public static final int CU_CUBEMAP_FACE_NEGATIVE_Y = 3;
  public static final int CU_CUBEMAP_FACE_POSITIVE_Z = 4;
  public static final int CU_CUBEMAP_FACE_NEGATIVE_Z = 5;

  private CUarray_cubemap_face() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUarray_cubemap_face.class, value);
  }
}
