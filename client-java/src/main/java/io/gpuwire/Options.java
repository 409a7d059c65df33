package io.gpuwire;

/**
 * A session's settings. One that is null or empty takes its system property, as in {@code
 * -Dgpuwire.server}, else its environment variable, else its default. They are checked when the
 * session connects.
 *
 * @param server GPUWIRE_SERVER: {@code HOST:PORT}, by default 127.0.0.1:7447
 * @param transport GPUWIRE_TRANSPORT: {@code auto} (default), {@code grpc} or {@code shm}
 * @param calls GPUWIRE_CALLS: {@code auto} (default), or {@code wait} to make every call wait
 */
public record Options(String server, String transport, String calls) {
  /** Sets nothing. */
  public Options() {
    this(null, null, null);
  }

  public Options withServer(String server) {
    return new Options(server, transport, calls);
  }

  public Options withTransport(String transport) {
    return new Options(server, transport, calls);
  }

  public Options withCalls(String calls) {
    return new Options(server, transport, calls);
  }
}
