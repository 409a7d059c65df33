package io.gpuwire.internal;

/** Fills one of JCuda's struct classes from the message that mirrors it. */
public interface StructReader {
  /** Gives {@code target}, or a new object if that is null. */
  Object read(Message message, Object target);
}
