package io.gpuwire.internal;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits that hold no monitor, go on through an interrupt, and leave it set. */
final class Waiting {
  private static final int CORES = Runtime.getRuntime().availableProcessors();

  /** Waking a thread costs as much as several round trips, but polling needs cores to spare. */
  static final boolean POLLS = CORES >= 8;

  /** The most threads that should be busy with one job. The server may need the other cores. */
  static final int HALF_THE_CORES = Math.max(1, CORES / 2);

  static final long POLL_NANOS = 5_000_000;

  /** For a reply. Waking all who pass it on takes under a hundredth of this. */
  static final long REPLY_NANOS = 50_000_000;

  private static final long YIELD_AFTER_NANOS = 50_000;
  private static final long SHORTEST_NAP_NANOS = 20_000;
  private static final long LONGEST_NAP_NANOS = 2_000_000;

  private static final AtomicInteger pollers = new AtomicInteger();

  private Waiting() {}

  /** Looks at least once, and for some milliseconds if there is a core for it. */
  static boolean poll(BooleanSupplier condition) {
    return poll(condition, POLL_NANOS);
  }

  static boolean poll(BooleanSupplier condition, long nanos) {
    boolean holds = condition.getAsBoolean();
    if (holds || !POLLS) {
      return holds;
    }
    try {
      long limit = pollers.incrementAndGet() <= HALF_THE_CORES ? nanos : 0;
      long start = System.nanoTime();
      for (long waited = 0; !holds && waited < limit; waited = System.nanoTime() - start) {
        pause(waited);
        holds = condition.getAsBoolean();
      }
      return holds;
    } finally {
      pollers.decrementAndGet();
    }
  }

  /** For a lock that is held for less time than it takes to fall asleep and be woken. */
  @SuppressWarnings("LockNotBeforeTry") // The caller unlocks.
  static void lock(Lock lock) {
    if (!lock.tryLock() && !poll(lock::tryLock, YIELD_AFTER_NANOS)) {
      lock.lock();
    }
  }

  /** Between two looks of a thread that has polled for this long. */
  @SuppressWarnings("ThreadPriorityCheck") // The thread that it waits for may need this core.
  static void pause(long waitedNanos) {
    if (waitedNanos < YIELD_AFTER_NANOS) {
      Thread.onSpinWait();
    } else {
      Thread.yield();
    }
  }

  /** Whoever makes the condition true must unpark the calling thread. */
  static void parkUntil(BooleanSupplier condition) {
    boolean interrupted = false;
    while (!condition.getAsBoolean()) {
      LockSupport.park();
      interrupted |= Thread.interrupted();
    }
    restore(interrupted);
  }

  /** For a condition that nobody announces. The naps grow with the wait. */
  static void napUntil(BooleanSupplier condition) {
    long start = System.nanoTime();
    boolean interrupted = false;
    while (!condition.getAsBoolean()) {
      long nap = SHORTEST_NAP_NANOS + (System.nanoTime() - start) / 8;
      LockSupport.parkNanos(Math.min(nap, LONGEST_NAP_NANOS));
      interrupted |= Thread.interrupted();
    }
    restore(interrupted);
  }

  static void pollThenNap(BooleanSupplier condition) {
    if (!poll(condition)) {
      napUntil(condition);
    }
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

  /** Runs what has no timeout, or what an interrupt would break, on a new daemon thread. */
  static <T> CompletableFuture<T> aside(String name, Callable<T> task) {
    CompletableFuture<T> result = new CompletableFuture<>();
    Runnable body =
        () -> {
          try {
            result.complete(task.call());
          } catch (Throwable e) {
            result.completeExceptionally(e);
          }
        };
    Thread thread = new Thread(body, name);
    thread.setDaemon(true);
    thread.start();
    return result;
  }

  private static void restore(boolean interrupted) {
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
