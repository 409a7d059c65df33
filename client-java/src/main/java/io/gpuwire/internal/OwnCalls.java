package io.gpuwire.internal;

import io.gpuwire.generated.DriverOperations;
import io.gpuwire.generated.RuntimeOperations;
import jcuda.runtime.cudaError;

/** Calls of the runtime that the client makes for its own ends. Their results are not reported. */
final class OwnCalls {
  private static final Library RUNTIME = new Library(RuntimeOperations.FAILURES, cudaError.class);

  private OwnCalls() {}

  /** {@code function} is the one that the program called. */
  static Invocation begin(Operation operation, String function, long... firstFields) {
    Invocation invocation = RUNTIME.begin(operation, function);
    for (int i = 0; i < firstFields.length; i++) {
      invocation.number(i, firstFields[i]);
    }
    return invocation;
  }

  static Invocation synchronizeStream(String function, long stream) {
    return isCapturing()
        ? begin(DriverOperations.SynchronizeBesideCapture.INSTANCE, function, stream)
        : begin(RuntimeOperations.StreamSynchronize.INSTANCE, function, stream);
  }

  static Invocation synchronizeDevice(String function) {
    return isCapturing()
        ? begin(DriverOperations.SynchronizeBesideCapture.INSTANCE, function, 0, 1)
        : begin(RuntimeOperations.DeviceSynchronize.INSTANCE, function);
  }

  private static boolean isCapturing() {
    Connection connection = ThreadState.current().session().connectionIfAny();
    return connection != null && connection.isCapturing();
  }

  /** Runs several calls, or the session's books, as one call of the runtime. */
  static Result inSession(String function, Connection.Work work) {
    return RUNTIME.attempt(function, RUNTIME.failures.invalidValue(), work);
  }

  static String describe(Result result) {
    return RUNTIME.describe(result.function(), result.status(), result.detail());
  }
}
