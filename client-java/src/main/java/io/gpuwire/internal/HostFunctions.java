package io.gpuwire.internal;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** What the host nodes of a session's graphs call, by numbers from 1. Thread-safe. */
final class HostFunctions {
  static final class Entry {
    /** The program's own object, which {@link #call} calls. */
    final Object fn;

    final Consumer<Object> call;
    final Object userData;

    private Entry(Object fn, Consumer<Object> call, Object userData) {
      this.fn = fn;
      this.call = call;
      this.userData = userData;
    }
  }

  private final List<Entry> entries = new ArrayList<>();
  private final IdentityHashMap<Object, Map<Object, Long>> numbers = new IdentityHashMap<>();
  private volatile boolean empty = true;

  boolean isEmpty() {
    return empty;
  }

  /** The same two objects get the same number. */
  synchronized long add(Object fn, Consumer<Object> call, Object userData) {
    empty = false;
    return numbers
        .computeIfAbsent(fn, unused -> new IdentityHashMap<>())
        .computeIfAbsent(
            userData,
            unused -> {
              entries.add(new Entry(fn, call, userData));
              return (long) entries.size();
            });
  }

  /** Null if the number is unknown. */
  synchronized Entry find(long number) {
    return number < 1 || number > entries.size() ? null : entries.get((int) number - 1);
  }
}
