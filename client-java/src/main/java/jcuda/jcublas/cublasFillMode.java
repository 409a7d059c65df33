package jcuda.jcublas;

import io.gpuwire.internal.Names;

/** Which triangle of a matrix is stored. */
public class cublasFillMode {
  public static final int CUBLAS_FILL_MODE_LOWER = 0;
  public static final int CUBLAS_FILL_MODE_UPPER = 1;
  public static final int CUBLAS_FILL_MODE_FULL = 2;

  private cublasFillMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cublasFillMode.class, value);
  }
}
