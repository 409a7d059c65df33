package io.gpuwire.internal;

import java.util.ArrayDeque;
import java.util.Deque;

/** A thread's contexts in a session, which the runtime and the driver share. Only it uses them. */
final class ContextStack {
  private record Entry(long id, int device) {}

  // As Call.context has them.
  private static final long PRIMARY = 0;
  private static final long NONE = 1;

  private static final long FIRST_PRIMARY = 1L << 48;

  private final Deque<Entry> entries = new ArrayDeque<>();
  private int chosenDevice;

  static boolean isPrimary(long id) {
    return id >= FIRST_PRIMARY && id < FIRST_PRIMARY + 4096;
  }

  /** The current context, or zero. */
  long top() {
    return entries.isEmpty() ? 0 : entries.getLast().id();
  }

  /** The current context's, or without one what cudaSetDevice chose. */
  int device() {
    return entries.isEmpty() ? chosenDevice : entries.getLast().device();
  }

  void push(long id, int device) {
    entries.addLast(new Entry(id, device));
  }

  void pop() {
    entries.pollLast();
  }

  /** Does what cudaSetDevice does. */
  void chooseDevice(int device) {
    chosenDevice = device;
    pop();
    push(FIRST_PRIMARY + device, device);
  }

  /** Gives a call's {@code Call.context}. */
  long contextOf(Invocation call) {
    long top = top();
    if (call.isDrivers) {
      return top == 0 ? NONE : top;
    }
    return isPrimary(top) ? PRIMARY : top;
  }

  /** The runtime and the libraries take a primary context if the thread has none. */
  void follow(Invocation call) {
    if (entries.isEmpty()
        && !call.isDrivers
        && call.operation.mode != Mode.REMEMBERED
        && !call.function.startsWith("nvrtc")
        && !call.function.equals("cudaSetDevice")) {
      chooseDevice(chosenDevice);
    }
  }

  /** The contexts that the session had created have gone with its worker. */
  void dropCreated() {
    entries.removeIf(entry -> !isPrimary(entry.id()));
  }
}
