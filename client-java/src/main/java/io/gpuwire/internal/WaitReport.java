package io.gpuwire.internal;

import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** With GPUWIRE_REPORT=waits, the JVM prints at its exit which calls made it wait. Thread-safe. */
final class WaitReport {
  private record Row(String function, long waits, long newShapes, long nanos, long longestNanos) {
    Row plus(Row other) {
      return new Row(
          function,
          waits + other.waits,
          newShapes + other.newShapes,
          nanos + other.nanos,
          Math.max(longestNanos, other.longestNanos));
    }
  }

  private static final Map<String, Row> ROWS = new ConcurrentHashMap<>();
  private static final boolean WANTED =
      Settings.value("report", null, "").equals("waits") && hook();

  private WaitReport() {}

  /** What {@link #end} takes. */
  static long begin() {
    return WANTED ? System.nanoTime() : 0;
  }

  /** {@code avoidable} if a call like it need not wait again. */
  static void end(String function, boolean avoidable, long begun) {
    if (WANTED) {
      long nanos = System.nanoTime() - begun;
      ROWS.merge(function, new Row(function, 1, avoidable ? 1 : 0, nanos, nanos), Row::plus);
    }
  }

  private static boolean hook() {
    try {
      Runtime.getRuntime().addShutdownHook(new Thread(WaitReport::print, "gpuwire-report"));
      return true;
    } catch (IllegalStateException e) {
      return false; // It is exiting already.
    }
  }

  private static void print() {
    System.err.printf(
        "gpuwire: %9s %10s %11s %11s  %s%n",
        "waits", "new shapes", "total ms", "longest ms", "function");
    for (Row row :
        ROWS.values().stream().sorted(Comparator.comparingLong(Row::nanos).reversed()).toList()) {
      System.err.printf(
          Locale.ROOT,
          "gpuwire: %9d %10d %11.3f %11.3f  %s%n",
          row.waits(),
          row.newShapes(),
          row.nanos() / 1e6,
          row.longestNanos() / 1e6,
          row.function());
    }
  }
}
