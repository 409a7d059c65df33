package io.gpuwire;

import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * A session's settings. One that is null or empty takes its system property, as in {@code
 * -Dgpuwire.server}, else its environment variable, else its default. They are checked when the
 * session connects.
 *
 * @param server GPUWIRE_SERVER: {@code HOST:PORT}, by default 127.0.0.1:7447, or {@code unix:PATH}
 * @param transport GPUWIRE_TRANSPORT: {@code auto} (default), {@code grpc} or {@code shm}
 * @param calls GPUWIRE_CALLS: {@code auto} (default), or {@code wait} to make every call wait
 * @param shmDir GPUWIRE_SHM_DIR: where the server's shared memory is seen, by default /dev/shm
 * @param others what the other methods have set, by the last parts of the properties' names
 */
public record Options(
    String server, String transport, String calls, String shmDir, Map<String, String> others) {
  public Options {
    others = Map.copyOf(others);
  }

  /** Sets nothing. */
  public Options() {
    this(null, null, null);
  }

  public Options(String server, String transport, String calls) {
    this(server, transport, calls, null);
  }

  public Options(String server, String transport, String calls, String shmDir) {
    this(server, transport, calls, shmDir, Map.of());
  }

  public Options withServer(String server) {
    return new Options(server, transport, calls, shmDir, others);
  }

  public Options withTransport(String transport) {
    return new Options(server, transport, calls, shmDir, others);
  }

  public Options withCalls(String calls) {
    return new Options(server, transport, calls, shmDir, others);
  }

  public Options withShmDir(String shmDir) {
    return new Options(server, transport, calls, shmDir, others);
  }

  /** GPUWIRE_GPUS: the most GPUs that the session sees, or {@code all}. */
  public Options withGpus(String gpus) {
    return with("gpus", gpus);
  }

  /** GPUWIRE_TOKEN: the tenant's bearer token. */
  public Options withToken(String token) {
    return with("token", token);
  }

  /** GPUWIRE_TOKEN_FILE: a file that holds the token. */
  public Options withTokenFile(String path) {
    return with("token_file", path);
  }

  /** GPUWIRE_TLS: {@code auto} (default), {@code on} or {@code off}. */
  public Options withTls(String tls) {
    return with("tls", tls);
  }

  /** GPUWIRE_TLS_CA: a PEM file of whom to trust, in place of the JVM's trust store. */
  public Options withTlsCa(String path) {
    return with("tls_ca", path);
  }

  /** GPUWIRE_TLS_CERT and GPUWIRE_TLS_KEY: PEM files with this client's chain and its key. */
  public Options withTlsIdentity(String certPath, String keyPath) {
    return with("tls_cert", certPath).with("tls_key", keyPath);
  }

  /** GPUWIRE_TLS_SERVER_NAME: the name in the server's certificate, if not the address's own. */
  public Options withTlsServerName(String name) {
    return with("tls_server_name", name);
  }

  /** Leaves the token out. */
  @Override
  public String toString() {
    Map<String, String> shown = new TreeMap<>(others);
    shown.replace("token", "(hidden)");
    return "Options[server=%s, transport=%s, calls=%s, shmDir=%s, others=%s]"
        .formatted(server, transport, calls, shmDir, shown);
  }

  private Options with(String name, String value) {
    Map<String, String> changed = new HashMap<>(others);
    changed.put(name, value == null ? "" : value);
    return new Options(server, transport, calls, shmDir, changed);
  }
}
