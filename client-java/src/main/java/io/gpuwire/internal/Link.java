package io.gpuwire.internal;

import io.gpuwire.proto.v1.Feature;
import io.gpuwire.proto.v1.Limits;
import io.gpuwire.proto.v1.Receipt;
import io.gpuwire.proto.v1.Welcome;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.util.ArrayDeque;
import java.util.EnumSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/**
 * One of a session's streams, on a connection of its own. If the session can be resumed, it goes on
 * when the connection breaks, and each message arrives once and in order. Thread-safe. Responses
 * are handled on a shared daemon thread, which must never wait.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A task that comes too late does nothing.
final class Link<RequestT, ResponseT> {
  /** What differs between the Run stream and a Transfer stream. */
  interface Peer<RequestT, ResponseT> {
    Metadata headers();

    /** {@code first} if it opens a stream. */
    RequestT wrap(Receipt receipt, boolean first);

    int sizeOf(ResponseT response);

    /** Gives the receipt if it is one, and else handles it. If it throws, the link ends. */
    Receipt receive(ResponseT response);

    default void onDraining(long millisLeft) {}

    void onEnd(Status status);
  }

  /** Those that come from the network or a proxy, and not from the gateway. */
  private static final Set<Status.Code> BREAKS =
      EnumSet.of(
          Status.Code.UNAVAILABLE,
          Status.Code.CANCELLED,
          Status.Code.INTERNAL,
          Status.Code.UNKNOWN,
          Status.Code.DEADLINE_EXCEEDED);

  /** The gateway sends a receipt once this much has arrived, and expects the same. */
  static final int RECEIPT_COST = 64 << 10;

  private static final int MESSAGE_COST = 128;
  private static final int SILENT_HEARTBEATS = 4;
  private static final long LONGEST_PAUSE_MILLIS = 500;

  /** Behind a virtual address a stream may reach the wrong server, and then tries again at once. */
  private static final String ELSEWHERE = "is on another server";

  private static final int QUICK_MISSES = 64;

  /** Completes once {@link #send} no longer buffers, or exceptionally if the link ends first. */
  final CompletableFuture<Void> ready = new CompletableFuture<>();

  final LinkThread thread;

  private final Channels channels;
  private final MethodDescriptor<RequestT, ResponseT> method;
  private final Peer<RequestT, ResponseT> peer;

  /** Null unless the session can be resumed. */
  private volatile Limits limits;

  private final AtomicLong received = new AtomicLong();
  private volatile long confirmed;
  private volatile boolean last;

  // Changed under this lock.
  private final ReentrantLock sending = new ReentrantLock();
  private final Queue<RequestT> unconfirmed = new ArrayDeque<>();
  private long firstUnconfirmed;
  private long attempts;
  private volatile Attempt<RequestT, ResponseT> attempt;
  private volatile boolean resuming;
  private volatile boolean closed;

  /** Apart from the other lock, or the link's thread would wait while a sender copies a chunk. */
  private final ReentrantLock room = new ReentrantLock();

  private final Condition hasRoom = room.newCondition();

  // The link's thread has these to itself.
  private long untoldCost;
  private long brokeAt;
  private long pauseMillis;
  private int misses;

  Link(
      Channels channels,
      MethodDescriptor<RequestT, ResponseT> method,
      LinkThread thread,
      Peer<RequestT, ResponseT> peer) {
    this.channels = channels;
    this.method = method;
    this.thread = thread;
    this.peer = peer;
  }

  /** Describes a bidirectional method of SessionService. */
  static <RequestT, ResponseT> MethodDescriptor<RequestT, ResponseT> method(
      String name,
      MethodDescriptor.Marshaller<RequestT> requests,
      MethodDescriptor.Marshaller<ResponseT> responses) {
    return MethodDescriptor.newBuilder(requests, responses)
        .setType(MethodDescriptor.MethodType.BIDI_STREAMING)
        .setFullMethodName("gpuwire.v1.SessionService/" + name)
        .build();
  }

  /** Says why a stream ended, in one line. */
  static String describe(Status status) {
    String why =
        status.getCause() != null && status.getCause().getMessage() != null
            ? status.getCause().getMessage()
            : status.getDescription();
    return why == null
        ? "the server ended the stream with " + status.getCode()
        : why.replace('\n', ' ');
  }

  static boolean canResume(Welcome welcome) {
    return welcome.getFeaturesList().contains(Feature.FEATURE_RESUMPTION)
        && welcome.getLimits().getHeartbeatMs() > 0;
  }

  /** Messages count from here on. It comes before {@link #start}, or with the welcome. */
  void begin(Welcome welcome) {
    if (canResume(welcome)) {
      limits = welcome.getLimits();
      thread.loop.execute(this::watch);
    }
  }

  void start() {
    locked(this::connect);
  }

  /** Whether it is ready, or has been. */
  boolean hasOpened() {
    return ready.isDone() && !ready.isCompletedExceptionally();
  }

  /** Gives how many have been sent, this one included. Does nothing once the link is closed. */
  long send(RequestT request) {
    sending.lock();
    try {
      if (!closed && limits != null) {
        trim();
        unconfirmed.add(request);
      }
      if (!closed && !resuming) {
        attempt.send(request);
      }
      return firstUnconfirmed + unconfirmed.size();
    } finally {
      sending.unlock();
    }
  }

  /** Like {@link #send}, but first waits until the link would not have to buffer much. */
  void sendWhenReady(RequestT request) {
    room.lock();
    try {
      while (!closed && (resuming || !attempt.isReady())) {
        hasRoom.awaitUninterruptibly();
      }
    } finally {
      room.unlock();
    }
    send(request);
  }

  /** Whether the first so many requests will never be sent again. */
  boolean isDoneWith(long count) {
    return closed || confirmed >= count;
  }

  /** Visits the requests that may be sent again. None is being sent meanwhile. */
  void forEachUnconfirmed(Consumer<RequestT> visitor) {
    locked(
        () -> {
          trim();
          unconfirmed.forEach(visitor);
        });
  }

  /** Tells the server not to wait for the client's return. Completes once that is on its way. */
  CompletableFuture<Void> forgoResumption() {
    last = true;
    locked(() -> sendReceipt(false));
    return CompletableFuture.runAsync(() -> {}, thread.loop);
  }

  /** Ends the stream in good order, and drops the connection soon whatever the server does. */
  void close() {
    last = true;
    thread.loop.execute(
        () -> {
          locked(() -> sendReceipt(false));
          end();
        });
  }

  private void locked(Runnable action) {
    sending.lock();
    try {
      action.run();
    } finally {
      sending.unlock();
    }
  }

  private void trim() {
    while (firstUnconfirmed < confirmed && unconfirmed.poll() != null) {
      firstUnconfirmed++;
    }
  }

  private void connect() {
    if (!closed) {
      attempt = new Attempt<>(channels.open(thread.loop), method);
      attempt.start(
          peer.headers(),
          this::onReady,
          this::onMessage,
          status -> thread.loop.execute(() -> onBreak(status)));
      sendReceipt(true);
    }
  }

  private void sendReceipt(boolean first) {
    if (limits != null && !closed) {
      Receipt.Builder receipt = Receipt.newBuilder().setReceived(received.get()).setLast(last);
      attempt.send(peer.wrap(receipt.setAttempt(attempts).build(), first));
    }
  }

  private void onReady() {
    if (!resuming) {
      ready.complete(null);
    }
    room.lock();
    try {
      hasRoom.signalAll();
    } finally {
      room.unlock();
    }
  }

  private void onMessage(ResponseT response) {
    boolean counts = limits != null;
    int size = peer.sizeOf(response);
    Receipt receipt;
    try {
      receipt = peer.receive(response);
    } catch (RuntimeException | Error e) {
      last = true;
      throw e;
    }
    if (counts && receipt == null) {
      received.incrementAndGet();
      untoldCost += MESSAGE_COST + size;
    } else if (counts) {
      accept(receipt);
    }
    if (untoldCost >= RECEIPT_COST) {
      untoldCost = 0;
      locked(() -> sendReceipt(false));
    }
  }

  private void accept(Receipt receipt) {
    confirmed = receipt.getReceived();
    if (resuming) {
      locked(this::sendAgain);
      onReady();
    }
    if (receipt.getHeartbeat()) {
      untoldCost = RECEIPT_COST;
      locked(this::trim);
    }
    if (receipt.getDrainingMs() > 0) {
      peer.onDraining(receipt.getDrainingMs());
    }
  }

  private void sendAgain() {
    trim();
    if (closed) {
      return;
    }
    if (firstUnconfirmed != confirmed) {
      last = true;
      throw new IllegalStateException("the server's receipt does not fit what was sent");
    }
    unconfirmed.forEach(attempt::send);
    resuming = false;
  }

  private void onBreak(Status status) {
    boolean recoverable = limits != null && !last && BREAKS.contains(status.getCode());
    if (recoverable && !resuming) {
      locked(() -> resuming = true);
      brokeAt = System.nanoTime();
      pauseMillis = 0;
      misses = 0;
    }
    if (recoverable && millisSince(brokeAt) < limits.getGraceMs()) {
      Runnable again =
          () -> {
            attempts++;
            connect();
          };
      if (describe(status).contains(ELSEWHERE) && misses++ < QUICK_MISSES) {
        pauseMillis = 0;
      }
      thread.loop.schedule(() -> locked(again), pauseMillis, TimeUnit.MILLISECONDS);
      pauseMillis = Math.min(2 * pauseMillis + 5, LONGEST_PAUSE_MILLIS);
      return;
    }
    Status ending =
        recoverable
            ? Status.UNAVAILABLE.withDescription(
                "the connection broke, and could not be restored within %d ms: %s"
                    .formatted(limits.getGraceMs(), describe(status)))
            : status;
    ready.completeExceptionally(ending.asException());
    peer.onEnd(ending);
    end();
  }

  /** Gives up on a connection that has fallen silent, or on an attempt that takes too long. */
  private void watch() {
    long allowed =
        resuming
            ? Math.min(Handshake.CONNECT_TIMEOUT.toMillis(), limits.getGraceMs())
            : SILENT_HEARTBEATS * limits.getHeartbeatMs();
    if (attempt != null && millisSince(attempt.heardAt()) > allowed) {
      attempt.cancel();
    }
    if (!closed) {
      long period = Math.min(limits.getHeartbeatMs(), Handshake.CONNECT_TIMEOUT.toMillis());
      thread.loop.schedule(this::watch, period, TimeUnit.MILLISECONDS);
    }
  }

  private static long millisSince(long nanoTime) {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - nanoTime);
  }

  private void end() {
    locked(
        () -> {
          if (!closed && attempt != null) {
            attempt.finish(thread.loop);
          }
          closed = true;
          unconfirmed.clear();
        });
    ready.completeExceptionally(Status.CANCELLED.asException());
    onReady();
  }
}
