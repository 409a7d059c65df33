package io.gpuwire.internal;

import java.util.Arrays;

/** All that a call's status can depend on, as docs/protocol.md lists it. Immutable. */
final class Shape {
  /** Collects a shape's words. */
  static final class Builder {
    private long[] words = new long[32];
    private int size;

    void add(long word) {
      if (size == words.length) {
        words = Arrays.copyOf(words, 2 * size);
      }
      words[size++] = word;
    }

    /** The builder must not be used again. */
    Shape build() {
      return new Shape(words, size);
    }
  }

  private final long[] words;
  private final int size;
  private final int hash;

  private Shape(long[] words, int size) {
    this.words = words;
    this.size = size;
    long mixed = 0;
    for (int i = 0; i < size; i++) {
      mixed = Long.rotateLeft((mixed + words[i]) * 0x9e3779b97f4a7c15L, 23);
    }
    this.hash = Long.hashCode(mixed);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Shape shape
        && Arrays.equals(words, 0, size, shape.words, 0, shape.size);
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
