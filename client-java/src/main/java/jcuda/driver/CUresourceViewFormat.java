package jcuda.driver;

import io.gpuwire.internal.Names;

/** The formats in which a texture can see its array. */
public class CUresourceViewFormat {
  public static final int CU_RES_VIEW_FORMAT_NONE = 0;
  public static final int CU_RES_VIEW_FORMAT_UINT_1X8 = 1;
  public static final int CU_RES_VIEW_FORMAT_UINT_2X8 = 2;
  public static final int CU_RES_VIEW_FORMAT_UINT_4X8 = 3;
  public static final int CU_RES_VIEW_FORMAT_SINT_1X8 = 4;
  public static final int CU_RES_VIEW_FORMAT_SINT_2X8 = 5;
  public static final int CU_RES_VIEW_FORMAT_SINT_4X8 = 6;
  public static final int CU_RES_VIEW_FORMAT_UINT_1X16 = 7;
  public static final int CU_RES_VIEW_FORMAT_UINT_2X16 = 8;
  public static final int CU_RES_VIEW_FORMAT_UINT_4X16 = 9;
  public static final int CU_RES_VIEW_FORMAT_SINT_1X16 = 10;
  public static final int CU_RES_VIEW_FORMAT_SINT_2X16 = 11;
  public static final int CU_RES_VIEW_FORMAT_SINT_4X16 = 12;
  public static final int CU_RES_VIEW_FORMAT_UINT_1X32 = 13;
  public static final int CU_RES_VIEW_FORMAT_UINT_2X32 = 14;
  public static final int CU_RES_VIEW_FORMAT_UINT_4X32 = 15;
  public static final int CU_RES_VIEW_FORMAT_SINT_1X32 = 16;
  public static final int CU_RES_VIEW_FORMAT_SINT_2X32 = 17;
  public static final int CU_RES_VIEW_FORMAT_SINT_4X32 = 18;
  public static final int CU_RES_VIEW_FORMAT_FLOAT_1X16 = 19;
  public static final int CU_RES_VIEW_FORMAT_FLOAT_2X16 = 20;
  public static final int CU_RES_VIEW_FORMAT_FLOAT_4X16 = 21;
  public static final int CU_RES_VIEW_FORMAT_FLOAT_1X32 = 22;
  public static final int CU_RES_VIEW_FORMAT_FLOAT_2X32 = 23;
  public static final int CU_RES_VIEW_FORMAT_FLOAT_4X32 = 24;
  public static final int CU_RES_VIEW_FORMAT_UNSIGNED_BC1 = 25;
  public static final int CU_RES_VIEW_FORMAT_UNSIGNED_BC2 = 26;
  public static final int CU_RES_VIEW_FORMAT_UNSIGNED_BC3 = 27;
  public static final int CU_RES_VIEW_FORMAT_UNSIGNED_BC4 = 28;
  public static final int CU_RES_VIEW_FORMAT_SIGNED_BC4 = 29;
  public static final int CU_RES_VIEW_FORMAT_UNSIGNED_BC5 = 30;
  public static final int CU_RES_VIEW_FORMAT_SIGNED_BC5 = 31;
  public static final int CU_RES_VIEW_FORMAT_UNSIGNED_BC6H = 32;
  public static final int CU_RES_VIEW_FORMAT_SIGNED_BC6H = 33;
  public static final int CU_RES_VIEW_FORMAT_UNSIGNED_BC7 = 34;

  private CUresourceViewFormat() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUresourceViewFormat.class, value);
  }
}
