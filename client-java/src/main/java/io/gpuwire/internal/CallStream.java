package io.gpuwire.internal;

import io.gpuwire.proto.v1.Call;
import io.gpuwire.proto.v1.DeferredFailure;
import io.gpuwire.proto.v1.Delivery;
import io.gpuwire.proto.v1.Hello;
import io.gpuwire.proto.v1.Limits;
import io.gpuwire.proto.v1.Reply;
import io.gpuwire.proto.v1.RunRequest;
import io.gpuwire.proto.v1.RunResponse;
import io.gpuwire.proto.v1.SharedMemoryRequest;
import io.gpuwire.proto.v1.SharedMemoryResponse;
import io.gpuwire.proto.v1.UploadCredit;
import io.gpuwire.proto.v1.Welcome;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.protobuf.lite.ProtoLiteUtils;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/**
 * A session's calls: it numbers them, keeps them within the window, and hands what comes back to
 * their tickets. They travel on the Run stream or in rings, and the session ends with the stream
 * either way. Thread-safe. Once it has ended, every wait on it throws.
 */
final class CallStream {
  static final MethodDescriptor<RunRequest, RunResponse> RUN =
      Link.method(
          "Run",
          ProtoLiteUtils.marshaller(RunRequest.getDefaultInstance()),
          ProtoLiteUtils.marshaller(RunResponse.getDefaultInstance()));

  private static final LinkThread.Pool THREADS =
      new LinkThread.Pool("gpuwire-calls", Math.min(4, Waiting.HALF_THE_CORES));
  private static final int CALL_COST = 64;

  final Channels channels;

  /** Completes with the reason when the session ends. */
  final CompletableFuture<Unreachable> ended = new CompletableFuture<>();

  /** Completes with the reason if it ends unasked. */
  final CompletableFuture<String> lost = new CompletableFuture<>();

  /** Completes when the server begins to drain, with the time at which it will end the session. */
  final CompletableFuture<Instant> draining = new CompletableFuture<>();

  private final String server;
  private final Link<RunRequest, RunResponse> link;
  private final CompletableFuture<Welcome> welcome = new CompletableFuture<>();
  private volatile CompletableFuture<SharedMemoryResponse> answer = new CompletableFuture<>();
  private volatile CallRoute route;
  private volatile long lastResponse;
  private volatile Limits limits;
  private volatile boolean poisoned;
  private volatile Consumer<RunResponse> listener = response -> {};

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition windowOpened = lock.newCondition();

  // Guarded by the lock.
  private final Queue<Ticket> unacknowledged = new ArrayDeque<>();
  private final Map<Long, Ticket> unanswered = new HashMap<>();
  private long lastSequence;
  private long windowUsed;
  private long eagerUsed;

  /** {@code server} is the address as the user wrote it. */
  CallStream(String server, Channels channels) {
    this.server = server;
    this.channels = channels;
    this.link = new Link<>(channels, RUN, THREADS.next(), new RunPeer(this));
    this.route = new Batches(link, this::lastResponse);
  }

  void start(Hello hello) {
    link.start();
    link.send(RunRequest.newBuilder().setHello(hello).build());
  }

  /** Only before the first call. */
  CompletableFuture<SharedMemoryResponse> ask(SharedMemoryRequest request) {
    CompletableFuture<SharedMemoryResponse> next = new CompletableFuture<>();
    answer = next;
    link.send(RunRequest.newBuilder().setSharedMemory(request).build());
    return next.applyToEither(ended.thenApply(CallStream::noAnswer), response -> response);
  }

  private static SharedMemoryResponse noAnswer(Unreachable reason) {
    throw Status.UNAVAILABLE.withDescription(reason.getMessage()).asRuntimeException();
  }

  /** Once the session is open. */
  void endWithJvm() {
    OpenLinks.add(link);
    if (ended.isDone()) {
      OpenLinks.remove(link);
    }
  }

  /** Only before the first call. */
  void moveTo(Rings rings) {
    route = rings;
    rings.start();
  }

  /** Null over gRPC. */
  Rings rings() {
    return route instanceof Rings rings ? rings : null;
  }

  long lastResponse() {
    return lastResponse;
  }

  /** It sees each response first, and must not wait. If it throws, the session is lost. */
  void listen(Consumer<RunResponse> next) {
    listener = next;
  }

  CompletableFuture<Void> connected() {
    return link.ready;
  }

  /** Completes when the link's thread has done what it is busy with. */
  CompletableFuture<Void> idle() {
    return CompletableFuture.runAsync(() -> {}, link.thread.loop);
  }

  CompletableFuture<Welcome> welcomed() {
    return welcome;
  }

  Limits limits() {
    return limits;
  }

  /** Whether the device has had a sticky error. */
  boolean isPoisoned() {
    return poisoned;
  }

  void checkAlive() throws Unreachable {
    if (ended.isDone()) {
      throw ended.join();
    }
  }

  /** Sends a call, after waiting for room in the window. An upload in chunks gives its size. */
  void issue(Call.Builder call, Ticket ticket, long uploadBytes) throws Unreachable {
    Waiting.lock(lock);
    try {
      while (windowUsed >= limits.getCallWindowBytes() && !ended.isDone()) {
        windowOpened.awaitUninterruptibly();
      }
      checkAlive();
      ticket.sequence = ++lastSequence;
      ticket.cost = (long) CALL_COST + call.getRequest().size();
      windowUsed += ticket.cost;
      unacknowledged.add(ticket);
      if (ticket.getsReply()) {
        unanswered.put(ticket.sequence, ticket);
        ticket.eagerBytes = takeEagerBytes(uploadBytes);
        call.setEagerBytes(ticket.eagerBytes);
      }
      route.send(call, ticket);
    } finally {
      lock.unlock();
    }
  }

  /** Sends a call that has no operation. */
  void notice(Call.Builder call) throws Unreachable {
    issue(
        call.setDelivery(Delivery.DELIVERY_PIPELINED),
        new Ticket(/* getsReply= */ false, status -> {}),
        0);
  }

  Reply awaitReply(Ticket ticket) throws Unreachable {
    route.await(() -> ticket.reply != null || ended.isDone());
    if (ticket.reply == null) {
      checkAlive();
    }
    return ticket.reply;
  }

  /** Ends the session because something broke, and logs that. */
  void lose(String cause) {
    String reason = "lost the session at " + server + ": " + cause;
    if (close(reason)) {
      Log.line(reason);
      lost.complete(reason);
    }
  }

  /** Ends the session. False if it had ended. */
  boolean close(String reason) {
    if (!ended.complete(Unreachable.sessionLost(reason))) {
      return false;
    }
    lock.lock();
    try {
      unanswered.values().forEach(Ticket::wake);
      unanswered.clear();
      unacknowledged.clear();
      windowOpened.signalAll();
    } finally {
      lock.unlock();
    }
    link.close();
    OpenLinks.remove(link);
    return true;
  }

  private long takeEagerBytes(long uploadBytes) {
    long free = Math.min(limits.getEagerBytes() - eagerUsed, limits.getEagerBytes() / 2);
    long taken = uploadBytes <= free ? uploadBytes : free - free % limits.getChunkBytes();
    eagerUsed += taken;
    return taken;
  }

  void onEnd(Status status) {
    if (!welcome.completeExceptionally(status.asException())) {
      lose(Link.describe(status));
    }
  }

  void receiveOnLink(RunResponse response) {
    if (!welcome.isDone()) {
      limits = response.getWelcome().getLimits();
      link.begin(response.getWelcome());
      welcome.complete(response.getWelcome());
    } else if (response.hasSharedMemory()) {
      answer.complete(response.getSharedMemory());
    } else {
      receive(response);
    }
  }

  /** Takes the responses one at a time, in order. */
  void receive(RunResponse response) {
    listener.accept(response);
    Waiting.lock(lock);
    try {
      lastResponse = response.getSequence();
      response.getFailuresList().forEach(this::receiveFailure);
      response.getCreditsList().forEach(this::receiveCredit);
      response.getRepliesList().forEach(this::receiveReply);
      while (!unacknowledged.isEmpty()
          && unacknowledged.peek().sequence <= response.getAcknowledged()) {
        windowUsed -= unacknowledged.remove().cost;
      }
      windowOpened.signalAll();
    } finally {
      lock.unlock();
    }
  }

  private void receiveFailure(DeferredFailure failure) {
    if (failure.getPoisoned()) {
      poisoned = true;
    }
    Ticket ticket =
        unacknowledged.stream()
            .filter(candidate -> candidate.sequence == failure.getCall())
            .findFirst()
            .orElse(unanswered.get(failure.getCall()));
    if (ticket != null) {
      ticket.onDeferredFailure.accept(failure.getStatus());
    } else if (!ended.isDone()) {
      lose("the server reported a failure of call " + failure.getCall() + ", which had finished");
    }
  }

  private void receiveCredit(UploadCredit credit) {
    Ticket ticket = unanswered.get(credit.getCall());
    if (ticket != null) {
      ticket.credit = credit.getLimit();
      ticket.wake();
    }
  }

  private void receiveReply(Reply reply) {
    if (reply.getPoisoned()) {
      poisoned = true;
    }
    Ticket ticket = unanswered.remove(reply.getCall());
    if (ticket != null) {
      eagerUsed -= ticket.eagerBytes;
      ticket.reply = reply;
      ticket.wake();
    }
  }
}
