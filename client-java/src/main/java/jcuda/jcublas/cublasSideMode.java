package jcuda.jcublas;

import io.gpuwire.internal.Names;

/** On which side of a product the square matrix stands. */
public class cublasSideMode {
  public static final int CUBLAS_SIDE_LEFT = 0;
  public static final int CUBLAS_SIDE_RIGHT = 1;

  private cublasSideMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cublasSideMode.class, value);
  }
}
