package io.gpuwire.internal;

/** The arithmetic of rules, which stops at the ends of a long's range instead of wrapping. */
public final class Saturating {
  private Saturating() {}

  public static long add(long a, long b) {
    long sum = a + b;
    return ((a ^ sum) & (b ^ sum)) < 0 ? end(a < 0) : sum;
  }

  public static long subtract(long a, long b) {
    long difference = a - b;
    return ((a ^ b) & (a ^ difference)) < 0 ? end(a < 0) : difference;
  }

  public static long multiply(long a, long b) {
    long product = a * b;
    return Math.multiplyHigh(a, b) == product >> 63 ? product : end((a ^ b) < 0);
  }

  /** Division by zero gives zero. */
  public static long divide(long a, long b) {
    if (b == -1) {
      return subtract(0, a);
    }
    return b == 0 ? 0 : a / b;
  }

  private static long end(boolean negative) {
    return negative ? Long.MIN_VALUE : Long.MAX_VALUE;
  }
}
