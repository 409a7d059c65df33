package jcuda;

import io.gpuwire.internal.Names;

/** Element types. R is real and C complex; the number is the bits in one real part. */
public class cudaDataType {
  public static final int CUDA_R_16F = 2;
  public static final int CUDA_C_16F = 6;
  public static final int CUDA_R_16BF = 14;
  public static final int CUDA_C_16BF = 15;
  public static final int CUDA_R_32F = 0;
  public static final int CUDA_C_32F = 4;
  public static final int CUDA_R_64F = 1;
  public static final int CUDA_C_64F = 5;
  public static final int CUDA_R_4I = 16;
  public static final int CUDA_C_4I = 17;
  public static final int CUDA_R_4U = 18;
  public static final int CUDA_C_4U = 19;
  public static final int CUDA_R_8I = 3;
  public static final int CUDA_C_8I = 7;
  public static final int CUDA_R_8U = 8;
  public static final int CUDA_C_8U = 9;
  public static final int CUDA_R_16I = 20;
  public static final int CUDA_C_16I = 21;
  public static final int CUDA_R_16U = 22;
  public static final int CUDA_C_16U = 23;
  public static final int CUDA_R_32I = 10;
  public static final int CUDA_C_32I = 11;
  public static final int CUDA_R_32U = 12;
  public static final int CUDA_C_32U = 13;
  public static final int CUDA_R_64I = 24;
  public static final int CUDA_C_64I = 25;
  public static final int CUDA_R_64U = 26;
  public static final int CUDA_C_64U = 27;
  public static final int CUDA_R_8F_E4M3 = 28;
  public static final int CUDA_R_8F_E5M2 = 29;

  private cudaDataType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaDataType.class, value);
  }
}
