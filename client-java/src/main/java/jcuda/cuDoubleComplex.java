package jcuda;

/** The complex number {@code x + iy} in doubles. The operations leave their operands alone. */
public class cuDoubleComplex {
  public double x;
  public double y;

  private cuDoubleComplex(double x, double y) {
    this.x = x;
    this.y = y;
  }

  public static cuDoubleComplex cuCmplx(double real, double imaginary) {
    return new cuDoubleComplex(real, imaginary);
  }

  public static double cuCreal(cuDoubleComplex a) {
    return a.x;
  }

  public static double cuCimag(cuDoubleComplex a) {
    return a.y;
  }

  public static cuDoubleComplex cuConj(cuDoubleComplex a) {
    return cuCmplx(a.x, -a.y);
  }

  public static cuDoubleComplex cuCadd(cuDoubleComplex a, cuDoubleComplex b) {
    return cuCmplx(a.x + b.x, a.y + b.y);
  }

  public static cuDoubleComplex cuCmul(cuDoubleComplex a, cuDoubleComplex b) {
    return cuCmplx(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
  }

  public static cuDoubleComplex cuCdiv(cuDoubleComplex a, cuDoubleComplex b) {
    // Dividing by the length twice keeps its square from overflowing.
    double length = cuCabs(b);
    cuDoubleComplex turned = cuCmul(a, cuCmplx(b.x / length, -b.y / length));
    return cuCmplx(turned.x / length, turned.y / length);
  }

  public static double cuCabs(cuDoubleComplex a) {
    return Math.hypot(a.x, a.y);
  }

  @Override
  public String toString() {
    return "(" + x + "," + y + ")";
  }
}
