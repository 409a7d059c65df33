package jcuda.jcublas;

import io.gpuwire.internal.Names;

/** Whether cuBLAS may use atomics. */
public class cublasAtomicsMode {
  public static final int CUBLAS_ATOMICS_NOT_ALLOWED = 0;
  public static final int CUBLAS_ATOMICS_ALLOWED = 1;

  private cublasAtomicsMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cublasAtomicsMode.class, value);
  }
}
