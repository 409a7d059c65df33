package io.gpuwire.internal;

import java.io.UncheckedIOException;
import java.util.List;
import jcuda.CudaException;
import jcuda.driver.CUresult;
import jcuda.runtime.cudaError;

/** How one of JCuda's classes takes arguments and reports statuses. Thread-safe. */
public final class Library {
  /** Where a class differs from the others. */
  public enum Habit {
    /** Failures become the thread's last error. */
    KEEPS_LAST_ERROR,
    /** Java's null stands for C's, instead of throwing. */
    PASSES_NULLS
  }

  final Failures failures;
  final boolean passesNulls;
  private final boolean keepsLastError;
  private final Class<?> statuses;
  private volatile boolean exceptionsEnabled;

  /** {@code statuses} is the class of the status constants. */
  public Library(Failures failures, Class<?> statuses, Habit... habits) {
    this.failures = failures;
    this.statuses = statuses;
    this.passesNulls = List.of(habits).contains(Habit.PASSES_NULLS);
    this.keepsLastError = List.of(habits).contains(Habit.KEEPS_LAST_ERROR);
  }

  public static void requireParameter(Object value, String name, String function) {
    if (value == null) {
      throw new NullPointerException("Parameter '" + name + "' is null for " + function);
    }
  }

  /** As cuInit is, and neither cudaFree nor cublasCreate. */
  static boolean isDriverFunction(String name) {
    return name.length() > 2 && name.startsWith("cu") && Character.isUpperCase(name.charAt(2));
  }

  boolean isDriver() {
    return statuses == CUresult.class;
  }

  /** The runtime and the driver number their statuses alike. */
  private boolean hasCudaStatuses() {
    return statuses == cudaError.class || isDriver();
  }

  public void setExceptionsEnabled(boolean enabled) {
    exceptionsEnabled = enabled;
  }

  public Invocation begin(Operation operation, String function) {
    return new Invocation(this, operation, function);
  }

  /** Does work on the calling thread's session. {@code refused} is the status of a refusal. */
  Result attempt(String function, int refused, Connection.Work work) {
    ThreadState thread = ThreadState.current();
    if (thread.runsCallbacks) {
      return Result.failure(
          function,
          hasCudaStatuses() ? cudaError.cudaErrorNotPermitted : failures.executionFailed(),
          "a stream's callback may make no CUDA call");
    }
    try {
      return work.on(thread.session().connection());
    } catch (Refusal e) {
      return Result.failure(function, refused, e.getMessage());
    } catch (Unreachable e) {
      return Result.loggedFailure(function, e.status(failures), e.getMessage());
    } catch (UncheckedIOException e) {
      return Result.failure(
          function,
          failures.executionFailed(),
          "the server's response is malformed: " + e.getCause().getMessage());
    }
  }

  /** Records and logs a failure. Gives the status, or throws it if exceptions are enabled. */
  public int report(Result result) {
    if (result.succeeded()) {
      return 0;
    }
    int status = result.status();
    if (hasCudaStatuses() && status == cudaError.cudaErrorNotReady) {
      return check(status, null); // An answer rather than a failure.
    }
    String text = describe(result.function(), status, result.detail());
    ThreadState thread = ThreadState.current();
    thread.setLastDetail(text);
    if (keepsLastError && !isDriverFunction(result.function())) {
      thread.lastError = status;
    }
    if (!result.detail().isEmpty() && !result.logged()) {
      Log.once(result.function(), status, text);
    }
    return check(status, text);
  }

  /** Gives or throws the calling thread's last error. */
  public int lastError(boolean forget) {
    ThreadState thread = ThreadState.current();
    int status = thread.lastError;
    if (forget) {
      thread.lastError = 0;
    }
    return check(status, null);
  }

  String describe(String function, int status, String detail) {
    return function
        + ": "
        + Names.ofConstant(statuses, status)
        + (detail.isEmpty() ? "" : ": " + detail);
  }

  private int check(int status, String cause) {
    if (status != 0 && exceptionsEnabled) {
      throw new CudaException(
          Names.ofConstant(statuses, status), cause == null ? null : new CudaException(cause));
    }
    return status;
  }
}
