package jcuda.driver;

import io.gpuwire.internal.Names;

/** The types of an array's elements. */
public class CUarray_format {
  public static final int CU_AD_FORMAT_UNSIGNED_INT8 = 1;
  public static final int CU_AD_FORMAT_UNSIGNED_INT16 = 2;
  public static final int CU_AD_FORMAT_UNSIGNED_INT32 = 3;
  public static final int CU_AD_FORMAT_SIGNED_INT8 = 8;
  public static final int CU_AD_FORMAT_SIGNED_INT16 = 9;
  public static final int CU_AD_FORMAT_SIGNED_INT32 = 10;
  public static final int CU_AD_FORMAT_HALF = 16;
  public static final int CU_AD_FORMAT_FLOAT = 32;
  public static final int CU_AD_FORMAT_NV12 = 176;
  public static final int CU_AD_FORMAT_UNORM_INT8X1 = 192;
  public static final int CU_AD_FORMAT_UNORM_INT8X2 = 193;
  public static final int CU_AD_FORMAT_UNORM_INT8X4 = 194;
  public static final int CU_AD_FORMAT_UNORM_INT16X1 = 195;
  public static final int CU_AD_FORMAT_UNORM_INT16X2 = 196;
  public static final int CU_AD_FORMAT_UNORM_INT16X4 = 197;
  public static final int CU_AD_FORMAT_SNORM_INT8X1 = 198;
  public static final int CU_AD_FORMAT_SNORM_INT8X2 = 199;
  public static final int CU_AD_FORMAT_SNORM_INT8X4 = 200;
  public static final int CU_AD_FORMAT_SNORM_INT16X1 = 201;
  public static final int CU_AD_FORMAT_SNORM_INT16X2 = 202;
  public static final int CU_AD_FORMAT_SNORM_INT16X4 = 203;
  public static final int CU_AD_FORMAT_BC1_UNORM = 145;
  public static final int CU_AD_FORMAT_BC1_UNORM_SRGB = 146;
  public static final int CU_AD_FORMAT_BC2_UNORM = 147;
  public static final int CU_AD_FORMAT_BC2_UNORM_SRGB = 148;
  public static final int CU_AD_FORMAT_BC3_UNORM = 149;
  public static final int CU_AD_FORMAT_BC3_UNORM_SRGB = 150;
  public static final int CU_AD_FORMAT_BC4_UNORM = 151;
  public static final int CU_AD_FORMAT_BC4_SNORM = 152;
  public static final int CU_AD_FORMAT_BC5_UNORM = 153;
  public static final int CU_AD_FORMAT_BC5_SNORM = 154;
  public static final int CU_AD_FORMAT_BC6H_UF16 = 155;
  public static final int CU_AD_FORMAT_BC6H_SF16 = 156;
  public static final int CU_AD_FORMAT_BC7_UNORM = 157;
  public static final int CU_AD_FORMAT_BC7_UNORM_SRGB = 158;

  private CUarray_format() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUarray_format.class, value);
  }
}
