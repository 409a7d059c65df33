package io.gpuwire.internal;

import java.util.List;
import java.util.Locale;

/** Warns of variables and properties that are nearly settings. */
final class Typos {
  private static final List<String> NAMES =
      List.of(
          ("server calls transport shm_dir gpus token token_file tls tls_ca tls_cert tls_key"
                  + " tls_server_name report")
              .split(" "));

  private Typos() {}

  /** Only near misses: Kubernetes sets variables like these for a service called gpuwire. */
  static void warn() {
    for (String name : NAMES) {
      warn(System.getenv().keySet(), Settings.variable(name));
      warn(System.getProperties().stringPropertyNames(), "gpuwire." + name);
    }
  }

  private static void warn(Iterable<String> all, String known) {
    for (String given : all) {
      if (!given.equals(known)
          && areClose(given.toUpperCase(Locale.ROOT), known.toUpperCase(Locale.ROOT))) {
        Log.line(given + " is no setting, and is ignored; did you mean " + known + "?");
      }
    }
  }

  /** Whether they differ by at most one letter, or by two neighbours swapped. */
  private static boolean areClose(String a, String b) {
    int start = 0;
    int endA = a.length();
    int endB = b.length();
    while (start < Math.min(endA, endB) && a.charAt(start) == b.charAt(start)) {
      start++;
    }
    while (start < Math.min(endA, endB) && a.charAt(endA - 1) == b.charAt(endB - 1)) {
      endA--;
      endB--;
    }
    return Math.max(endA, endB) <= start + 1
        || (endA == start + 2
            && endB == endA
            && a.charAt(start) == b.charAt(start + 1)
            && b.charAt(start) == a.charAt(start + 1));
  }
}
