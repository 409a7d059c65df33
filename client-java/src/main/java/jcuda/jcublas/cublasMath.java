package jcuda.jcublas;

import io.gpuwire.internal.Names;

/** Which tensor-core and reduced-precision paths cuBLAS may take. */
public class cublasMath {
  public static final int CUBLAS_DEFAULT_MATH = 0;
  public static final int CUBLAS_TENSOR_OP_MATH = 1;
  public static final int CUBLAS_PEDANTIC_MATH = 2;
  public static final int CUBLAS_TF32_TENSOR_OP_MATH = 3;
  public static final int CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16;

  private cublasMath() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cublasMath.class, value);
  }
}
