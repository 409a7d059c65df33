package jcuda.jcublas;

import io.gpuwire.internal.Names;

/** Whether the diagonal of a triangular matrix is read, or taken to be ones. */
public class cublasDiagType {
  public static final int CUBLAS_DIAG_NON_UNIT = 0;
  public static final int CUBLAS_DIAG_UNIT = 1;

  private cublasDiagType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cublasDiagType.class, value);
  }
}
