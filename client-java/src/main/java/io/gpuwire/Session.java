package io.gpuwire;

import io.gpuwire.internal.SessionCore;
import io.gpuwire.internal.ThreadState;
import java.time.Instant;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * One worker on a server, with its own device memory and handles. It lasts until it is closed or
 * the JVM exits. A program needs none of this: its calls go to a default session. Thread-safe.
 */
public final class Session implements AutoCloseable {
  /** While it is open, the CUDA calls of the thread that opened it go to its session. */
  public static final class Scope implements AutoCloseable {
    private final ThreadState thread = ThreadState.current();
    private final SessionCore outer;

    private Scope(SessionCore session) {
      outer = thread.swapSession(session);
    }

    /** Must be called on the same thread, and for nested scopes from the inside out. */
    @Override
    public void close() {
      thread.swapSession(outer);
    }
  }

  private final SessionCore core;

  /** Connects at the first call, or at {@link #connect}. */
  public Session(Options options) {
    this(new SessionCore(options));
  }

  private Session(SessionCore core) {
    this.core = core;
  }

  /** The session that the calling thread's CUDA calls go to. */
  public static Session current() {
    return new Session(ThreadState.current().session());
  }

  /**
   * Sets the options of the default session, which serves every thread outside a {@link Scope}.
   * False if that session has connected already.
   */
  public static boolean configureDefault(Options options) {
    return SessionCore.DEFAULT.configure(options);
  }

  /**
   * Names the function and the cause of the calling thread's last failure. Empty if it had none.
   */
  public static String lastErrorDetail() {
    return ThreadState.current().lastDetail();
  }

  /** False on failure, with the cause in {@link #lastErrorDetail}. */
  public boolean connect() {
    return core.connect();
  }

  /** Sends the calling thread's CUDA calls to this session, until the scope is closed. */
  public Scope enter() {
    return new Scope(core);
  }

  /** "cuda" or "cpu". Empty until connected. */
  public String backend() {
    return core.backend();
  }

  /** "shm" on the same-host path, else "grpc". Empty until connected. */
  public String transport() {
    return core.transport();
  }

  public Statistics statistics() {
    return core.statistics();
  }

  /**
   * The listener hears that the server is shutting down, and when it will end the session, which
   * works until then. It runs on a thread of its own, once for each connection, and at once if that
   * has happened already.
   */
  public void onDraining(Consumer<Instant> listener) {
    core.draining.listen(Objects.requireNonNull(listener));
  }

  /** Likewise, why the session has ended unasked. Its calls fail until cudaDeviceReset. */
  public void onLost(Consumer<String> listener) {
    core.lost.listen(Objects.requireNonNull(listener));
  }

  /**
   * Ends the worker and frees all that it holds. Calls fail from then on, waiting ones included.
   */
  @Override
  public void close() {
    core.close();
  }
}
