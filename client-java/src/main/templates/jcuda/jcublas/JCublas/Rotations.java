package jcuda.jcublas;

import jcuda.Pointer;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;

class Rotations {
  /** Makes a Givens rotation from numbers in host memory. */
  public static void cublasSrotg(Pointer a, Pointer b, Pointer c, Pointer s) {
    run("cublasSrotg", (function, handle) -> srotg(function, handle, a, b, c, s));
  }

  /** Makes a Givens rotation from numbers in host memory. */
  public static void cublasDrotg(Pointer a, Pointer b, Pointer c, Pointer s) {
    run("cublasDrotg", (function, handle) -> drotg(function, handle, a, b, c, s));
  }

  /** Makes a Givens rotation from numbers in host memory. */
  public static void cublasCrotg(Pointer a, cuComplex b, Pointer c, Pointer s) {
    Pointer pointer = LegacyValues.scalar(b, "b", "cublasCrotg");
    run("cublasCrotg", (function, handle) -> crotg(function, handle, a, pointer, c, s));
  }

  /** Makes a Givens rotation from numbers in host memory. */
  public static void cublasZrotg(Pointer a, cuDoubleComplex b, Pointer c, Pointer s) {
    Pointer pointer = LegacyValues.scalar(b, "b", "cublasZrotg");
    run("cublasZrotg", (function, handle) -> zrotg(function, handle, a, pointer, c, s));
  }

  /** Applies a modified Givens rotation. */
  public static void cublasSrotm(int n, Pointer x, int incx, Pointer y, int incy, float[] param) {
    run(
        "cublasSrotm",
        (function, handle) -> srotm(function, handle, n, x, incx, y, incy, pointerTo(param)));
  }

  /** Makes a modified Givens rotation. */
  public static void cublasSrotmg(float[] d1, float[] d2, float[] x1, float y1, float[] param) {
    run(
        "cublasSrotmg",
        (function, handle) ->
            srotmg(
                function,
                handle,
                pointerTo(d1),
                pointerTo(d2),
                pointerTo(x1),
                LegacyValues.scalar(y1),
                pointerTo(param)));
  }

  /** Applies a modified Givens rotation. */
  public static void cublasDrotm(int n, Pointer x, int incx, Pointer y, int incy, double[] param) {
    run(
        "cublasDrotm",
        (function, handle) -> drotm(function, handle, n, x, incx, y, incy, pointerTo(param)));
  }

  /** Makes a modified Givens rotation. */
  public static void cublasDrotmg(
      double[] d1, double[] d2, double[] x1, double y1, double[] param) {
    run(
        "cublasDrotmg",
        (function, handle) ->
            drotmg(
                function,
                handle,
                pointerTo(d1),
                pointerTo(d2),
                pointerTo(x1),
                LegacyValues.scalar(y1),
                pointerTo(param)));
  }

  private static Pointer pointerTo(float[] values) {
    return values == null ? null : Pointer.to(values);
  }

  private static Pointer pointerTo(double[] values) {
    return values == null ? null : Pointer.to(values);
  }
}
