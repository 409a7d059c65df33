package io.gpuwire.testing;

import static io.gpuwire.testing.Checks.PATIENCE;
import static io.gpuwire.testing.Checks.eventually;
import static jcuda.runtime.JCuda.cudaGetLastError;

import io.gpuwire.Session;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import jcuda.driver.JCudaDriver;
import jcuda.jcublas.JCublas2;
import jcuda.jcudnn.JCudnn;
import jcuda.runtime.JCuda;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a fresh session on the shared server, and turns a hang into failing calls. */
public abstract class SessionFixture {
  protected final TestServer server = TestServer.shared();
  protected final Session session = new Session(server.options());
  private final CompletableFuture<Void> watchdog =
      CompletableFuture.runAsync(
          session::close,
          CompletableFuture.delayedExecutor(2 * PATIENCE.toSeconds(), TimeUnit.SECONDS));
  private Session.Scope scope;

  @BeforeEach
  final void enterSession() {
    scope = session.enter();
    cudaGetLastError();
  }

  @AfterEach
  final void closeSession() {
    JCuda.setExceptionsEnabled(false);
    JCublas2.setExceptionsEnabled(false);
    JCudnn.setExceptionsEnabled(false);
    JCudaDriver.setExceptionsEnabled(false);
    watchdog.cancel(false);
    scope.close();
    session.close();
  }

  /** Runs an action with the calling thread's calls going to a session. */
  public static <T> T within(Session session, Supplier<T> action) {
    Session.Scope scope = session.enter();
    try {
      return action.get();
    } finally {
      scope.close();
    }
  }

  /** Runs an action on a new thread, in the calling thread's session. */
  public static <T> CompletableFuture<T> onNewThread(Supplier<T> action) {
    Session session = Session.current();
    return CompletableFuture.supplyAsync(
            () -> within(session, action), task -> new Thread(task).start())
        .orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  /** Starts a call on a new thread, and returns once that thread has begun to wait. */
  public static CompletableFuture<Integer> startWaiting(Supplier<Integer> call) {
    long before = Session.current().statistics().waits();
    CompletableFuture<Integer> status = onNewThread(call);
    eventually("the call to wait", () -> Session.current().statistics().waits() > before);
    return status;
  }

  protected final long waitsDuring(Runnable action) {
    long before = session.statistics().waits();
    action.run();
    return session.statistics().waits() - before;
  }
}
