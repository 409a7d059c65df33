package io.gpuwire.parity;

/** A Java method differs from its C function, or cannot be compared with it. */
final class Mismatch extends RuntimeException {
  private static final long serialVersionUID = 1;

  Mismatch(String message) {
    super(message);
  }
}
