package io.gpuwire.internal;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongPredicate;

/** The calling thread and some helpers, which share out the pieces of one copy. */
final class Crew {
  /** It has no bound, so a copy that waits for its stream keeps no helper from another. */
  private static final Executor HELPERS =
      Executors.newCachedThreadPool(new DefaultThreadFactory("gpuwire-copies", /* daemon= */ true));

  private final Thread caller = Thread.currentThread();
  private final CallStream calls;
  private final long pieces;
  private final LongPredicate task;
  private final AtomicLong next = new AtomicLong();
  private final AtomicInteger helping = new AtomicInteger();
  private volatile boolean abandoned;

  private Crew(CallStream calls, long pieces, LongPredicate task) {
    this.calls = calls;
    this.pieces = pieces;
    this.task = task;
  }

  /**
   * Starts the task for each piece in order, until one gives false, and returns once none runs.
   * True if all were done. A task that throws ends the session, whose worker waits for the piece.
   */
  static boolean run(CallStream calls, int threads, long pieces, LongPredicate task) {
    Crew crew = new Crew(calls, pieces, task);
    try {
      for (int i = 1; i < Math.min(threads, pieces); i++) {
        HELPERS.execute(crew::help);
      }
    } catch (OutOfMemoryError e) {
      // There is no room for another thread, and those that there are do all the pieces.
    }
    crew.work();
    if (!Waiting.poll(crew::isIdle)) {
      Waiting.parkUntil(crew::isIdle);
    }
    return !crew.abandoned;
  }

  private boolean isIdle() {
    return helping.get() == 0;
  }

  private void help() {
    helping.incrementAndGet();
    try {
      work();
    } finally {
      helping.decrementAndGet();
      LockSupport.unpark(caller);
    }
  }

  private void work() {
    try {
      for (long piece; !abandoned && (piece = next.getAndIncrement()) < pieces; ) {
        if (!task.test(piece)) {
          abandoned = true;
        }
      }
    } catch (RuntimeException | Error e) {
      abandoned = true;
      calls.lose("a copy broke off: " + e);
    }
  }
}
