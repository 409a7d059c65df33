package jcuda.jcublas;

import io.gpuwire.internal.Names;

/** The arithmetic of a matrix product, and the shortcuts that it may take. */
public class cublasComputeType {
  public static final int CUBLAS_COMPUTE_16F = 64;
  public static final int CUBLAS_COMPUTE_16F_PEDANTIC = 65;
  public static final int CUBLAS_COMPUTE_32F = 68;
  public static final int CUBLAS_COMPUTE_32F_PEDANTIC = 69;
  public static final int CUBLAS_COMPUTE_32F_FAST_16F = 74;
  public static final int CUBLAS_COMPUTE_32F_FAST_16BF = 75;
  public static final int CUBLAS_COMPUTE_32F_FAST_TF32 = 77;
  public static final int CUBLAS_COMPUTE_64F = 70;
  public static final int CUBLAS_COMPUTE_64F_PEDANTIC = 71;
  public static final int CUBLAS_COMPUTE_32I = 72;
  public static final int CUBLAS_COMPUTE_32I_PEDANTIC = 73;

  private cublasComputeType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cublasComputeType.class, value);
  }
}
