package io.gpuwire;

/**
 * A session's settings. One that is null or empty takes its system property, as in {@code
 * -Dgpuwire.server}, else its environment variable, else its default. They are checked when the
 * session connects.
 *
 * @param server GPUWIRE_SERVER: {@code HOST:PORT}, by default 127.0.0.1:7447
 * @param transport GPUWIRE_TRANSPORT: {@code auto} (default), {@code grpc} or {@code shm}
 * @param calls GPUWIRE_CALLS: {@code auto} (default), or {@code wait} to make every call wait
 * @param shmDir GPUWIRE_SHM_DIR: where the server's shared memory is seen, by default /dev/shm
 */
public record Options(String server, String transport, String calls, String shmDir) {
  /** Sets nothing. */
  public Options() {
    this(null, null, null);
  }

  public Options(String server, String transport, String calls) {
    this(server, transport, calls, null);
  }

  public Options withServer(String server) {
    return new Options(server, transport, calls, shmDir);
  }

  public Options withTransport(String transport) {
    return new Options(server, transport, calls, shmDir);
  }

  public Options withCalls(String calls) {
    return new Options(server, transport, calls, shmDir);
  }

  public Options withShmDir(String shmDir) {
    return new Options(server, transport, calls, shmDir);
  }
}
