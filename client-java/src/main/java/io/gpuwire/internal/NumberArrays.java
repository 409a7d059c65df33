package io.gpuwire.internal;

import java.lang.reflect.Array;

/** Reads and writes arrays of int, long, float or double alike. */
final class NumberArrays {
  private NumberArrays() {}

  /** Zero for null. */
  static int length(Object array) {
    return array == null ? 0 : Array.getLength(array);
  }

  /** An element as {@link Type} holds it. */
  static long bits(Object array, int index) {
    if (array instanceof int[] ints) {
      return ints[index];
    }
    if (array instanceof long[] longs) {
      return longs[index];
    }
    if (array instanceof float[] floats) {
      return Float.floatToRawIntBits(floats[index]);
    }
    return Double.doubleToRawLongBits(((double[]) array)[index]);
  }

  static void set(Object array, int index, Number value) {
    if (array instanceof int[] ints) {
      ints[index] = value.intValue();
    } else if (array instanceof long[] longs) {
      longs[index] = value.longValue();
    } else if (array instanceof float[] floats) {
      floats[index] = value.floatValue();
    } else {
      ((double[]) array)[index] = value.doubleValue();
    }
  }
}
