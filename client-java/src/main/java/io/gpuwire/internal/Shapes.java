package io.gpuwire.internal;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The shapes that have succeeded, as far as they were used recently. Thread-safe. */
final class Shapes {
  /**
   * What a shape's success taught.
   *
   * @param serial stands for the shape in a handle's settings; no other shape ever has it
   * @param extents the bytes that each device address spans
   * @param response the answer, if the operation is remembered
   */
  record Known(long serial, List<Long> extents, Message response) {}

  private static final int GENERATION = 8192;

  private Map<Shape, Known> young = new HashMap<>();
  private Map<Shape, Known> old = new HashMap<>();
  private long lastSerial;

  /** Null if the shape is not known. */
  synchronized Known find(Shape shape) {
    Known known = young.get(shape);
    if (known == null && (known = old.remove(shape)) != null) {
      put(shape, known);
    }
    return known;
  }

  /** Gives the shape's serial. */
  synchronized long learn(Shape shape, List<Long> extents, Message response) {
    Known before = find(shape);
    long serial = before == null ? newSerial() : before.serial();
    young.remove(shape);
    put(shape, new Known(serial, extents, response));
    return serial;
  }

  synchronized void forget(Shape shape) {
    young.remove(shape);
    old.remove(shape);
  }

  synchronized void forgetAll() {
    young.clear();
    old.clear();
  }

  /** A serial that stands for no shape. */
  synchronized long newSerial() {
    return ++lastSerial;
  }

  synchronized int size() {
    return young.size() + old.size();
  }

  private void put(Shape shape, Known known) {
    if (young.size() >= GENERATION) {
      old = young;
      young = new HashMap<>();
    }
    young.put(shape, known);
  }
}
