package io.gpuwire.internal;

/** Moves between one of JCuda's struct classes and the message that mirrors it. */
public interface StructCodec {
  /** Fills {@code target}, or a new object if that is null, and gives it. */
  Object read(Message message, Object target);

  void write(MessageWriter message, Object source);
}
