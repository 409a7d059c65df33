package jcuda;

/** The complex number {@code x + iy} in floats. The operations leave their operands alone. */
public class cuComplex {
  public float x;
  public float y;

  private cuComplex(float x, float y) {
    this.x = x;
    this.y = y;
  }

  public static cuComplex cuCmplx(float real, float imaginary) {
    return new cuComplex(real, imaginary);
  }

  public static float cuCreal(cuComplex a) {
    return a.x;
  }

  public static float cuCimag(cuComplex a) {
    return a.y;
  }

  public static cuComplex cuConj(cuComplex a) {
    return cuCmplx(a.x, -a.y);
  }

  public static cuComplex cuCadd(cuComplex a, cuComplex b) {
    return cuCmplx(a.x + b.x, a.y + b.y);
  }

  public static cuComplex cuCmul(cuComplex a, cuComplex b) {
    return cuCmplx(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
  }

  public static cuComplex cuCdiv(cuComplex a, cuComplex b) {
    cuDoubleComplex quotient =
        cuDoubleComplex.cuCdiv(
            cuDoubleComplex.cuCmplx(a.x, a.y), cuDoubleComplex.cuCmplx(b.x, b.y));
    return cuCmplx((float) quotient.x, (float) quotient.y);
  }

  public static float cuCabs(cuComplex a) {
    return (float) Math.hypot(a.x, a.y);
  }

  @Override
  public String toString() {
    return "(" + x + "," + y + ")";
  }
}
