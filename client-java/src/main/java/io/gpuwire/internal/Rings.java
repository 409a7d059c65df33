package io.gpuwire.internal;

import io.gpuwire.internal.SessionFile.Lane;
import io.gpuwire.proto.v1.Call;
import io.gpuwire.proto.v1.Delivery;
import io.gpuwire.proto.v1.RunResponse;
import io.gpuwire.proto.v1.TransferRequest;
import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/**
 * The way to a worker on the same host. A caller writes its own call, and reads responses while it
 * polls. While none does, a thread of the session sleeps on the doorbell. Thread-safe.
 */
final class Rings implements CallRoute, ChunkRoute {
  /** For the Run stream to say why the worker has gone, or for the worker to follow the stream. */
  private static final long END_MILLIS = 10_000;

  final SessionFile file;
  final Downloads downloads = new Downloads();

  private final CallStream stream;
  private final Doorbell doorbell;
  private final Ring calls;
  private final Ring replies;
  private final Ring chunksOut;
  private final Ring chunksIn;
  private final ReentrantLock readingReplies = new ReentrantLock();
  private final ReentrantLock writingChunks = new ReentrantLock(/* fair= */ true);
  private final AtomicInteger pollers = new AtomicInteger();

  /** Takes over the file and the doorbell. */
  Rings(CallStream stream, SessionFile file, Doorbell doorbell) {
    this.stream = stream;
    this.file = file;
    this.doorbell = doorbell;
    this.calls = new Ring(file.ring(Lane.CALLS), doorbell::ring);
    this.replies = new Ring(file.ring(Lane.REPLIES), doorbell::ring);
    this.chunksOut = new Ring(file.ring(Lane.UPLOADS), doorbell::ring);
    this.chunksIn = new Ring(file.ring(Lane.DOWNLOADS), doorbell::ring);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // At worst the collector frees what is left.
  void start() {
    stream.ended.thenRun(doorbell::endWait);
    Waiting.aside(
        "gpuwire-doorbell",
        () -> {
          try (doorbell) {
            listen();
          } finally {
            file.retire();
          }
          return null;
        });
  }

  @Override
  public void send(Call.Builder call, Ticket ticket) {
    long now = call.getDelivery() == Delivery.DELIVERY_WAITING ? System.nanoTime() : 0;
    write(calls, SingleCall.encode(ticket.sequence, call, stream.lastResponse(), now), null);
  }

  @Override
  public void await(BooleanSupplier condition) {
    if (!poll(condition, Waiting.REPLY_NANOS)) {
      Waiting.parkUntil(condition);
    }
  }

  /** Like {@link Waiting#poll}, and reads responses meanwhile. */
  boolean poll(BooleanSupplier condition, long nanos) {
    if (!file.enter()) {
      return false;
    }
    if (pollers.getAndIncrement() == 0) {
      replies.stayAwake();
    }
    try {
      return Waiting.poll(
          () -> condition.getAsBoolean() || (readReply() && condition.getAsBoolean()), nanos);
    } finally {
      if (pollers.decrementAndGet() == 0 && !replies.sleep()) {
        doorbell.endWait();
      }
      file.leave();
    }
  }

  @Override
  public int prepare(long chunks) {
    return 1;
  }

  @Override
  public void send(UploadChunk chunk, long index) {
    writeChunk(chunk.header(), chunk);
  }

  @Override
  public void send(TransferRequest request) {
    writeChunk(request.toByteArray(), null);
  }

  private void writeChunk(byte[] bytes, UploadChunk chunk) {
    writingChunks.lock();
    try {
      write(chunksOut, bytes, chunk);
    } finally {
      writingChunks.unlock();
    }
  }

  /** The ring of calls holds a whole call window, and the worker never stops reading chunks. */
  private void write(Ring ring, byte[] bytes, UploadChunk chunk) {
    if (file.enter()) {
      try {
        Waiting.pollThenNap(() -> stream.ended.isDone() || tryWrite(ring, bytes, chunk));
      } finally {
        file.leave();
      }
    }
  }

  private boolean tryWrite(Ring ring, byte[] bytes, UploadChunk chunk) {
    try {
      return ring.tryWrite(bytes, chunk);
    } catch (IOException e) {
      lose(e);
      return false;
    }
  }

  /** Handles one response. False if there is none, or another thread is at it. */
  private boolean readReply() {
    if (!replies.hasMessage() || !readingReplies.tryLock()) {
      return false;
    }
    try (Ring.Incoming message = stream.ended.isDone() ? null : replies.next()) {
      if (message != null) {
        byte[] bytes = new byte[message.available()];
        message.readNBytes(bytes, 0, bytes.length);
        stream.receive(RunResponse.parseFrom(bytes));
      }
    } catch (IOException | RuntimeException | Error e) {
      lose(e);
    } finally {
      readingReplies.unlock();
    }
    return true;
  }

  private boolean readChunk() throws IOException {
    try (Ring.Incoming message = chunksIn.next()) {
      if (message != null) {
        downloads.receive(message);
      }
      return message != null;
    }
  }

  /** Returns once the session has ended, and the worker has or is overdue. */
  private void listen() {
    try {
      while (!stream.ended.isDone()) {
        boolean busy = readChunk();
        busy |= pollers.get() == 0 && readReply();
        // The last poller to leave asks for the doorbell itself.
        if (!busy
            && chunksIn.sleep()
            && (pollers.get() != 0 || replies.sleep())
            && !doorbell.await(0)) {
          Waiting.forResult(stream.ended, endDeadline());
        }
      }
    } catch (ExecutionException | TimeoutException e) {
      stream.lose("the worker has closed its doorbell");
    } catch (IOException | RuntimeException | Error e) {
      lose(e);
    }
    long deadline = endDeadline();
    boolean workerLives = true;
    while (workerLives && deadline - System.nanoTime() > 0) {
      workerLives = doorbell.await(END_MILLIS);
    }
  }

  private static long endDeadline() {
    return System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(END_MILLIS);
  }

  private void lose(Throwable cause) {
    stream.lose(cause.getMessage() == null ? cause.toString() : cause.getMessage());
  }
}
