package io.gpuwire.internal;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits that hold no monitor, go on through an interrupt, and leave it set. */
final class Waiting {
  /** Waking a thread costs about as much as a round trip, but polling needs a core to spare. */
  private static final long POLL_NANOS =
      Runtime.getRuntime().availableProcessors() > 4 ? 100_000 : 0;

  private Waiting() {}

  /** Whoever makes the condition true must unpark the calling thread. */
  static void until(BooleanSupplier condition) {
    long start = System.nanoTime();
    boolean interrupted = false;
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - start < POLL_NANOS) {
        Thread.onSpinWait();
      } else {
        LockSupport.park();
        interrupted |= Thread.interrupted();
      }
    }
    restore(interrupted);
  }

  /** The deadline is on the clock of {@link System#nanoTime}. */
  static <T> T forResult(CompletableFuture<T> future, long deadline)
      throws ExecutionException, TimeoutException {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return future.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      restore(interrupted);
    }
  }

  private static void restore(boolean interrupted) {
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
