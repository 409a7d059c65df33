package io.gpuwire.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuwire.generated.BlasOperations;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.Objects;
import java.util.StringTokenizer;
import java.util.stream.Stream;
import jcuda.jcublas.cublasLogCallback;

/** Where cuBLAS's log goes. As in cuBLAS, that is one setting for the process. Thread-safe. */
public final class BlasLog {
  private static volatile boolean on;
  private static volatile cublasLogCallback callback;

  // Guarded by the class.
  private static List<PrintStream> streams = List.of();
  private static PrintStream file;

  private BlasLog() {}

  /** Changes nothing if it throws. The name may be null. */
  public static synchronized void configure(
      boolean enabled, boolean toStdout, boolean toStderr, String fileName) throws IOException {
    PrintStream opened =
        enabled && fileName != null && !fileName.isEmpty()
            ? new PrintStream(fileName, UTF_8)
            : null;
    if (file != null) {
      file.close();
    }
    file = opened;
    streams =
        Stream.of(toStdout ? System.out : null, toStderr ? System.err : null, opened)
            .filter(Objects::nonNull)
            .toList();
    on = enabled;
  }

  public static void setCallback(cublasLogCallback next) {
    callback = next;
    if (next != null) {
      on = true;
    }
  }

  public static cublasLogCallback callback() {
    return callback;
  }

  /** Makes any call. While the log is on, it delivers cuBLAS's entries on this thread. */
  static Result call(Connection connection, Invocation invocation) throws Refusal, Unreachable {
    boolean wanted = on;
    if (!(wanted || connection.keepsBlasLog)
        || !invocation.library.failures.equals(BlasOperations.FAILURES)) {
      return connection.call(invocation);
    }
    Library library = invocation.library;
    if (wanted != connection.keepsBlasLog) {
      Result result =
          connection.call(
              library
                  .begin(BlasOperations.KeepBlasLog.INSTANCE, invocation.function)
                  .number(0, wanted));
      if (!result.succeeded()) {
        return result;
      }
      connection.keepsBlasLog = wanted;
    }
    Result result = connection.call(invocation);
    if (wanted) {
      Result taken =
          connection.call(library.begin(BlasOperations.TakeBlasLog.INSTANCE, invocation.function));
      StringTokenizer entries = new StringTokenizer(taken.returned().asString(), "\f");
      while (entries.hasMoreTokens()) {
        deliver(entries.nextToken());
      }
    }
    return result;
  }

  private static void deliver(String entry) {
    cublasLogCallback target = callback;
    if (target != null) {
      Stops.runUserCode(() -> target.call(entry));
    }
    synchronized (BlasLog.class) {
      streams.forEach(stream -> stream.append(entry).flush());
    }
  }
}
