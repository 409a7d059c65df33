package jcuda.jcublas;

import io.gpuwire.internal.Names;

/** Whether a matrix operand is transposed or conjugated. */
public class cublasOperation {
  public static final int CUBLAS_OP_N = 0;
  public static final int CUBLAS_OP_T = 1;
  public static final int CUBLAS_OP_C = 2;
  public static final int CUBLAS_OP_HERMITAN = 2;
  public static final int CUBLAS_OP_CONJG = 3;

  private cublasOperation() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cublasOperation.class, value);
  }
}
