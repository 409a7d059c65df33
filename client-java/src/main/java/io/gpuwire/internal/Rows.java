package io.gpuwire.internal;

import static io.gpuwire.internal.Saturating.add;
import static io.gpuwire.internal.Saturating.multiply;

/**
 * A copy's host side: {@code height} rows of {@code width} bytes that start {@code pitch} apart.
 */
public record Rows(long width, long height, long pitch) {
  /** False for a negative size, and for rows that overlap. */
  boolean canBeCopied() {
    return width >= 0 && height >= 0 && (height <= 1 || pitch >= width);
  }

  long packedBytes() {
    return multiply(width, height);
  }

  /** The bytes from the first row's start to the last one's end. */
  long span() {
    return packedBytes() == 0 ? 0 : add(multiply(height - 1, pitch), width);
  }
}
