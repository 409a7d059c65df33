package io.gpuwire.internal;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import jcuda.LogLevel;

/** Writes failures to standard error, one line each. Thread-safe. */
public final class Log {
  private static final Set<String> seen = ConcurrentHashMap.newKeySet();
  private static volatile boolean quiet;

  private Log() {}

  public static void setLevel(LogLevel level) {
    quiet = level == LogLevel.LOG_QUIET;
  }

  static void line(String text) {
    if (!quiet) {
      System.err.println("gpuwire: " + text);
    }
  }

  /** Only the first failure of each function with each status is logged. */
  static void once(String function, int status, String text) {
    if (seen.add(function + status)) {
      line(text);
    }
  }
}
