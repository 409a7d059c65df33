package io.gpuwire.internal;

import static jcuda.jcudnn.JCudnn.CUDNN_SEV_ERROR_EN;
import static jcuda.jcudnn.JCudnn.CUDNN_SEV_INFO_EN;
import static jcuda.jcudnn.JCudnn.CUDNN_SEV_WARNING_EN;
import static jcuda.jcudnn.cudnnSeverity.CUDNN_SEV_ERROR;

import io.gpuwire.generated.DnnOperations;
import java.time.Instant;
import java.util.Scanner;
import jcuda.jcudnn.cudnnCallback;
import jcuda.jcudnn.cudnnDebug;
import jcuda.jcudnn.cudnnHandle;
import jcuda.runtime.cudaStream_t;

/** Where cuDNN's log goes. As in cuDNN, that is one setting for the process. Thread-safe. */
public final class DnnLog {
  /**
   * What cudnnSetCallback has set.
   *
   * @param callback without one, entries go to standard error
   */
  public record Target(int mask, Object udata, cudnnCallback callback, boolean on) {}

  @SuppressWarnings("TimeInStaticInitializer") // Entries count from the first use of cuDNN.
  private static final long START = Instant.now().getEpochSecond();

  private static volatile Target target = new Target(0, null, null, false);

  private DnnLog() {}

  /** As in cuDNN, a severity brings the graver ones along, and errors are always there. */
  public static void set(int mask, Object udata, cudnnCallback callback) {
    int warnings =
        (mask & (CUDNN_SEV_WARNING_EN | CUDNN_SEV_INFO_EN)) != 0 ? CUDNN_SEV_WARNING_EN : 0;
    target =
        new Target(
            CUDNN_SEV_ERROR_EN | warnings | (mask & CUDNN_SEV_INFO_EN),
            udata,
            callback,
            mask != 0 || callback != null);
  }

  public static Target get() {
    return target;
  }

  /** Makes a call of cuDNN, and delivers its entries on this thread. */
  static Result call(Connection connection, Invocation invocation) throws Refusal, Unreachable {
    Target to = target;
    KeptLog log =
        new KeptLog(
            connection,
            invocation,
            DnnOperations.KeepDnnLog.INSTANCE,
            DnnOperations.TakeDnnLog.INSTANCE,
            connection.dnnLogLevel);
    Result result = log.run(to.on() ? to.mask() : 0);
    if (!to.on() || (to.mask() == CUDNN_SEV_ERROR_EN && result.succeeded())) {
      return result;
    }
    int device = connection.device();
    boolean[] explained = {false};
    result =
        log.deliver(result, entry -> explained[0] |= deliver(to, entry, device) <= CUDNN_SEV_ERROR);
    if (!result.succeeded() && !explained[0]) {
      String text =
          invocation.library.describe(invocation.function, result.status(), result.detail());
      deliver(to, CUDNN_SEV_ERROR + " " + result.status() + " 0\n" + text, device);
    }
    return result;
  }

  /** Gives the entry's severity. */
  @SuppressWarnings("deprecation") // Java 17 has no threadId.
  private static int deliver(Target to, String entry, int device) {
    Scanner heading = new Scanner(entry);
    int severity = heading.nextInt();
    int status = heading.nextInt();
    String message = entry.substring(entry.indexOf('\n') + 1);
    Instant now = Instant.now();
    long seconds = now.getEpochSecond();
    cudnnDebug debug =
        new cudnnDebug(
            heading.nextInt(),
            status,
            (int) seconds,
            now.getNano() / 1000,
            (int) (seconds - START),
            new cudnnHandle(),
            new cudaStream_t(),
            ProcessHandle.current().pid(),
            Thread.currentThread().getId(),
            device,
            new int[15]);
    if (to.callback() == null) {
      System.err.println(message);
    } else {
      Stops.runUserCode(() -> to.callback().call(severity, to.udata(), debug, message));
    }
    return severity;
  }
}
