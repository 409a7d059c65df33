package jcuda.jcublas;

import java.util.Locale;
import jcuda.Pointer;

class Printing {
  /** Prints floats from the device on one line of standard output. */
  public static void printVector(int n, Pointer x) {
    print(1, n, x, "");
  }

  /** Prints {@code lda} rows of floats from the device, and an empty line, to standard output. */
  public static void printMatrix(int cols, Pointer A, int lda) {
    print(lda, cols, A, System.lineSeparator());
  }

  private static void print(int rows, int cols, Pointer matrix, String ending) {
    float[] values = new float[Math.multiplyExact(Math.max(rows, 0), Math.max(cols, 0))];
    if (cublasGetMatrix(rows, cols, Float.BYTES, matrix, rows, Pointer.to(values), rows) != 0) {
      return;
    }
    StringBuilder text = new StringBuilder();
    for (int row = 0; row < rows; row++) {
      for (int column = 0; column < cols; column++) {
        text.append(String.format(Locale.ROOT, "%.1f  ", values[column * rows + row]));
      }
      text.append(System.lineSeparator());
    }
    System.out.print(text.append(ending));
  }
}
