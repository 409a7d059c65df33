package io.gpuwire.internal;

import static io.gpuwire.internal.Saturating.add;
import static io.gpuwire.internal.Saturating.multiply;

/**
 * A copy's host side: {@code depth} slices of {@code height} rows of {@code width} bytes. Rows
 * start {@code pitch} bytes apart, and slices {@code sliceRows} rows.
 */
public record Rows(long width, long height, long pitch, long depth, long sliceRows) {
  /** False for a negative size, and for rows that overlap. */
  boolean canBeCopied() {
    return width >= 0
        && height >= 0
        && depth >= 0
        && ((height <= 1 && depth <= 1) || pitch >= width)
        && (depth <= 1 || sliceRows >= height);
  }

  /** Where a row starts, if they are counted through all slices. */
  long start(long row) {
    return multiply(add(multiply(row / height, sliceRows), row % height), pitch);
  }

  long packedBytes() {
    return multiply(multiply(width, height), depth);
  }

  /** The bytes from the first row's start to the last one's end. */
  long span() {
    return packedBytes() == 0 ? 0 : add(start(multiply(height, depth) - 1), width);
  }
}
