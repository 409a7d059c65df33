package io.gpuwire.internal;

import io.gpuwire.Options;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A session's options, completed from system properties and the environment, and checked. */
record Settings(
    String server, String host, int port, String transport, String shmDir, boolean everyCallWaits) {
  private static final Pattern ADDRESS =
      Pattern.compile("(\\[[^\\]]+\\]|[^:\\[\\]\\s]+):(\\d{1,5})");

  /** Throws for a bad value, and names its setting. */
  static Settings of(Options options) throws Unreachable {
    String server = value("server", options.server(), "127.0.0.1:7447");
    Matcher address = ADDRESS.matcher(server);
    int port = address.matches() ? Integer.parseInt(address.group(2)) : 0;
    if (port < 1 || port > 65535) {
      throw bad("server", server, "it must be HOST:PORT");
    }
    String transport = value("transport", options.transport(), "auto");
    if (!List.of("auto", "grpc", "shm").contains(transport)) {
      throw bad("transport", transport, "it must be auto, grpc or shm");
    }
    String calls = value("calls", options.calls(), "auto");
    if (!List.of("auto", "wait").contains(calls)) {
      throw bad("calls", calls, "it must be auto or wait");
    }
    String shmDir = value("shm_dir", options.shmDir(), "/dev/shm");
    return new Settings(server, address.group(1), port, transport, shmDir, calls.equals("wait"));
  }

  /** How a message names a setting. */
  static String describe(String name) {
    return variable(name) + " (or -Dgpuwire." + name + ")";
  }

  private static String variable(String name) {
    return "GPUWIRE_" + name.toUpperCase(Locale.ROOT);
  }

  private static String value(String name, String inCode, String fallback) {
    String[] candidates = {
      inCode, System.getProperty("gpuwire." + name), System.getenv(variable(name))
    };
    for (String candidate : candidates) {
      if (candidate != null && !candidate.isEmpty()) {
        return candidate;
      }
    }
    return fallback;
  }

  static Unreachable bad(String name, String value, String problem) {
    return Unreachable.noServer(describe(name) + " is \"" + value + "\", but " + problem);
  }
}
