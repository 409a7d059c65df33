package jcuda;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class ComplexTest {
  @Test
  void floatArithmetic() {
    cuComplex a = cuComplex.cuCmplx(3, 4);
    cuComplex b = cuComplex.cuCmplx(1, -2);
    assertEquals("(11.0,-2.0)", cuComplex.cuCmul(a, b).toString());
    assertEquals("(-1.0,2.0)", cuComplex.cuCdiv(a, b).toString());
    assertEquals("(4.0,6.0)", cuComplex.cuCadd(a, cuComplex.cuConj(b)).toString());
    assertEquals(5, cuComplex.cuCabs(a));
  }

  @Test
  void doubleDivisionSurvivesLargeValues() {
    cuDoubleComplex quotient =
        cuDoubleComplex.cuCdiv(
            cuDoubleComplex.cuCmplx(3e300, 4e300), cuDoubleComplex.cuCmplx(1e300, -2e300));
    assertEquals(-1, cuDoubleComplex.cuCreal(quotient), 1e-12);
    assertEquals(2, cuDoubleComplex.cuCimag(quotient), 1e-12);
  }
}
