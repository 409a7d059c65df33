package io.gpuwire.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuwire.generated.BlasOperations;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.Objects;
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

  /** Makes a call of cuBLAS. While the log is on, it delivers the entries on this thread. */
  static Result call(Connection connection, Invocation invocation) throws Refusal, Unreachable {
    boolean wanted = on;
    KeptLog log =
        new KeptLog(
            connection,
            invocation,
            BlasOperations.KeepBlasLog.INSTANCE,
            BlasOperations.TakeBlasLog.INSTANCE,
            connection.blasLogLevel);
    Result result = log.run(wanted ? 1 : 0);
    return wanted ? log.deliver(result, BlasLog::deliver) : result;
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
