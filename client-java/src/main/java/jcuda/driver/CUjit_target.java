package jcuda.driver;

import io.gpuwire.internal.Names;

/** The compute capabilities for which PTX can be compiled. */
public class CUjit_target {
  public static final int CU_TARGET_COMPUTE_10 = 10;
  public static final int CU_TARGET_COMPUTE_11 = 11;
  public static final int CU_TARGET_COMPUTE_12 = 12;
  public static final int CU_TARGET_COMPUTE_13 = 13;
  public static final int CU_TARGET_COMPUTE_20 = 20;
  public static final int CU_TARGET_COMPUTE_21 = 21;
  public static final int CU_TARGET_COMPUTE_30 = 30;
  public static final int CU_TARGET_COMPUTE_32 = 32;
  public static final int CU_TARGET_COMPUTE_35 = 35;
  public static final int CU_TARGET_COMPUTE_37 = 37;
  public static final int CU_TARGET_COMPUTE_50 = 50;
  public static final int CU_TARGET_COMPUTE_52 = 52;
  public static final int CU_TARGET_COMPUTE_53 = 53;
  public static final int CU_TARGET_COMPUTE_60 = 60;
  public static final int CU_TARGET_COMPUTE_61 = 61;
  public static final int CU_TARGET_COMPUTE_62 = 62;
  public static final int CU_TARGET_COMPUTE_70 = 70;
  public static final int CU_TARGET_COMPUTE_72 = 72;
  public static final int CU_TARGET_COMPUTE_73 = 73;
  public static final int CU_TARGET_COMPUTE_75 = 75;
  public static final int CU_TARGET_COMPUTE_80 = 80;
  public static final int CU_TARGET_COMPUTE_86 = 86;
  public static final int CU_TARGET_COMPUTE_87 = 87;
  public static final int CU_TARGET_COMPUTE_89 = 89;
  public static final int CU_TARGET_COMPUTE_90 = 90;
  public static final int CU_TARGET_COMPUTE_90A = 65626;

  private CUjit_target() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUjit_target.class, value);
  }
}
