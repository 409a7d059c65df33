package io.gpuwire.internal;

import io.gpuwire.Options;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A session's options, completed from system properties and the environment, and checked.
 *
 * @param host with a port of zero, the path of a Unix socket
 * @param gpus as in Hello
 */
record Settings(
    String server,
    String host,
    int port,
    String transport,
    String shmDir,
    boolean everyCallWaits,
    int gpus,
    Credentials credentials) {
  private static final Pattern ADDRESS =
      Pattern.compile("(?!unix:)(\\[[^\\]]+\\]|[^:\\[\\]\\s]+):(\\d{1,5})");
  private static final Pattern SOCKET = Pattern.compile("unix:(?://(?=/))?(?!//)([^\\x00]{1,107})");
  private static final Pattern LOOPBACK = Pattern.compile("localhost|\\[::1]|127(\\.\\d+){3}");

  /** Throws for a bad value, and names its setting. */
  static Settings of(Options options) throws Unreachable {
    String server = value("server", options.server(), "127.0.0.1:7447");
    Matcher address = ADDRESS.matcher(server);
    int port = address.matches() ? Integer.parseInt(address.group(2)) : 0;
    Matcher socket = SOCKET.matcher(server);
    if (!socket.matches() && (port < 1 || port > 65535)) {
      throw bad(
          "server", server, "it must be HOST:PORT, or unix:PATH with a PATH of at most 107 bytes");
    }
    String host = (port == 0 ? socket : address).group(1);
    String transport = value("transport", options.transport(), "auto");
    if (!List.of("auto", "grpc", "shm").contains(transport)) {
      throw bad("transport", transport, "it must be auto, grpc or shm");
    }
    String calls = value("calls", options.calls(), "auto");
    if (!List.of("auto", "wait").contains(calls)) {
      throw bad("calls", calls, "it must be auto or wait");
    }
    String shmDir = value("shm_dir", options.shmDir(), "/dev/shm");
    Credentials credentials =
        new Credentials(options, port == 0 || LOOPBACK.matcher(host).matches());
    return new Settings(
        server, host, port, transport, shmDir, calls.equals("wait"), gpus(options), credentials);
  }

  private static int gpus(Options options) throws Unreachable {
    String gpus = value("gpus", options.others().get("gpus"), "");
    if (!gpus.matches("|all|[1-9]\\d{0,8}")) {
      throw bad("gpus", gpus, "it must be all, or how many GPUs the session wants");
    }
    return gpus.equals("all") ? Integer.MAX_VALUE : Integer.parseInt("0" + gpus);
  }

  /** How a message names a setting. */
  static String describe(String name) {
    return variable(name) + " (or -Dgpuwire." + name + ")";
  }

  private static String variable(String name) {
    return "GPUWIRE_" + name.toUpperCase(Locale.ROOT);
  }

  static String value(String name, String inCode, String fallback) {
    String[] candidates = {
      inCode, System.getProperty("gpuwire." + name), System.getenv(variable(name))
    };
    for (String candidate : candidates) {
      if (candidate != null && !candidate.isBlank()) {
        return candidate.strip();
      }
    }
    return fallback;
  }

  static Unreachable bad(String name, String value, String problem) {
    return Unreachable.noServer(describe(name) + " is \"" + value + "\", but " + problem);
  }
}
