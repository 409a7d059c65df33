package io.gpuwire.parity;

import java.lang.reflect.Method;
import java.util.List;

/**
 * What {@link Cases} and {@link Preparations} say of the other libraries, for a part of the driver
 * or for NVRTC. Each family is asked about all their methods, and leaves those of others alone.
 */
interface Family {
  static List<Family> all() {
    return List.of(
        new DriverContexts(),
        new DriverMemory(),
        new DriverKernels(),
        new DriverGraphs(),
        new NvrtcPrograms());
  }

  /** Whether a method is not compared. */
  default boolean isExcused(Method method) {
    return false;
  }

  /** Whether a method sends no request. */
  default boolean isLocal(Method method) {
    return false;
  }

  /** Turns a method's arguments into the C function's. */
  default Object[] adapt(Method method, Object[] a) {
    return a;
  }

  default void prepare(Method method, Object[] a, Samples samples, Clients clients) {}

  default void adjustStruct(Object struct, Samples samples) {}

  default boolean hasCounterpart(Object struct, String field) {
    return true;
  }
}
