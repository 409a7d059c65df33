package io.gpuwire.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.math.BigInteger;
import org.junit.jupiter.api.Test;

class SaturatingTest {
  @Test
  void agreesWithExactArithmeticClampedToALong() {
    long[] values = {Long.MIN_VALUE, -(1L << 32), -3, -1, 0, 1, 7, 1L << 31, Long.MAX_VALUE};
    for (long a : values) {
      for (long b : values) {
        BigInteger x = BigInteger.valueOf(a);
        BigInteger y = BigInteger.valueOf(b);
        assertEquals(clamp(x.add(y)), Saturating.add(a, b));
        assertEquals(clamp(x.subtract(y)), Saturating.subtract(a, b));
        assertEquals(clamp(x.multiply(y)), Saturating.multiply(a, b));
        assertEquals(b == 0 ? 0 : clamp(x.divide(y)), Saturating.divide(a, b));
      }
    }
  }

  private static long clamp(BigInteger value) {
    return value
        .max(BigInteger.valueOf(Long.MIN_VALUE))
        .min(BigInteger.valueOf(Long.MAX_VALUE))
        .longValueExact();
  }
}
