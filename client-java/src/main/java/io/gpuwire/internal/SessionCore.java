package io.gpuwire.internal;

import io.gpuwire.Options;
import io.gpuwire.Statistics;
import java.time.Duration;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A session from before it connects until it is closed. It connects at most once: what it has lost
 * it does not replace. Thread-safe.
 */
public final class SessionCore {
  /** Serves every thread outside a scope. */
  public static final SessionCore DEFAULT = new SessionCore(new Options());

  /** How long calls fail at once after an attempt to connect has failed. */
  private static final Duration RETRY_AFTER = Duration.ofSeconds(2);

  private static final String CLOSED = "the session has been closed";

  private final ReentrantLock lock = new ReentrantLock();
  private volatile Connection connection;

  // Guarded by the lock.
  private Options options;
  private Unreachable failure;
  private long failedAt;
  private boolean closed;

  public SessionCore(Options options) {
    this.options = options;
  }

  /** False if it is too late. */
  public boolean configure(Options newOptions) {
    lock.lock();
    try {
      if (connection != null || closed) {
        return false;
      }
      options = newOptions;
      failure = null;
      return true;
    } finally {
      lock.unlock();
    }
  }

  /** False on failure, which becomes the thread's last detail. */
  public boolean connect() {
    try {
      connection().checkAlive();
      return true;
    } catch (Unreachable e) {
      ThreadState.current().setLastDetail(e.getMessage());
      return false;
    }
  }

  public boolean isConnected() {
    return connection != null;
  }

  public String backend() {
    return isConnected() ? connection.backend() : "";
  }

  public Statistics statistics() {
    return isConnected() ? connection.statistics() : new Statistics(0, 0, 0, 0);
  }

  public void close() {
    lock.lock();
    try {
      closed = true;
      if (connection != null) {
        connection.close(CLOSED);
      }
    } finally {
      lock.unlock();
    }
  }

  Connection connection() throws Unreachable {
    Connection known = connection;
    if (known != null) {
      return known;
    }
    lock.lock();
    try {
      if (connection == null) {
        connection = open();
      }
      return connection;
    } finally {
      lock.unlock();
    }
  }

  private Connection open() throws Unreachable {
    if (closed) {
      throw Unreachable.sessionLost(CLOSED);
    }
    if (failure != null && System.nanoTime() - failedAt < RETRY_AFTER.toNanos()) {
      throw failure;
    }
    try {
      Settings settings = Settings.of(options);
      return new Connection(Handshake.open(settings), settings.everyCallWaits());
    } catch (Unreachable e) {
      if (failure == null) {
        Log.line(e.getMessage());
      }
      failure = e;
      failedAt = System.nanoTime();
      throw e;
    }
  }
}
