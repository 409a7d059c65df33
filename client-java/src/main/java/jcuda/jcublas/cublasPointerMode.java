package jcuda.jcublas;

import io.gpuwire.internal.Names;

/** Where scalars such as alpha are. */
public class cublasPointerMode {
  public static final int CUBLAS_POINTER_MODE_HOST = 0;
  public static final int CUBLAS_POINTER_MODE_DEVICE = 1;

  private cublasPointerMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cublasPointerMode.class, value);
  }
}
