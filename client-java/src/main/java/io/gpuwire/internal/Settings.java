package io.gpuwire.internal;

import io.gpuwire.Options;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A session's options, completed from system properties and the environment, and checked.
 *
 * @param server what messages call the server
 * @param gpus as in Hello
 */
record Settings(
    String server,
    List<Address> addresses,
    String transport,
    String shmDir,
    boolean everyCallWaits,
    int gpus,
    Credentials credentials) {
  private static final Pattern ADDRESS =
      Pattern.compile("(?!unix:)(\\[[^\\]]+\\]|[^:\\[\\]\\s]+):(\\d{1,5})");
  private static final Pattern SOCKET = Pattern.compile("unix:(?://(?=/))?(?!//)([^\\x00]{1,107})");
  private static final Pattern LOOPBACK = Pattern.compile("localhost|\\[::1]|127(\\.\\d+){3}");
  private static final AtomicBoolean WARNED = new AtomicBoolean();

  /** An entry of the list of servers. With a port of zero, the host is a Unix socket's path. */
  record Address(String text, String host, int port) {
    /** Null if it is none. */
    static Address parse(String text) {
      Matcher socket = SOCKET.matcher(text);
      if (socket.matches()) {
        return new Address(text, socket.group(1), 0);
      }
      Matcher address = ADDRESS.matcher(text);
      int port = address.matches() ? Integer.parseInt(address.group(2)) : 0;
      return port < 1 || port > 65535 ? null : new Address(text, address.group(1), port);
    }

    boolean isLocal() {
      return port == 0 || LOOPBACK.matcher(host).matches();
    }
  }

  /** Throws for a bad value, and names its setting. */
  static Settings of(Options options) throws Unreachable {
    if (!WARNED.getAndSet(true)) {
      Typos.warn();
      ClassPath.warn();
    }
    String server = value("server", options.server(), "127.0.0.1:7447");
    List<Address> addresses = addresses(server);
    String report = value("report", null, "off");
    if (!List.of("off", "waits").contains(report)) {
      throw bad("report", report, "it must be off or waits");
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
    Credentials credentials =
        new Credentials(options, addresses.stream().allMatch(Address::isLocal));
    return new Settings(
        server, addresses, transport, shmDir, calls.equals("wait"), gpus(options), credentials);
  }

  /** The same, for messages about one of its servers. */
  Settings at(String name) {
    return new Settings(name, addresses, transport, shmDir, everyCallWaits, gpus, credentials);
  }

  private static List<Address> addresses(String server) throws Unreachable {
    List<Address> list =
        Arrays.stream(server.split(",", -1)).map(String::strip).map(Address::parse).toList();
    if (list.stream().allMatch(Objects::nonNull)) {
      return list;
    }
    if (SOCKET.matcher(server).matches()) {
      return List.of(Address.parse(server)); // Its path has a comma.
    }
    throw bad(
        "server",
        server,
        "it must be HOST:PORT, or unix:PATH with a PATH of at most 107 bytes, or several of those"
            + " with commas");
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

  static String variable(String name) {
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
