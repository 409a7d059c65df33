package io.gpuwire.internal;

import io.netty.channel.EventLoop;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoRegistration;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/**
 * A daemon thread that does the I/O of some links. While calls are under way it polls, so that
 * neither a request nor a response has to wake it. Thread-safe.
 */
final class LinkThread {
  /** Threads that start when they are first needed, and serve every session. */
  static final class Pool {
    private final ThreadFactory factory;
    private final LinkThread[] threads;
    private int next;

    Pool(String name, int size) {
      factory = new DefaultThreadFactory(name, /* daemon= */ true);
      threads = new LinkThread[size];
    }

    synchronized LinkThread next() {
      next = (next + 1) % threads.length;
      if (threads[next] == null) {
        threads[next] = new LinkThread(factory);
      }
      return threads[next];
    }
  }

  /** Lets the selector wait for no time at all. */
  private static final class NoDelay implements IoHandlerContext {
    @Override
    public boolean canBlock() {
      return true;
    }

    @Override
    public long delayNanos(long now) {
      return 0;
    }

    @Override
    public long deadlineNanos() {
      return 0;
    }
  }

  private final class Handler implements IoHandler {
    private final IoHandler selector;
    private volatile boolean polling;

    Handler(IoHandler selector) {
      this.selector = selector;
    }

    @Override
    public int run(IoHandlerContext context) {
      long quiet = System.nanoTime() - activeAt;
      boolean polls = Waiting.POLLS && (waiters.get() != 0 || quiet < AFTERGLOW_NANOS);
      if (polls != polling) {
        polling = polls; // Before the selector looks for tasks, so that none goes unnoticed.
      }
      if (polls && context.canBlock()) {
        Waiting.pause(quiet);
      }
      return selector.run(polls ? NO_DELAY : context);
    }

    @Override
    public void wakeup() {
      if (!polling) {
        selector.wakeup();
      }
    }

    @Override
    public void initialize() {
      selector.initialize();
    }

    @Override
    public IoRegistration register(IoHandle handle) throws Exception {
      return selector.register(handle);
    }

    @Override
    public boolean isCompatible(Class<? extends IoHandle> type) {
      return selector.isCompatible(type);
    }
  }

  private static final IoHandlerContext NO_DELAY = new NoDelay();

  /** How long it polls for the next call. */
  private static final long AFTERGLOW_NANOS = 200_000;

  final EventLoop loop;

  private final AtomicInteger waiters = new AtomicInteger();
  private volatile long activeAt = System.nanoTime() - AFTERGLOW_NANOS;

  private LinkThread(ThreadFactory factory) {
    loop =
        new SingleThreadIoEventLoop(
            null, factory, owner -> new Handler(NioIoHandler.newFactory().newHandler(owner)));
  }

  /** Has it poll for a moment, once it is awake. */
  void expectWork() {
    activeAt = System.nanoTime();
  }

  /** Like {@link Waiting#poll}, with this thread polling as long. */
  boolean pollTogether(BooleanSupplier condition, long nanos) {
    waiters.incrementAndGet();
    try {
      return Waiting.poll(condition, nanos);
    } finally {
      expectWork();
      waiters.decrementAndGet();
    }
  }
}
