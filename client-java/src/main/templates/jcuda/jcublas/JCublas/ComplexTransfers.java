package jcuda.jcublas;

import jcuda.Pointer;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;

class ComplexTransfers {
  /** Copies elements of an array to the device. */
  public static int cublasSetVector(
      int n, cuComplex[] x, int offsetx, int incx, Pointer y, int incy) {
    return new ComplexBlock("cublasSetVector", "x", x, offsetx, 1, n, incx)
        .upload(host -> cublasSetVector(n, 8, host, incx, y, incy));
  }

  /** Copies from the device into the elements of an array. */
  public static int cublasGetVector(
      int n, Pointer x, int incx, cuComplex[] y, int offsety, int incy) {
    return new ComplexBlock("cublasGetVector", "y", y, offsety, 1, n, incy)
        .download(host -> cublasGetVector(n, 8, x, incx, host, incy));
  }

  /** Copies elements of an array to the device. */
  public static int cublasSetMatrix(
      int rows, int cols, cuComplex[] A, int offsetA, int lda, Pointer B, int ldb) {
    return new ComplexBlock("cublasSetMatrix", "A", A, offsetA, rows, cols, lda)
        .upload(host -> cublasSetMatrix(rows, cols, 8, host, lda, B, ldb));
  }

  /** Copies from the device into the elements of an array. */
  public static int cublasGetMatrix(
      int rows, int cols, Pointer A, int lda, cuComplex[] B, int offsetB, int ldb) {
    return new ComplexBlock("cublasGetMatrix", "B", B, offsetB, rows, cols, ldb)
        .download(host -> cublasGetMatrix(rows, cols, 8, A, lda, host, ldb));
  }

  /** Copies elements of an array to the device. */
  public static int cublasSetVector(
      int n, cuDoubleComplex[] x, int offsetx, int incx, Pointer y, int incy) {
    return new ComplexBlock("cublasSetVector", "x", x, offsetx, 1, n, incx)
        .upload(host -> cublasSetVector(n, 16, host, incx, y, incy));
  }

  /** Copies from the device into the elements of an array. */
  public static int cublasGetVector(
      int n, Pointer x, int incx, cuDoubleComplex[] y, int offsety, int incy) {
    return new ComplexBlock("cublasGetVector", "y", y, offsety, 1, n, incy)
        .download(host -> cublasGetVector(n, 16, x, incx, host, incy));
  }

  /** Copies elements of an array to the device. */
  public static int cublasSetMatrix(
      int rows, int cols, cuDoubleComplex[] A, int offsetA, int lda, Pointer B, int ldb) {
    return new ComplexBlock("cublasSetMatrix", "A", A, offsetA, rows, cols, lda)
        .upload(host -> cublasSetMatrix(rows, cols, 16, host, lda, B, ldb));
  }

  /** Copies from the device into the elements of an array. */
  public static int cublasGetMatrix(
      int rows, int cols, Pointer A, int lda, cuDoubleComplex[] B, int offsetB, int ldb) {
    return new ComplexBlock("cublasGetMatrix", "B", B, offsetB, rows, cols, ldb)
        .download(host -> cublasGetMatrix(rows, cols, 16, A, lda, host, ldb));
  }
}
