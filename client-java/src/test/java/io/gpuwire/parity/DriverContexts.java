package io.gpuwire.parity;

import java.lang.reflect.Method;

/** The driver's devices, contexts, streams and events. */
final class DriverContexts implements Family {
  @Override
  public boolean isExcused(Method method) {
    return method.getName().equals("align"); // Java's own.
  }
}
