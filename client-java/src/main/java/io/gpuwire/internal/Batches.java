package io.gpuwire.internal;

import io.gpuwire.proto.v1.Call;
import io.gpuwire.proto.v1.RunRequest;
import io.gpuwire.proto.v1.RunResponse;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/** Sends calls on the Run stream, several to a message. Thread-safe. */
final class Batches implements CallRoute {
  private static final int MAX_COST = 64 << 10;

  /**
   * How long a pipelined call waits for company, such as the read-back that follows it. A thread
   * that does not poll takes longer than that to wake.
   */
  private static final long LINGER_NANOS = Waiting.POLLS ? 20_000 : 0;

  private final Link<RunRequest, RunResponse> link;
  private final LongSupplier lastResponse;
  private final ReentrantLock lock = new ReentrantLock();

  /** Then a long poll would take the cores of the threads that move its bytes. */
  private volatile boolean copying;

  // Guarded by the lock.
  private RunRequest.Builder batch;
  private long cost;
  private boolean flushScheduled;

  Batches(Link<RunRequest, RunResponse> link, LongSupplier lastResponse) {
    this.link = link;
    this.lastResponse = lastResponse;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A link that fails ends the session.
  public void send(Call.Builder call, Ticket ticket) {
    Waiting.lock(lock);
    try {
      if (batch == null) {
        batch = RunRequest.newBuilder().setFirstSequence(ticket.sequence);
        link.thread.expectWork();
      }
      batch.addCalls(call);
      if (ticket.getsReply() && !call.getChunked()) {
        batch.setAwaited(true);
      }
      copying = call.getChunked();
      cost += ticket.cost;
      if (ticket.getsReply() || cost >= MAX_COST) {
        flush();
      } else if (!flushScheduled) {
        flushScheduled = true;
        link.thread.loop.schedule(this::flushOnLink, LINGER_NANOS, TimeUnit.NANOSECONDS);
      }
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void await(BooleanSupplier condition) {
    if (!link.thread.pollTogether(condition, copying ? Waiting.POLL_NANOS : Waiting.REPLY_NANOS)) {
      Waiting.parkUntil(condition);
    }
  }

  private void flushOnLink() {
    Waiting.lock(lock);
    try {
      flushScheduled = false;
      flush();
    } finally {
      lock.unlock();
    }
  }

  private void flush() {
    if (batch != null) {
      RunRequest request = batch.setAcknowledged(lastResponse.getAsLong()).build();
      batch = null;
      cost = 0;
      link.send(request);
    }
  }
}
