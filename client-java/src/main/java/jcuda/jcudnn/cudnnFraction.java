package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/**
 * A ratio. An attribute of this type takes two longs for each: the numerator, then the denominator.
 */
public class cudnnFraction {
  public long numerator;
  public long denominator;

  public cudnnFraction() {}

  public cudnnFraction(long numerator, long denominator) {
    this.numerator = numerator;
    this.denominator = denominator;
  }

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
