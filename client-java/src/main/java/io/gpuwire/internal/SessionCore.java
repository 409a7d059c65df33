package io.gpuwire.internal;

import io.gpuwire.Options;
import io.gpuwire.Statistics;
import io.gpuwire.generated.RuntimeOperations;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.TreeMap;
import java.util.concurrent.locks.ReentrantLock;
import jcuda.runtime.cudaError;

/**
 * A session from before it connects until it is closed. Only cudaDeviceReset replaces a connection.
 * Thread-safe.
 */
public final class SessionCore {
  /** Serves every thread outside a scope. */
  public static final SessionCore DEFAULT = new SessionCore(new Options());

  /** How long calls fail at once after an attempt to connect has failed. */
  private static final Duration RETRY_AFTER = Duration.ofSeconds(2);

  private static final int RETIRED_AT_ONCE = 4096;
  private static final String CLOSED = "the session has been closed";

  public final News<Instant> draining = new News<>();
  public final News<String> lost = new News<>();

  private final ReentrantLock lock = new ReentrantLock();
  private final Callers callers = new Callers();
  private volatile Connection connection;

  // Guarded by the lock.
  private Options options;
  private Unreachable failure;
  private long failedAt;
  private boolean closed;

  /** The sizes of the allocations of the connections before, by address. */
  private final TreeMap<Long, Long> retired = new TreeMap<>();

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

  public String transport() {
    return isConnected() ? connection.transport() : "";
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

  /** Null unless it has connected. */
  Connection connectionIfAny() {
    return connection;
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

  /** cudaDeviceReset. {@code current} is the connection that the caller has found. */
  Result reset(Connection current, Invocation ending) throws Refusal, Unreachable {
    Result result = Result.SUCCESS;
    try {
      // A thread that comes late to a recovery must not destroy what the others have made since.
      if (current.isHealthy() && callers.settle()) {
        result = current.call(ending);
        current.forgetShapes();
      }
    } catch (Unreachable e) {
      // It is lost, and so due to be replaced.
    }
    if (current.isHealthy()) {
      return result;
    }
    lock.lock();
    try {
      result = current.equals(connection) ? renew(ending.function) : Result.SUCCESS;
    } finally {
      lock.unlock();
    }
    callers.settle();
    ThreadState.current().lastError = cudaError.cudaSuccess;
    return result;
  }

  private Result renew(String function) throws Refusal, Unreachable {
    connection.close("the session was replaced by cudaDeviceReset");
    retired.putAll(connection.allocations.copy());
    Connection fresh = open();
    long[] addresses = retired.keySet().stream().mapToLong(Long::longValue).toArray();
    for (int from = 0; from < addresses.length; from += RETIRED_AT_ONCE) {
      long[] part =
          Arrays.copyOfRange(addresses, from, Math.min(addresses.length, from + RETIRED_AT_ONCE));
      Result result =
          fresh.call(
              OwnCalls.begin(RuntimeOperations.RetireAddresses.INSTANCE, function, part.length)
                  .object(1, part, "addresses")
                  .object(2, Arrays.stream(part).map(retired::get).toArray(), "sizes"));
      if (!result.succeeded()) {
        fresh.close(result.detail());
        return result;
      }
    }
    connection = fresh;
    return Result.SUCCESS;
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
      CallStream stream = Servers.open(settings);
      failure = null;
      draining.follow(stream.draining);
      lost.follow(stream.lost);
      return new Connection(stream, settings.everyCallWaits(), callers);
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
