package io.gpuwire.internal;

import io.gpuwire.proto.v1.Call;
import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The threads that call one session. When one has ended and the garbage collector has noticed, the
 * worker is told. Thread-safe.
 */
final class Callers {
  /** What a thread has in a session. Only that thread refers to it. */
  static final class Caller {
    final long id;
    final ContextStack contexts = new ContextStack();
    long failuresSeen;

    /** The {@code file_offset} of its last allocation. */
    long fileOffset;

    /** The connection that {@link #failuresSeen} belongs to. They count from 1. */
    private int generation;

    /** The last connection that it has reset or made something on, or else its first. */
    private int home;

    private Caller(long id, int generation) {
      this.id = id;
      this.home = generation;
    }
  }

  /** Refers to the session weakly, or a thread that outlives a closed session would keep it. */
  private record Farewell(WeakReference<Callers> session, long thread) implements Runnable {
    @Override
    public void run() {
      Callers callers = session.get();
      if (callers != null) {
        callers.threadEnded(thread);
      }
    }
  }

  private static final Cleaner CLEANER = Cleaner.create();

  private volatile CallStream stream;
  private final AtomicInteger generation = new AtomicInteger();
  private final AtomicLong lastId = new AtomicLong();
  private final AtomicLong ended = new AtomicLong();
  private final AtomicLong mostFailuresSeen = new AtomicLong();

  @SuppressWarnings("ThreadLocalUsage") // A thread has a Caller for each session.
  private final ThreadLocal<Caller> current = ThreadLocal.withInitial(this::newCaller);

  /** The session has a new connection. Threads keep their device. */
  void moveTo(CallStream next) {
    stream = next;
    mostFailuresSeen.set(0);
    generation.incrementAndGet();
  }

  Caller current() {
    Caller caller = current.get();
    if (caller.generation != generation.get()) {
      caller.generation = generation.get();
      caller.failuresSeen = mostFailuresSeen.get();
      caller.contexts.dropCreated();
    }
    return caller;
  }

  /** Makes this connection the calling thread's home. False if it was not. */
  boolean settle() {
    Caller caller = current();
    boolean settled = caller.home == caller.generation;
    caller.home = caller.generation;
    return settled;
  }

  /** Takes a reply's {@code failures_seen}. */
  void sawFailures(Caller caller, long count) {
    if (count != 0) {
      caller.failuresSeen = count;
      mostFailuresSeen.accumulateAndGet(count, Math::max);
    }
  }

  long count() {
    return lastId.get() - ended.get();
  }

  private Caller newCaller() {
    Caller caller = new Caller(lastId.incrementAndGet(), generation.get());
    CLEANER.register(caller, new Farewell(new WeakReference<>(this), caller.id));
    return caller;
  }

  private void threadEnded(long thread) {
    try {
      stream.notice(Call.newBuilder().setThread(thread).setThreadEnded(true));
    } catch (Unreachable e) {
      // The worker is gone, and has nothing left to drop.
    }
    ended.incrementAndGet();
  }
}
